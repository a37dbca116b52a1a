#include "impactlab/robust/core/sleep.hpp"

#include <BulletDynamics/Dynamics/btRigidBody.h>

#include "impactlab/robust/core/disjoint_sets.hpp"

namespace impactlab::robust::detail {
namespace {

/// A body is at rest once no part of it has left a small neighbourhood for a while. Unlike a speed
/// limit, this tells a tremble from a slow drift.
constexpr double rest_time = 0.5;
constexpr double rest_distance = 2e-3;
/// So many times the distance for so many times as long counts too. That allows no faster drift,
/// and keeps one rattling splinter from holding a whole heap awake.
constexpr double rattle_patience = 3;
/// An embedded body stays awake this long, to be moved out; then it counts as jammed.
constexpr double longest_extraction = 4;
/// Bullet's defaults. A body's own thresholds scale the distance.
constexpr double usual_linear_threshold = 0.8;
constexpr double usual_angular_threshold = 1;
/// With nothing to hold it, a body has to be truly still.
constexpr double still_speed = 1e-5;

void rouse(Object& object) {
  object.awake = true;
  object.island = -1;
  object.rest = object.rattle = {object.pose.origin, object.rotation};
  object.source->setActivationState(ACTIVE_TAG);
  object.source->setDeactivationTime(0);
}

/// How far a body has strayed from its anchor, in units of what rest allows.
double strayed(const Object& object, const Object::Anchor& anchor) {
  const btRigidBody& body = *object.body;
  const double radius = object.collider->radius;
  const double allowed = std::min(rest_distance, radius / 10);
  const Quat change = conjugate(anchor.rotation) * object.rotation;
  const Vec3 reach = object.collider->reach_from_axes + (radius - object.collider->core_radius);
  const double shift = body.getLinearSleepingThreshold() / usual_linear_threshold;
  const double swing = body.getAngularSleepingThreshold() / usual_angular_threshold;
  if (shift <= 0 || swing <= 0) return infinity;
  return std::max(distance(object.pose.origin, anchor.position) / shift,
                  2 * length(Vec3(change.x, change.y, change.z) * reach) / swing) /
         allowed;
}

/// Advances an anchor's time, or moves it to the body, and says whether it has held long enough.
bool stays_put(const Object& object, Object::Anchor& anchor, double step, double patience) {
  anchor.time += step;
  if (!(strayed(object, anchor) < patience)) anchor = {object.pose.origin, object.rotation};
  return anchor.time > rest_time * patience;
}

bool is_embedded(const Pair& pair) {
  constexpr float depth = 1.5e-3F;
  return std::ranges::any_of(pair.manifolds, [](const Manifold& manifold) {
    return std::ranges::any_of(manifold.points(),
                               [](const ContactPoint& point) { return point.separation < -depth; });
  });
}

bool is_slow(const Object& object) {
  return square(object.velocity.linear) < square(object.body->getLinearSleepingThreshold()) &&
         square(object.velocity.angular) < square(object.body->getAngularSleepingThreshold());
}

/// Advances the body's timer, and says whether it could sleep.
bool is_ready(Object& object, const State& state) {
  btRigidBody& body = *object.body;
  if (body.getActivationState() == DISABLE_DEACTIVATION) return false;
  const bool allowed = !gDisableDeactivation && gDeactivationTime != 0;
  if (!state.fixes.careful_sleep) {
    const auto step = static_cast<btScalar>(state.step);
    body.setDeactivationTime(is_slow(object) ? body.getDeactivationTime() + step : 0);
    return allowed && body.getDeactivationTime() > gDeactivationTime;
  }
  // btCollisionObject::activate resets the timer.
  if (body.getDeactivationTime() == 0) object.rest.time = object.rattle.time = 0;
  const bool rests = stays_put(object, object.rest, state.step, 1);
  const bool rattles = stays_put(object, object.rattle, state.step, rattle_patience);
  body.setDeactivationTime(
      static_cast<btScalar>(std::max({object.rest.time, object.rattle.time, state.step})));
  const double speed =
      length(object.velocity.linear) + length(object.velocity.angular) * object.collider->radius;
  return allowed && (rests || rattles) && (object.supported || speed < still_speed);
}

}  // namespace

void wake(State& state, int slot) {
  if (slot < 0) return;
  Object& object = state.objects[slot];
  if (object.awake || !object.is_dynamic()) return;
  state.woken_islands.push_back(object.island);
  rouse(object);
}

bool wake_islands(State& state) {
  if (state.woken_islands.empty()) return false;
  std::ranges::sort(state.woken_islands);
  for (Object& object : state.objects) {
    if (object.is_dynamic() && object.island >= 0 &&
        std::ranges::binary_search(state.woken_islands, object.island)) {
      rouse(object);
    }
  }
  state.woken_islands.clear();
  return true;
}

void put_to_sleep(Object& object) {
  object.awake = false;
  object.velocity = {};
  object.path = Path::at_rest(object.pose.origin, object.rotation);
  object.seen.velocity = object.seen.spin = {0, 0, 0};
  btRigidBody& body = *object.body;
  body.setLinearVelocity({0, 0, 0});
  body.setAngularVelocity({0, 0, 0});
  body.setInterpolationLinearVelocity({0, 0, 0});
  body.setInterpolationAngularVelocity({0, 0, 0});
  body.setActivationState(ISLAND_SLEEPING);
}

void update_sleep(State& state) {
  const int count = static_cast<int>(state.objects.size());
  std::vector<char> restless(count);
  bool any_ready = false;
  for (int slot = 0; slot < count; ++slot) {
    Object& object = state.objects[slot];
    if (!object.awake) continue;
    restless[slot] = static_cast<char>(!object.is_dynamic() || !is_ready(object, state));
    any_ready = any_ready || restless[slot] == 0;
  }
  if (!any_ready) return;

  DisjointSets islands(count);
  const auto connect = [&](int a, int b) {
    if (a >= 0 && b >= 0 && state.objects[a].awake && state.objects[b].awake) islands.join(a, b);
  };
  for (const int index : state.active_pairs) {
    const Pair& pair = state.pairs[index];
    if (pair.touching) connect(pair.a, pair.b);
    if (!state.fixes.careful_sleep || !is_embedded(pair)) continue;
    for (const int slot : {pair.a, pair.b}) {
      const Object& object = state.objects[slot];
      if (object.is_moving_body() && object.rattle.time < longest_extraction) restless[slot] = 1;
    }
  }
  for (const auto& joint : state.joints) {
    if (joint->is_active) connect(joint->a, joint->b);
  }
  for (int slot = 0; slot < count; ++slot) {
    if (restless[slot] != 0) restless[islands.find(slot)] = 1;
  }
  for (int slot = 0; slot < count; ++slot) {
    Object& object = state.objects[slot];
    const int root = islands.find(slot);
    if (!object.awake || restless[root] != 0) continue;
    object.island = root == slot ? state.next_island++ : state.objects[root].island;
    put_to_sleep(object);
  }
}

}  // namespace impactlab::robust::detail
