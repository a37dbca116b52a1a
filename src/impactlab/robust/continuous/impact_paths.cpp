// The half of ImpactSolver that sends the bodies on their way.

#include "impactlab/robust/continuous/impact_solver.hpp"
#include "impactlab/robust/core/sleep.hpp"
#include "impactlab/robust/solver/solver.hpp"

namespace impactlab::robust::detail {

/// An impact is found a little before or after the surfaces meet. That matters where they are to
/// stay together, and where a door strikes a body so often in a step that it would work its way in.
void ImpactSolver::bring_flush(int a, int b) {
  if (is_pinched_ || touches_.empty()) return;
  const Touch& touch = touches_.front();
  const Body& first = state_.bodies[a];
  const Body& second = state_.bodies[b];
  if (!touch.material.sticky && first.kind != Kind::kinematic && second.kind != Kind::kinematic) {
    return;
  }
  const double most = 3 * state_.slop(half_thickness(first, second));
  const double separation =
      std::ranges::min(touch.manifold.points(), {}, &ContactPoint::separation).separation;
  const Vec3 closing =
      touch.rows.normal * std::clamp(separation, -most, touch.material.sticky ? most : 0);
  const bool moves_a = first.is_dynamic() && (!second.is_dynamic() || first.mass < second.mass);
  members_[tracks_[moves_a ? a : b].member].state.pose.origin += moves_a ? closing : -closing;
}

/// What lay on something before the blow, and was not lifted by it, still does.
Vec3 ImpactSolver::acceleration_of(const Member& member, const Twist& velocity) const {
  constexpr double level_speed = 0.02;
  const Body& body = state_.bodies[member.slot];
  const Vec3 down = direction_or(body.acceleration, Vec3(0));
  Vec3 acceleration = body.acceleration;
  if (std::abs(dot(velocity.linear - member.state.velocity.linear, down)) < level_speed &&
      (body.supported || !body.awake) && !tracks_[member.slot].is_struck) {
    return down * dot(body.path.acceleration, down);
  }
  for (const Touch& touch : touches_) {
    const bool is_b = touch.b == member.slot;
    const int other = is_b ? touch.a : touch.b;
    if ((!is_b && touch.a != member.slot) || state_.bodies[other].is_dynamic()) continue;
    if (touch.material.sticky) return Vec3(0);
    const Vec3 up = is_b ? touch.rows.normal : -touch.rows.normal;
    const Row& row = system_.rows[touch.rows.points(system_).first];
    const double parting =
        dot(velocity.linear, up) +
        power(is_b ? row.on_a : row.on_b, members_[tracks_[other].member].state.velocity);
    if (std::abs(parting) < level_speed) acceleration -= up * std::min(0.0, dot(acceleration, up));
  }
  return acceleration;
}

/// Free paths fit the joints only briefly, but long enough for the impacts of one moment to be
/// resolved together. Infinite if the island has no slice left.
double ImpactSolver::end_of_jointed_paths() const {
  constexpr double greatest_turn = 0.05;
  const double left = state_.step - time_;
  double duration = std::min(state_.settings.max_substep, left / 2);
  for (const JointRows& joint : joints_) {
    for (const auto& [index, arm] : {std::pair(joint.a, joint.arm_a), {joint.b, joint.arm_b}}) {
      if (!system_.members[index].is_movable()) continue;
      const Track& track = tracks_[members_[index].slot];
      if (track.slices >= Solver::slice_budget(state_, track.island_size)) return infinity;
      const double speed = length(cross(system_.members[index].velocity.angular, arm));
      if (speed > 0) duration = std::min(duration, greatest_turn * length(arm) / speed);
    }
  }
  return left < state_.settings.max_substep / 256 ? state_.step : time_ + duration;
}

/// The most that the impact has changed the speed of any point of a member.
double ImpactSolver::change_of(std::size_t index) const {
  const Twist change = system_.members[index].velocity - members_[index].state.velocity;
  return length(change.linear) +
         length(change.angular) * state_.bodies[members_[index].slot].collider->radius;
}

/// Whether the jointed members would stray from their paths by less than the slop, as a drum does
/// when a ball falls in it. They then keep those paths, and their island need not be solved again.
bool ImpactSolver::do_joints_shrug() const {
  if (is_pinched_ || std::ranges::any_of(joints_, &JointRows::is_broken)) return false;
  for (std::size_t i = 1; i < members_.size(); ++i) {
    const Body& body = state_.bodies[members_[i].slot];
    if (!body.is_dynamic() || body.joints.empty()) continue;
    if (!body.awake || !body.path.end_velocity ||
        change_of(i) * (body.path.end - time_) > state_.slop(body.collider->half_thickness)) {
      return false;
    }
  }
  return true;
}

std::vector<int> ImpactSolver::give_paths(int a, int b) {
  const bool shrugs = !joints_.empty() && do_joints_shrug();
  const double jointed_end = joints_.empty() || shrugs ? state_.step : end_of_jointed_paths();
  if (jointed_end == infinity && !tracks_[a].is_held && !tracks_[b].is_held) ++state_.over_budget;
  std::vector<int> changed;
  for (std::size_t i = 1; i < members_.size(); ++i) {
    const Member& member = members_[i];
    Body& body = state_.bodies[member.slot];
    if (!body.is_dynamic()) continue;
    Track& track = tracks_[member.slot];
    Twist velocity = system_.members[i].velocity;
    const Twist& before = member.state.velocity;
    if (is_pinched_) {
      track.is_pinched = true;
      pinch_.limit_escape(velocity, body, length(before.linear));
    }
    const bool is_jointed = !body.joints.empty() && !joints_.empty();
    const double change = change_of(i);
    const bool is_struck = member.slot == a || member.slot == b;
    if (change < least_speed && is_struck) ++track.idle_impacts;
    if (change < least_speed && !is_struck && !is_jointed) continue;
    if (is_jointed && shrugs) {
      for (Twist* own : {&body.velocity, &body.path.true_velocity, &*body.path.end_velocity})
        *own += velocity - before;
      continue;
    }
    if (is_jointed && jointed_end == infinity) track.is_held = true;

    const Vec3 acceleration = acceleration_of(member, velocity);
    const double end = std::min({state_.step, body.path.end, is_jointed ? jointed_end : infinity});
    wake(state_, member.slot);
    body.path = {.start = time_,
                 .end = end,
                 .position = member.state.pose.origin,
                 .velocity = velocity.linear,
                 .acceleration = acceleration,
                 .tumble = {body.inertia, member.state.rotation,
                            limited_spin(state_, velocity.angular), end - time_},
                 .true_velocity = velocity};
    if (track.is_held) hold_still(body, time_, end);
    body.move_to(end);
    changed.push_back(member.slot);
  }
  return changed;
}

void hold_still(Body& body, double time, double end) {
  const BodyState now = body.state_at(time);
  body.path = Path::at_rest(now.pose.origin, now.rotation);
  body.path.end = end;
  body.path.true_velocity = now.velocity;
  body.move_to(end);
}

}  // namespace impactlab::robust::detail
