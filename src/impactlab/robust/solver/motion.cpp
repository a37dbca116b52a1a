#include "impactlab/robust/solver/motion.hpp"

namespace impactlab::robust::detail {
namespace {

/// Per unit of mass.
double kinetic_energy(const Body& body, const Twist& velocity) {
  const Vec3 own = velocity.angular * body.pose.basis;
  double turning = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (body.inertia.inverse[axis] > 0) turning += square(own[axis]) / body.inertia.inverse[axis];
  }
  return (square(velocity.linear) + turning / body.mass) / 2;
}

/// A greater change of velocity than its own forces could cause is a blow.
bool is_gradual(const Body& body, const Vec3& mean_acceleration) {
  return square(mean_acceleration) <= 1.5 * square(body.acceleration);
}

// An impact within the step takes the final spin, and the final velocity less this acceleration.
// That mixture must not hold more energy than the body had at either end.
Vec3 steady_acceleration(const Body& body, double step, const Twist& moved, const Twist& end) {
  const auto energy_with = [&](const Vec3& acceleration) {
    return square(end.linear - acceleration * step) / 2;
  };
  const double at_end = energy_with(Vec3(0)) - dot(body.acceleration, moved.linear);
  const double at_start =
      kinetic_energy(body, body.velocity) - kinetic_energy(body, {Vec3(0), end.angular});
  const double allowed = std::max(at_start, at_end) + square(body.acceleration * step) / 16;
  const Vec3 mean = (end.linear - body.velocity.linear) / step;
  if (is_gradual(body, mean) && energy_with(mean) <= allowed) return mean;
  const bool falls = energy_with(Vec3(0)) > std::max(allowed, energy_with(body.acceleration));
  return falls ? body.acceleration : Vec3(0);
}

}  // namespace

// Rounded to single precision, where the C library's last digit cannot show.
double damping_factor(double damping, double time) {
  return damping > 0 ? static_cast<float>(std::pow(1 - damping, time)) : 1;
}

void fly(const State& state, Body& body, double from) {
  const double time = state.step - from;
  const double slowing = damping_factor(body.linear_damping, time);
  const double braking = damping_factor(body.angular_damping, time);
  const Twist start = body.velocity;
  const Twist end{start.linear * slowing + body.acceleration * (time * std::sqrt(slowing)),
                  start.angular * braking + body.spin_from(body.torque * time)};
  const Vec3 spin = limited_spin(state, (start.angular + end.angular) / 2.0);
  const Vec3 velocity = state.fixes.exact_flight ? start.linear : end.linear;
  body.path = {.start = from,
               .end = state.step,
               .position = body.pose.origin,
               .velocity = velocity,
               .acceleration = (end.linear - velocity) / time,
               .tumble = {body.inertia, body.rotation, spin, time},
               .true_velocity = {velocity, end.angular}};
  body.direct_time -= time;
  body.frequency = 0;
  body.supported = body.has_contact = false;
  body.move_to(state.step);
}

void move_solved(const State& state, Body& body, double from, double to, const Twist& moved,
                 const Twist& velocity) {
  const double time = to - from;
  const Twist start = body.velocity;
  const Vec3 mean = (velocity.linear - start.linear) / time;
  // A body that topples gains its spin from its fall, and must not have it before it has fallen.
  // Spins can be blended only over a small turn.
  constexpr double blended_turn = 0.5;
  const bool topples = is_gradual(body, mean) && square(velocity.angular) > square(start.angular) &&
                       square(velocity.angular * time) < square(blended_turn);
  const Vec3 acceleration = topples ? mean : steady_acceleration(body, time, moved, velocity);
  body.path = {
      .start = from,
      .end = to,
      .position = body.pose.origin,
      .velocity = moved.linear / time - acceleration * (time / 2),
      .acceleration = acceleration,
      .tumble = {body.inertia, body.rotation, limited_spin(state, moved.angular / time), time},
      .true_velocity = {velocity.linear - acceleration * time, velocity.angular}};
  body.move_to(to);
  if (!topples) return;
  body.path.true_velocity = start;
  body.path.end_velocity = body.velocity;
}

void move_jointed(Body& body, double from, double to, const BodyState& end) {
  const double time = to - from;
  const Vec3 shift = end.pose.origin - body.pose.origin;
  const Vec3 acceleration = steady_acceleration(body, time, {shift}, end.velocity);
  body.path = {
      .start = from,
      .end = to,
      .position = body.pose.origin,
      .velocity = shift / time - acceleration * (time / 2),
      .acceleration = acceleration,
      .tumble = Tumble::between(body.rotation, end.rotation, body.collider->symmetry_axis, time),
      .true_velocity = body.velocity,
      .end_velocity = end.velocity};
  static_cast<BodyState&>(body) = end;
}

}  // namespace impactlab::robust::detail
