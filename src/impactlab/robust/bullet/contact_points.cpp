#include "impactlab/robust/bullet/contact_points.hpp"

#include <tuple>

namespace impactlab::robust::detail {
namespace {

/// Games take a negative distance to mean a hit, so a point that pushed has at least this overlap.
constexpr double token_overlap = 1e-7;

/// Two bodies at the moment of their contact.
struct Meeting {
  const State& state;
  const Pair& pair;
  const Pose& a;
  const Pose& b;
  const Material& material;

  btManifoldPoint show(const Manifold& manifold, const ContactPoint& point, double gap) const {
    const double unit = state.settings.length_unit;
    const Vec3 normal = a.basis * manifold.normal;
    const Vec3 on_b = b.origin + Manifold::arm(point, b, normal);
    const Vec3 on_a = on_b - normal * gap;
    btManifoldPoint shown(to_bullet(b.to_local(on_b), unit), to_bullet(a.to_local(on_a), unit),
                          to_bullet(normal), to_bullet(gap, unit));
    shown.m_positionWorldOnA = to_bullet(on_b, unit);
    shown.m_positionWorldOnB = to_bullet(on_a, unit);
    // The shape may have been changed since.
    const std::vector<Convex>& pieces = state.bodies[pair.b].collider->pieces;
    const ShapeFeature feature_b =
        point.piece_b < pieces.size() ? pieces[point.piece_b].feature : ShapeFeature{};
    shown.m_partId0 = feature_b.part;
    shown.m_index0 = feature_b.index;
    shown.m_partId1 = point.part_a;
    shown.m_index1 = point.index_a;
    shown.m_lifeTime = std::max<int>(point.age, 1);
    shown.m_combinedFriction = material.friction;
    shown.m_combinedRestitution = material.restitution;
    shown.m_combinedRollingFriction = to_bullet(material.rolling_friction, unit);
    shown.m_combinedSpinningFriction = to_bullet(material.spinning_friction, unit);
    btPlaneSpace1(shown.m_normalWorldOnB, shown.m_lateralFrictionDir1, shown.m_lateralFrictionDir2);
    if (manifold.is_soft()) {
      shown.m_contactPointFlags = BT_CONTACT_FLAG_CONTACT_STIFFNESS_DAMPING;
      shown.m_combinedContactStiffness1 = manifold.surface.stiffness;
      shown.m_combinedContactDamping1 = manifold.surface.damping;
    }
    return shown;
  }

  /// With its impulses. `friction` is the manifold's, over its load.
  btManifoldPoint show_pushed(const Manifold& manifold, const ContactPoint& point, double gap,
                              const Vec3& friction) const {
    const double unit = state.settings.length_unit;
    const bool has_hit = point.impulse > 0 || point.deferred;
    btManifoldPoint shown = show(manifold, point, has_hit ? std::min(gap, -token_overlap) : gap);
    const btVector3 sliding = to_bullet(friction * double{point.impulse}, unit);
    shown.m_appliedImpulse = to_bullet(point.impulse, unit);
    shown.m_appliedImpulseLateral1 = sliding.dot(shown.m_lateralFrictionDir1);
    shown.m_appliedImpulseLateral2 = sliding.dot(shown.m_lateralFrictionDir2);
    return shown;
  }
};

Vec3 friction_per_load(const Manifold& manifold) {
  float load = 0;
  for (const ContactPoint& point : manifold.points()) load += point.force;
  return load > 0 ? Vec3(manifold.friction_force / load) : Vec3(0);
}

/// A blow at the place of a point that is already there adds to that point.
void merge_blow(btManifoldPoint blow, btScalar reach, Points& points) {
  const auto is_there = [&](const btManifoldPoint& point) {
    // A ball's surface turns away under its contact, so either body's point may tell.
    return are_alike(point, blow) &&
           std::min(point.m_localPointA.distance(blow.m_localPointA),
                    point.m_localPointB.distance(blow.m_localPointB)) < reach;
  };
  const auto there = std::ranges::find_if(points, is_there);
  if (there == points.end()) return points.push_back(blow);
  blow.m_appliedImpulse += there->m_appliedImpulse;
  blow.m_appliedImpulseLateral1 += there->m_appliedImpulseLateral1;
  blow.m_appliedImpulseLateral2 += there->m_appliedImpulseLateral2;
  blow.m_distance1 = std::min(blow.m_distance1, there->m_distance1);
  blow.m_lifeTime = there->m_lifeTime;
  *there = blow;
}

auto material_of(const btManifoldPoint& point) {
  return std::tuple(point.m_combinedFriction, point.m_combinedRestitution,
                    point.m_combinedRollingFriction, point.m_combinedSpinningFriction,
                    point.m_contactPointFlags, point.m_contactMotion1, point.m_contactMotion2,
                    point.m_contactCFM, point.m_contactERP);
}

/// Games let a body through by moving the point out of reach, or by taking its normal away.
bool is_struck_out(const btManifoldPoint& before, const btManifoldPoint& after, btScalar reach) {
  const btScalar shift = std::max(after.m_localPointA.distance(before.m_localPointA),
                                  after.m_localPointB.distance(before.m_localPointB));
  return after.m_normalWorldOnB.fuzzyZero() || shift > 10 * reach ||
         !(after.getDistance() <= std::max(before.getDistance(), reach));
}

void take_surface(const State& state, const btManifoldPoint& point, Surface& surface) {
  const int flags = point.m_contactPointFlags;
  if ((flags & BT_CONTACT_FLAG_LATERAL_FRICTION_INITIALIZED) != 0) {
    surface.velocity -=
        glm::vec3(from_bullet(point.m_lateralFrictionDir1 * point.m_contactMotion1 +
                                  point.m_lateralFrictionDir2 * point.m_contactMotion2,
                              state.settings.length_unit));
  }
  if ((flags & BT_CONTACT_FLAG_HAS_CONTACT_CFM) != 0 && point.m_contactCFM > 0 && state.step > 0) {
    constexpr double usual_erp = 0.2;
    const double erp =
        (flags & BT_CONTACT_FLAG_HAS_CONTACT_ERP) != 0 ? point.m_contactERP : usual_erp;
    surface.stiffness = static_cast<float>(erp / (point.m_contactCFM * state.step));
    surface.damping = static_cast<float>(std::max(1 - erp, 0.0) / point.m_contactCFM);
  } else if ((flags & BT_CONTACT_FLAG_CONTACT_STIFFNESS_DAMPING) != 0) {
    surface.stiffness = static_cast<float>(point.m_combinedContactStiffness1);
    surface.damping = static_cast<float>(point.m_combinedContactDamping1);
  }
}

/// A manifold has one normal and one surface, so its points' are averaged. Returns how many of the
/// points that were shown it keeps.
int edit_manifold(const State& state, const Review& review, Manifold& manifold,
                  const btManifoldPoint*& before, const btManifoldPoint*& after) {
  const double unit = state.settings.length_unit;
  const Manifold shown = manifold;
  const btManifoldPoint* kept = nullptr;
  Vec3 normal(0);
  double friction = 0;
  int count = 0;
  manifold.count = 0;
  for (ContactPoint point : shown.points()) {
    if (point.age > 0) {
      const btManifoldPoint& was = *before++;
      const btManifoldPoint& now = *after++;
      if (is_struck_out(was, now, to_bullet(reported_gap, unit))) continue;
      point.separation += static_cast<float>((now.getDistance() - was.getDistance()) * unit);
      normal += from_bullet(now.m_normalWorldOnB) * review.a.basis;
      friction += std::max<double>(now.m_combinedFriction, 0);
      kept = &now;
      ++count;
    }
    manifold.storage[manifold.count++] = point;
  }
  if (kept == nullptr) return 0;

  constexpr double same_direction = 1 - 1e-6;
  normal = direction_or(normal, manifold.normal);
  if (dot(normal, manifold.normal) < same_direction) manifold.normal = normal;
  const Pose b_in_a = review.b.seen_from(review.a);
  for (ContactPoint& point : manifold.points()) {
    point.level = dot(b_in_a(point.on_b), manifold.normal) - point.separation;
  }
  Surface surface = manifold.surface;
  if (review.material.friction > 0) {
    const auto share = static_cast<float>(friction / count) / review.material.friction;
    surface.along *= share;
    surface.across *= share;
  }
  take_surface(state, *kept, surface);
  manifold.set_surface(surface);
  return count;
}

}  // namespace

void show_review(const State& state, const Review& review, Points& points) {
  const Meeting meeting{state, state.pairs[review.pair], review.a, review.b, review.material};
  for (const Manifold& manifold : review.manifolds) {
    for (const ContactPoint& point : manifold.points()) {
      if (point.age > 0) points.push_back(meeting.show(manifold, point, point.separation));
    }
  }
}

void show_outcome(const State& state, const Pair& pair, std::span<const Impact* const> impacts,
                  Points& points) {
  const Meeting now{state, pair, state.bodies[pair.a].pose, state.bodies[pair.b].pose,
                    pair.material};
  for (const Manifold& manifold : pair.manifolds) {
    const Vec3 friction = friction_per_load(manifold);
    const Vec3 normal = now.a.basis * manifold.normal;
    for (ContactPoint point : manifold.points()) {
      double gap = dot(now.b(point.on_b) - now.a.origin, normal) - point.level;
      // Where the bodies have since gone far, being behind the contact's plane is no overlap.
      if (pair.outruns) gap = std::max(gap, std::min(double{point.separation}, 0.0));
      // The impact itself says where that was.
      if (std::exchange(point.deferred, false) && !impacts.empty()) continue;
      if (point.impulse == 0 && gap > (point.age > 0 ? reported_gap : 0)) continue;
      points.push_back(now.show_pushed(manifold, point, gap, friction));
    }
  }
  const btScalar reach = to_bullet(reported_gap, state.settings.length_unit);
  for (const Impact* impact : impacts) {
    const Meeting then{state, pair, impact->a, impact->b, impact->material};
    const Vec3 friction = friction_per_load(impact->manifold);
    for (ContactPoint point : impact->manifold.points()) {
      point.deferred = true;
      merge_blow(then.show_pushed(impact->manifold, point, 0, friction), reach, points);
    }
  }
}

bool are_alike(const btManifoldPoint& first, const btManifoldPoint& second) {
  constexpr btScalar similar_normal = 0.9F;
  return first.m_index0 == second.m_index0 && first.m_index1 == second.m_index1 &&
         first.m_partId0 == second.m_partId0 && first.m_partId1 == second.m_partId1 &&
         first.m_normalWorldOnB.dot(second.m_normalWorldOnB) > similar_normal;
}

void copy_material(const btManifoldPoint& from, btManifoldPoint& to) {
  std::tie(to.m_combinedFriction, to.m_combinedRestitution, to.m_combinedRollingFriction,
           to.m_combinedSpinningFriction, to.m_contactPointFlags, to.m_contactMotion1,
           to.m_contactMotion2, to.m_contactCFM, to.m_contactERP) = material_of(from);
  to.m_lateralFrictionDir1 = from.m_lateralFrictionDir1;
  to.m_lateralFrictionDir2 = from.m_lateralFrictionDir2;
}

Review::Verdict take_edits(const State& state, const Review& review, const Points& before,
                           const Points& after) {
  const auto is_unchanged = [](const btManifoldPoint& was, const btManifoldPoint& now) {
    return material_of(was) == material_of(now) && was.getDistance() == now.getDistance() &&
           same(was.m_normalWorldOnB, now.m_normalWorldOnB) &&
           same(was.m_localPointA, now.m_localPointA) && same(was.m_localPointB, now.m_localPointB);
  };
  if (std::ranges::equal(before, after, is_unchanged)) return Review::Verdict::unchanged;

  const auto greatest = [&](btScalar btManifoldPoint::* value, double unit) {
    return static_cast<float>(std::max(std::ranges::max(after, {}, value).*value * unit, 0.0));
  };
  const double unit = state.settings.length_unit;
  review.material = {greatest(&btManifoldPoint::m_combinedFriction, 1),
                     greatest(&btManifoldPoint::m_combinedRestitution, 1),
                     greatest(&btManifoldPoint::m_combinedRollingFriction, unit),
                     greatest(&btManifoldPoint::m_combinedSpinningFriction, unit),
                     review.material.sticky};
  const btManifoldPoint* was = before.data();
  const btManifoldPoint* now = after.data();
  int kept = 0;
  for (Manifold& manifold : review.manifolds)
    kept += edit_manifold(state, review, manifold, was, now);
  return kept > 0 ? Review::Verdict::edited : Review::Verdict::cancelled;
}

}  // namespace impactlab::robust::detail
