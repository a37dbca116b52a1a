#include "impactlab/robust/joints/joint_rows.hpp"

#include "impactlab/robust/joints/joint_law.hpp"

namespace impactlab::robust::detail {
namespace {

/// The compliance of a joint whose rows no other repeats.
constexpr double rigid_compliance = 1e-7;

}  // namespace

void JointRows::add(ConstraintSystem& system, const BodyState& state_a, const BodyState& state_b,
                    const RowTiming& timing, bool may_be_redundant) {
  first = static_cast<int>(system.constraints.size());
  if (!is_broken) {
    add_joint_constraints(*joint, memory, system, {a, &state_a}, {b, &state_b}, timing);
  }
  count = static_cast<int>(system.constraints.size()) - first;
  arm_a = state_a.pose.basis * joint->definition.frame_a.origin;
  arm_b = state_b.pose.basis * joint->definition.frame_b.origin;
  free_normal = state_a.pose.basis * joint->strength.free_normal;
  // A ring of rigid welds strains against itself. That moves nothing, but could break them.
  const bool is_lasting_weld =
      joint->definition.type == JointDefinition::Type::weld && !joint->strength.is_finite();
  if (!may_be_redundant || is_lasting_weld) {
    for (Row& row : rows(system)) {
      if (row.holds_position) row.compliance = rigid_compliance;
    }
  }
}

std::span<Row> JointRows::rows(ConstraintSystem& system) const {
  if (count == 0) return {};
  const Constraint& last = system.constraints[first + count - 1];
  const int begin = system.constraints[first].first;
  return std::span(system.rows).subspan(begin, last.first + last.count - begin);
}

LoadHistory::Sample JointRows::sample(ConstraintSystem& system, double duration) const {
  Twist impulse;
  for (const Row& row : rows(system)) impulse += row.on_a * row.impulse;
  impulse.angular -= cross(arm_a, impulse.linear);
  const double force = length(impulse.linear);
  const double compression = dot(impulse.linear, free_normal);
  return {duration, impulse, force, length(impulse.angular),
          compression > 0 ? length(impulse.linear - free_normal * compression) : force};
}

void JointRows::record(ConstraintSystem& system, double duration) {
  const LoadHistory::Sample now = sample(system, duration);
  load.add(now, 1);
  impulse_on_a += {now.impulse.linear, now.impulse.angular + cross(arm_a, now.impulse.linear)};
  for (const Row& row : rows(system)) impulse_on_b += row.on_b * row.impulse;
}

void JointRows::store() const {
  joint->memory = memory;
  joint->is_broken = is_broken;
  joint->history.add(load);
  joint->impulse_on_a += impulse_on_a;
  joint->impulse_on_b += impulse_on_b;
}

bool limbs_rub(const State& state, const Body& body) {
  return state.fixes.careful_sleep && state.settings.limb_friction > 0 && body.supported;
}

double limb_friction(const State& state, const Joint& joint) {
  const double moment =
      std::min(state.bodies[joint.a].mass * length(joint.definition.frame_a.origin),
               state.bodies[joint.b].mass * length(joint.definition.frame_b.origin));
  return state.settings.limb_friction * moment * state.gravity;
}

bool break_overloaded(std::span<JointRows> joints, ConstraintSystem& system, double duration) {
  std::vector<std::pair<double, JointRows*>> overloaded;
  for (JointRows& rows : joints) {
    const BreakingLoad& strength = rows.joint->strength;
    if (rows.is_broken || !strength.is_finite()) continue;
    const double earlier = averaging_time - duration;
    LoadHistory::Sample before = rows.joint->history.total(earlier - rows.load.duration);
    before.add(rows.load, rows.load.duration > earlier ? earlier / rows.load.duration : 1);
    const LoadHistory::Sample now = rows.sample(system, duration);
    const auto bearable = [](double limit, double used, double asked) {
      const double left = std::max(0.0, limit * averaging_time - used);
      return asked > left ? left / asked : 1.0;
    };
    const double share = std::min(bearable(strength.force, before.strain, now.strain),
                                  bearable(strength.torque, before.angular, now.angular));
    if (share < 1) overloaded.emplace_back(share, &rows);
  }
  if (overloaded.empty()) return false;

  // The worst go first, since that may relieve the others.
  constexpr double nearly_as_bad = 1.5;
  const double worst =
      std::ranges::min(overloaded, {}, [](auto entry) { return entry.first; }).first;
  for (const auto& [share, rows] : overloaded) {
    if (share > worst * nearly_as_bad) continue;
    rows->is_broken = true;
    for (Constraint& constraint : rows->constraints(system)) {
      constraint.law = Constraint::Law::bounded;
      for (Row& row : system.rows_of(constraint)) {
        system.set_impulse(constraint, row, row.impulse * share);
        row.low = row.high = row.impulse;
        row.holds_position = false;
      }
    }
  }
  return true;
}

}  // namespace impactlab::robust::detail
