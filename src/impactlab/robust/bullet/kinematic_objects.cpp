#include "impactlab/robust/bullet/kinematic_objects.hpp"

#include "impactlab/robust/bullet/dynamic_objects.hpp"

namespace impactlab::robust::detail {
namespace {

bool is_sane(const Pose& pose) {
  return detail::is_sane(pose.origin + pose.basis[0] + pose.basis[1] + pose.basis[2]);
}

/// A body that stays, and has a velocity that we did not give it, is a conveyor.
void read_belt(const State& state, Link& link, Body& body, bool moves) {
  if (!moves && !link.velocity.is_zero()) {
    if (velocity_of(*link.body) == link.velocity) set_velocity(*link.body, {});
    link.velocity = {};
  }
  GameTwist belt = moves ? GameTwist{} : velocity_of(*link.body);
  const Twist claimed = belt.as_velocity(state.settings.length_unit);
  if (!detail::is_sane(abs(claimed.linear) + abs(claimed.angular))) belt = {};
  if (std::exchange(link.belt, belt) != belt) body.changed = true;
  body.has_surface = body.has_surface || !belt.is_zero();
}

/// A door's centre swings on an arc, so the path bends with the turn.
Path path_of(const State& state, const Body& body, double time_left) {
  const Vec3 acceleration = cross(body.velocity.angular, body.velocity.linear);
  const Vec3 velocity = body.velocity.linear - acceleration * (time_left / 2);
  return {.end = state.step,
          .position = body.pose.origin,
          .velocity = velocity,
          .acceleration = acceleration,
          .tumble = {{}, body.rotation, body.velocity.angular, state.step},
          .true_velocity = {velocity, body.velocity.angular}};
}

}  // namespace

bool teleport(const State& state, Link& link, Body& body, const btTransform& transform) {
  const Pose pose = from_bullet(transform, state.settings.length_unit);
  link.transform = transform;
  body.changed = true;
  if (is_sane(pose)) body.place(pose.origin, quat_cast(pose.basis));
  body.path = Path::at_rest(body.pose.origin, body.rotation);
  return is_sane(pose);
}

void read_motion_state(const State& state, Link& link) {
  btRigidBody& source = *link.body;
  // Here Bullet overwrites the velocity that the game gave to one that is not asleep.
  if (source.getActivationState() != ISLAND_SLEEPING) set_velocity(source, link.velocity);
  if (source.getMotionState() == nullptr) return;
  btTransform wanted;
  source.getMotionState()->getWorldTransform(wanted);
  // A motion state that stands still does not overrule a transform that the game has set.
  if (!state.fixes.kinematic_contact || !same(wanted, link.motion_state)) {
    source.setWorldTransform(wanted);
  }
  link.motion_state = wanted;
}

void read_kinematic(const State& state, Link& link, Body& body, double time_left) {
  btRigidBody& source = *link.body;
  const btTransform& goal = source.getWorldTransform();
  const btTransform& start = time_left > 0 ? source.getInterpolationWorldTransform() : goal;
  if (!same(start, link.transform)) teleport(state, link, body, start);
  if (time_left <= 0) return;

  const Pose target = from_bullet(goal, state.settings.length_unit);
  bool moves = !same(goal, link.transform) && is_sane(target);
  const Vec3 pace = moves ? (target.origin - body.pose.origin) / time_left : Vec3(0);
  const double jolt = distance(pace, std::exchange(link.pace, pace));
  if (std::min(jolt, length(pace)) > state.settings.teleport_speed) {
    teleport(state, link, body, goal);
    source.setInterpolationWorldTransform(goal);
    moves = false;
  }
  read_belt(state, link, body, moves);
  if (!moves && body.awake) body.stop();
  body.awake = moves || (!state.fixes.kinematic_contact && source.isActive());
  if (!moves) return;

  const Quat rotation = normalize(quat_cast(target.basis));
  body.velocity = {pace, rotation_vector(rotation * conjugate(body.rotation)) / time_left};
  if (state.fixes.kinematic_contact) {
    body.path = path_of(state, body, time_left);
    return;
  }
  body.place(target.origin, rotation);
  body.path = Path::at_rest(target.origin, rotation);
  body.path.true_velocity = body.velocity;
}

void write_kinematic(const State& state, Link& link, const Body& body, bool is_last) {
  const double unit = state.settings.length_unit;
  const bool arrives = is_last || !state.fixes.kinematic_contact;
  link.transform = arrives ? link.body->getWorldTransform() : to_bullet(body.pose, unit);
  link.body->setInterpolationWorldTransform(link.transform);
  if (!link.belt.is_zero()) return;
  link.velocity = {to_bullet(body.velocity.linear, unit), to_bullet(body.velocity.angular)};
  set_velocity(*link.body, link.velocity);
}

}  // namespace impactlab::robust::detail
