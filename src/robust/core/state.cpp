#include "impactlab/robust/core/state.hpp"

#include <BulletCollision/BroadphaseCollision/btOverlappingPairCache.h>
#include <BulletCollision/CollisionDispatch/btCollisionObject.h>

namespace impactlab::robust::detail {

int State::slot_of(const btCollisionObject& source) const {
  // The companion id is the scratch space of Bullet's solver, which we replace.
  const int slot = source.getCompanionId();
  return slot >= 0 && slot < std::ssize(objects) && objects[slot].source == &source ? slot : -1;
}

std::pair<int, int> State::ordered(int a, int b) const {
  const auto rank = [&](int slot) {
    const Collider& collider = *objects[slot].collider;
    return std::pair(collider.meshes.empty() ? collider.radius : infinity, -slot);
  };
  return rank(a) > rank(b) ? std::pair(a, b) : std::pair(b, a);
}

bool State::may_collide(int a, int b) const {
  btCollisionObject& first = *objects[a].source;
  btCollisionObject& second = *objects[b].source;
  return !objects[a].sensor && !objects[b].sensor &&
         bullet_pairs->needsBroadphaseCollision(first.getBroadphaseHandle(),
                                                second.getBroadphaseHandle()) &&
         first.checkCollideWith(&second) && second.checkCollideWith(&first);
}

PairMaterial State::material(const Object& a, const Object& b) const {
  constexpr btScalar greatest_friction = 10;
  const btCollisionObject& p = *a.source;
  const btCollisionObject& q = *b.source;
  PairMaterial result{
      .friction = std::clamp(p.getFriction() * q.getFriction(), btScalar{0}, greatest_friction),
      .restitution = p.getRestitution() * q.getRestitution(),
      .rolling_friction =
          p.getRollingFriction() * q.getFriction() + q.getRollingFriction() * p.getFriction(),
      .spinning_friction =
          p.getSpinningFriction() * q.getFriction() + q.getSpinningFriction() * p.getFriction()};
  if (material_rule) material_rule(p, q, result);
  if (!fixes.round_friction && result.rolling_friction <= 0) result.spinning_friction = 0;
  return result;
}

bool State::bounces(const PairMaterial& material, double approach) const {
  return !material.sticky && approach > bounce_speed &&
         material.restitution * approach > bounce_speed / 4;
}

}  // namespace impactlab::robust::detail
