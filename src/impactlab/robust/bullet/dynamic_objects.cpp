#include "impactlab/robust/bullet/dynamic_objects.hpp"

namespace impactlab::robust::detail {
namespace {

/// Whether a sum of forces is the body's weight, as far as Bullet's precision can tell.
bool is_weight(const btRigidBody& source, const btVector3& force) {
  const btVector3 acceleration = source.getGravity() * source.getLinearFactor();
  return (force * source.getInvMass() - acceleration).length2() <=
         16 * SIMD_EPSILON * SIMD_EPSILON * acceleration.length2();
}

GameTwist whole_force(const Link& link) {
  return {link.force.linear + link.short_frames.linear,
          link.force.angular + link.short_frames.angular};
}

bool is_forced(const Link& link) {
  const GameTwist force = whole_force(link);
  return !force.angular.isZero() ||
         (!force.linear.isZero() && !is_weight(*link.body, force.linear));
}

// A game that pushes a body up in every step, by as much as gravity takes, means it to hover. Exact
// flight would make each push a small hop, and those would add up to a climb. So from the second
// step on, that much of the push is spread over the step as a force. The final velocity is the
// same.
void find_lift(const State& state, Link& link, Body& body, const Vec3& push) {
  const Vec3 gravity = from_bullet(link.gravity, state.settings.length_unit);
  const Vec3 up = direction_or(-gravity, Vec3(0));
  const double lift = std::clamp(dot(push, up) / state.step, 0.0, length(gravity));
  const bool recurs = std::exchange(link.was_lifted, lift > 0);
  if (!recurs) return;
  link.lift = up * lift;
  body.velocity.linear -= link.lift * state.step;
}

bool has_overflowed(const Body& body) {
  // That of a grain of dust. Any more would overflow the batches.
  constexpr double greatest_inverse_inertia = 1e18;
  return !is_sane(abs(body.velocity.linear) + abs(body.velocity.angular) + abs(body.acceleration) +
                  abs(body.torque) / body.mass) ||
         !(length(body.inertia.inverse) < greatest_inverse_inertia);
}

}  // namespace

void read_mass_and_forces(const State& state, Link& link, Body& body) {
  constexpr int any_gyroscopic_force = BT_ENABLE_GYROSCOPIC_FORCE_EXPLICIT |
                                       BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_WORLD |
                                       BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_BODY;
  constexpr btScalar usual_sleeping_speed = 0.8F;
  const btRigidBody& source = *link.body;
  const double unit = state.settings.length_unit;
  const double inverse_mass = source.getInvMass();
  const Vec3 factor = from_bullet(source.getLinearFactor());
  body.mass = 1 / inverse_mass;
  body.inverse_mass = factor * inverse_mass;
  body.angular_factor = from_bullet(source.getAngularFactor());
  if (body.angular_factor != Vec3(1)) body.angular_factor = sqrt(abs(body.angular_factor));
  body.inertia = Inertia::of(from_bullet(source.getInvInertiaDiagLocal(), 1 / square(unit)),
                             state.fixes.exact_spin && body.angular_factor == Vec3(1) &&
                                 (source.getFlags() & any_gyroscopic_force) != 0);

  link.force = force_on(source);
  const GameTwist whole = whole_force(link);
  const Twist force = whole.as_force(unit);
  const Vec3 gravity = from_bullet(source.getGravity(), unit) * factor;
  body.acceleration = gravity;
  if (!is_weight(source, whole.linear)) {
    body.acceleration = force.linear * inverse_mass + (link.has_weight ? Vec3(0) : gravity);
  }
  body.acceleration += link.lift;
  body.torque = force.angular;
  body.linear_damping = source.getLinearDamping();
  body.angular_damping = source.getAngularDamping();

  body.linear_sleep_scale =
      speed_setting(source.getLinearSleepingThreshold(), usual_sleeping_speed, unit) /
      usual_sleeping_speed;
  body.angular_sleep_scale = source.getAngularSleepingThreshold();
  body.may_sleep = source.getActivationState() != DISABLE_DEACTIVATION && !gDisableDeactivation &&
                   gDeactivationTime != 0 && body.linear_sleep_scale > 0 &&
                   body.angular_sleep_scale > 0;
}

Request read_dynamic(const State& state, Link& link, Body& body) {
  btRigidBody& source = *link.body;
  const bool is_step = state.step > 0;
  const bool is_carried_asleep = body.is_carried && !body.awake && is_step;
  if (is_carried_asleep) drop_holding_push(state, link, body);
  const bool is_let_go = is_carried_asleep && !std::exchange(link.is_held, false);
  // Over no time, only Bullet's additional damping has an effect.
  if (body.awake && is_step) source.applyDamping(0);

  const bool pushed = velocity_of(source) != link.velocity;
  const bool reweighted =
      !same(source.getGravity(), link.gravity) || source.getInvMass() != link.inverse_mass;
  link.force = force_on(source);
  const bool forced = is_forced(link) || is_let_go;
  const bool disturbed = body.changed || pushed || reweighted || forced;
  if (!disturbed && !body.awake && !source.isActive()) return Request::none;

  link.gravity = source.getGravity();
  link.inverse_mass = source.getInvMass();
  const Vec3 before = body.velocity.linear;
  if (pushed || body.changed) {
    link.velocity = velocity_of(source);
    body.velocity = link.velocity.as_velocity(state.settings.length_unit);
  }
  if (pushed || forced) body.rest.haunt_time = 0;
  if (is_step && link.lift == Vec3(0)) {
    const bool may_lift = pushed && body.awake && !body.changed;
    if (may_lift) find_lift(state, link, body, body.velocity.linear - before);
    link.was_lifted = link.was_lifted && may_lift;
    body.is_carried = link.lift != Vec3(0) && 2 * length(link.lift) > state.gravity;
  }
  read_mass_and_forces(state, link, body);
  // btCollisionObject::activate resets the timer.
  if (source.getDeactivationTime() == 0) {
    body.rest.tight.time = body.rest.wide.time = body.rest.haunt_time = 0;
    if (body.is_carried) body.rest.still_time = 0;
  }
  if (has_overflowed(body)) return Request::set_aside;
  if (source.isActive()) return body.awake ? Request::none : Request::wake;

  // Asleep, either still or because the game just said so.
  const bool has_reason = body.sleeping_island >= 0 || pushed || forced;
  return state.fixes.careful_sleep && !body.awake && has_reason ? Request::wake : Request::sleep;
}

void read_late_pushes(const State& state, Link& link, Body& body) {
  const double unit = state.settings.length_unit;
  const GameTwist velocity = velocity_of(*link.body);
  const GameTwist force = force_on(*link.body);
  if (velocity == link.velocity && force == link.force) return;
  const Twist push = velocity.as_velocity(unit) - link.velocity.as_velocity(unit);
  const Twist pull = force.as_force(unit) - link.force.as_force(unit);
  // What is not finite is left for the next reading, which sets the body aside.
  if (!is_sane(abs(push.linear) + abs(push.angular) +
               (abs(pull.linear) + abs(pull.angular)) / body.mass)) {
    return;
  }
  link.velocity = velocity;
  body.velocity += push;
  body.acceleration += pull.linear / body.mass;
  body.torque += pull.angular;
}

void drop_holding_push(const State& state, Link& link, const Body& body) {
  constexpr double tolerance = 0.02;
  const GameTwist push = velocity_of(*link.body);
  if (push.is_zero()) return;
  const double unit = state.settings.length_unit;
  const auto falls = [&](const Twist& velocity) {
    return (length(velocity.linear) + length(velocity.angular) * body.collider->radius) /
           (state.gravity * state.step);
  };
  if (link.holding_push.is_zero() && falls(push.as_velocity(unit)) < 2) link.holding_push = push;
  if (!(falls(push.as_velocity(unit) - link.holding_push.as_velocity(unit)) < tolerance)) return;
  set_velocity(*link.body, {});
  link.is_held = true;
}

// A callback may have set the velocity in the middle of the step, as a jump pad does. That stands,
// but the body leaves its contacts no slower than the solver has it.
void write_velocity(const State& state, Link& link, const Body& body) {
  const double unit = state.settings.length_unit;
  GameTwist written{to_bullet(body.velocity.linear, unit), to_bullet(body.velocity.angular)};
  const GameTwist before = std::exchange(link.velocity, written);
  if (const GameTwist wanted = velocity_of(*link.body); wanted != before) {
    const btVector3 away =
        to_bullet(direction_or(from_bullet(written.linear - before.linear), Vec3(0)));
    written.linear =
        wanted.linear + away * std::max(btScalar{0}, away.dot(written.linear - wanted.linear));
    if (!same(wanted.angular, before.angular)) written.angular = wanted.angular;
  }
  set_velocity(*link.body, written);
  link.lift = Vec3(0);
}

void write_pose(const State& state, Link& link, const Body& body) {
  btRigidBody& target = *link.body;
  // The game has teleported it since it was read.
  if (!same(target.getWorldTransform(), link.transform)) return;
  const double unit = state.settings.length_unit;
  const btTransform before = std::exchange(link.transform, to_bullet(body.pose, unit));
  target.setCenterOfMassTransform(link.transform);
  target.setDeactivationTime(
      to_bullet(std::max(body.rest.wide.time, body.rest.tight.time) + state.step));
  if (target.getMotionState() == nullptr) return;
  // Bullet draws a body by going back along these. After a bounce, its velocity would lead into the
  // floor.
  const Pose start = from_bullet(before, unit);
  const Vec3 turned = rotation_vector(body.rotation * conjugate(quat_cast(start.basis)));
  target.setInterpolationLinearVelocity((link.transform.getOrigin() - before.getOrigin()) /
                                        to_bullet(state.step));
  target.setInterpolationAngularVelocity(to_bullet(turned / state.step));
}

}  // namespace impactlab::robust::detail
