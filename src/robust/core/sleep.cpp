#include "impactlab/robust/core/sleep.hpp"

#include <BulletDynamics/Dynamics/btRigidBody.h>

#include "impactlab/robust/core/disjoint_sets.hpp"

namespace impactlab::robust::detail {
namespace {

/// A body is at rest once no part of it has left a small neighbourhood for a while. Unlike a speed
/// limit, this tells a tremble from a slow drift.
constexpr double rest_time = 0.5;
constexpr double rest_distance = 2e-3;
/// Bullet's defaults. A body's own thresholds scale the distance.
constexpr double usual_linear_threshold = 0.8;
constexpr double usual_angular_threshold = 1;
/// With nothing to hold it, a body has to be truly still.
constexpr double still_speed = 1e-5;

void rouse(Object& object) {
  object.awake = true;
  object.island = -1;
  object.rest_position = object.pose.origin;
  object.rest_rotation = object.rotation;
  object.source->setActivationState(ACTIVE_TAG);
  object.source->setDeactivationTime(0);
}

bool stays_put(const Object& object) {
  const btRigidBody& body = *object.body;
  const double radius = object.collider->radius;
  const double allowed = std::min(rest_distance, radius / 10);
  const Quat change = object.rotation * conjugate(object.rest_rotation);
  const double swing_squared = 4 * square(Vec3(change.x, change.y, change.z) * radius);
  return square(object.pose.origin - object.rest_position) <
             square(allowed * body.getLinearSleepingThreshold() / usual_linear_threshold) &&
         swing_squared <
             square(allowed * body.getAngularSleepingThreshold() / usual_angular_threshold);
}

bool is_slow(const Object& object) {
  return square(object.velocity.linear) < square(object.body->getLinearSleepingThreshold()) &&
         square(object.velocity.angular) < square(object.body->getAngularSleepingThreshold());
}

/// Advances the body's timer, and says whether it could sleep.
bool is_ready(Object& object, const State& state) {
  btRigidBody& body = *object.body;
  if (body.getActivationState() == DISABLE_DEACTIVATION) return false;
  const bool careful = state.fixes.careful_sleep;
  if (!(careful ? stays_put(object) : is_slow(object))) {
    object.rest_position = object.pose.origin;
    object.rest_rotation = object.rotation;
    body.setDeactivationTime(0);
    return false;
  }
  body.setDeactivationTime(body.getDeactivationTime() + static_cast<btScalar>(state.step));
  if (gDisableDeactivation || gDeactivationTime == 0) return false;
  if (!careful) return body.getDeactivationTime() > gDeactivationTime;
  const double speed =
      length(object.velocity.linear) + length(object.velocity.angular) * object.collider->radius;
  return body.getDeactivationTime() > rest_time && (object.supported || speed < still_speed);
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
