#include "impactlab/robust/bullet/materials.hpp"

#include <BulletCollision/CollisionDispatch/btManifoldResult.h>

namespace impactlab::robust::detail {
namespace {

/// How much of the friction an object lets act along a direction.
double grip_along(const btCollisionObject& object, const Mat3& basis, const Vec3& direction) {
  if (!object.hasAnisotropicFriction()) return 1;
  return length((direction * basis) * from_bullet(object.getAnisotropicFriction()));
}

/// The tangent along which it grips best: an axis of the ellipse that its grip draws in the plane.
Vec3 grain_of(const btCollisionObject& object, const Mat3& basis, const Vec3& normal) {
  const Vec3 scale = from_bullet(object.getAnisotropicFriction());
  const Vec3 u = perpendicular(normal);
  const Vec3 v = cross(normal, u);
  const Vec3 p = (u * basis) * scale;
  const Vec3 q = (v * basis) * scale;
  return turn(normal * (arc_tangent(2 * dot(p, q), square(p) - square(q)) / 2)) * u;
}

}  // namespace

bool Materials::has_own_formulas() {
  using Usual = btManifoldResult;
  return gCalculateCombinedFrictionCallback != Usual::calculateCombinedFriction ||
         gCalculateCombinedRestitutionCallback != Usual::calculateCombinedRestitution ||
         gCalculateCombinedRollingFrictionCallback != Usual::calculateCombinedRollingFriction ||
         gCalculateCombinedSpinningFrictionCallback != Usual::calculateCombinedSpinningFriction ||
         gCalculateCombinedContactStiffnessCallback != Usual::calculateCombinedContactStiffness ||
         gCalculateCombinedContactDampingCallback != Usual::calculateCombinedContactDamping;
}

Material Materials::ruled(int a, int b, PairMaterial material) const {
  const double unit = state_.settings.length_unit;
  if (game_rule) game_rule(*links_[a].source, *links_[b].source, material);
  if (sticky_rule) sticky_rule(*links_[a].source, *links_[b].source, material);
  if (!state_.fixes.round_friction && material.rolling_friction <= 0)
    material.spinning_friction = 0;
  return {static_cast<float>(material.friction), static_cast<float>(material.restitution),
          static_cast<float>(material.rolling_friction * unit),
          static_cast<float>(material.spinning_friction * unit), material.sticky};
}

Material Materials::usual(int a, int b) const {
  constexpr btScalar greatest_friction = 10;
  const Coating p = links_.coating(a);
  const Coating q = links_.coating(b);
  return ruled(
      a, b,
      {.friction = std::clamp(p.friction * q.friction, btScalar{0}, greatest_friction),
       .restitution = p.restitution * q.restitution,
       .rolling_friction = p.rolling_friction * q.friction + q.rolling_friction * p.friction,
       .spinning_friction = p.spinning_friction * q.friction + q.spinning_friction * p.friction});
}

Material Materials::own(int a, int b) const {
  const btCollisionObject* p = links_[b].source;
  const btCollisionObject* q = links_[a].source;
  return ruled(a, b,
               {.friction = std::max(gCalculateCombinedFrictionCallback(p, q), btScalar{0}),
                .restitution = gCalculateCombinedRestitutionCallback(p, q),
                .rolling_friction = gCalculateCombinedRollingFrictionCallback(p, q),
                .spinning_friction = gCalculateCombinedSpinningFrictionCallback(p, q)});
}

bool Materials::has_spring(int a, int b) const {
  return ((links_[a].flags | links_[b].flags) &
          btCollisionObject::CF_HAS_CONTACT_STIFFNESS_DAMPING) != 0;
}

void Materials::give_own_spring(int a, int b, Surface& surface) const {
  if (!has_spring(a, b)) return;
  const btCollisionObject* p = links_[b].source;
  const btCollisionObject* q = links_[a].source;
  surface.stiffness = static_cast<float>(gCalculateCombinedContactStiffnessCallback(p, q));
  surface.damping = static_cast<float>(gCalculateCombinedContactDampingCallback(p, q));
}

Surface Materials::surface(int a, int b, const Vec3& point, const Vec3& normal) const {
  const btCollisionObject& p = *links_[a].source;
  const btCollisionObject& q = *links_[b].source;
  const Pose& pose_a = state_.bodies[a].pose;
  const Pose& pose_b = state_.bodies[b].pose;
  const auto belt = [&](int slot, const Pose& pose) {
    return links_[slot].belt.as_velocity(state_.settings.length_unit).at(point - pose.origin);
  };
  Surface surface{.velocity = across(belt(b, pose_b) - belt(a, pose_a), normal)};
  if (p.hasAnisotropicFriction() || q.hasAnisotropicFriction()) {
    const Vec3 grain = q.hasAnisotropicFriction() ? grain_of(q, pose_b.basis, normal)
                                                  : grain_of(p, pose_a.basis, normal);
    const auto grip = [&](const Vec3& direction) {
      return static_cast<float>(grip_along(p, pose_a.basis, direction) *
                                grip_along(q, pose_b.basis, direction));
    };
    surface.grain = grain;
    surface.along = grip(grain);
    surface.across = grip(cross(normal, grain));
  }
  if (has_spring(a, b)) {
    surface.stiffness =
        static_cast<float>(btManifoldResult::calculateCombinedContactStiffness(&p, &q));
    surface.damping = static_cast<float>(btManifoldResult::calculateCombinedContactDamping(&p, &q));
  }
  return surface;
}

}  // namespace impactlab::robust::detail
