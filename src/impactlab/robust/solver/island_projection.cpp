// The half of IslandRows that removes errors of position. It moves bodies and never pushes them, so
// an error cannot become speed.

#include "impactlab/robust/solver/island_rows.hpp"

namespace impactlab::robust::detail {
namespace {

/// Smaller errors are left alone, in metres or radians.
constexpr double least_error = 1e-5;
/// The rows are linear, which is true for no greater turn than this.
constexpr double greatest_turn = 0.2;
constexpr int most_projections = 8;

}  // namespace

void IslandRows::displace(int index, const Twist& shift) {
  Part& part = parts_[index];
  if (part.joints == 0 || !bodies_->is_dynamic(index)) return;
  const Mat3 before = part.state.pose.basis;
  part.state.place(part.state.pose.origin + shift.linear,
                   turn(shift.angular) * part.state.rotation);
  // The spin turns with the body, which keeps its energy.
  Twist velocity = unpack(bodies_->velocities[index]);
  velocity.angular = part.state.pose.basis * (velocity.angular * before);
  bodies_->velocities[index] = pack(velocity);
}

/// Sets the contacts' errors for a slice of `time`, and returns the greatest of any row. Overlaps
/// that it `forgives` may stay, but not grow.
double IslandRows::greatest_error(double time, bool forgives) {
  const double farthest = state_->settings.max_depenetration_speed * time;
  for (const DirectContact& entry : contacts_) {
    const Twist moved_a = unpack(bodies_->displacements[entry.contact->a]);
    const Twist moved_b = unpack(bodies_->displacements[entry.contact->b]);
    // Where both poses are known, so is what the bodies' turning has added.
    const Contact& contact = *entry.contact;
    const auto is_known = [&](int index) {
      return index == 0 || (bodies_->is_dynamic(index) && parts_[index].joints > 0);
    };
    const bool is_exact = is_known(contact.a) && is_known(contact.b);
    const Pose b_in_a = is_exact ? joint_side(contact.b, contact.pair->b)
                                       .pose.seen_from(joint_side(contact.a, contact.pair->a).pose)
                                 : Pose{};
    entry.rows.each_point(system_, [&](const ContactPoint& point, Row& row) {
      const double clearance = point.separation + entry.slop;
      row.error =
          (clearance > 0 ? clearance : std::max(clearance * depenetration_share, -farthest)) +
          (is_exact ? contact.manifold->separation(point, b_in_a) - point.separation
                    : power(row.on_a, moved_a) + power(row.on_b, moved_b));
      if (forgives) row.error = std::max(row.error, 0.0);
    });
  }
  double greatest = 0;
  for (const Row& row : system_.rows) {
    if (!row.holds_position || row.inverse_mass <= 0) continue;
    if (row.high > 0) greatest = std::max(greatest, -row.error);
    if (row.low < 0) greatest = std::max(greatest, row.error);
  }
  return greatest;
}

/// Returns whether it moved the bodies so far that the joints' rows are out of date.
bool IslandRows::project_once(double time) {
  constexpr int most_passes = 8;
  const double substep = bodies_->substep;
  system_.begin_projection(substep);
  if (is_direct_) {
    solve_stiffly(substep);
  } else {
    const double enough = state_->settings.iteration_tolerance / 8 / substep;
    for (int pass = 0; pass < most_passes; ++pass) {
      if (system_.relax() < enough) break;
    }
  }
  system_.end_projection();

  double fastest = 0;
  for (const int index : members_) {
    Twist& velocity = system_.members[index].velocity;
    if (is_pinched_ && bodies_->is_dynamic(index)) {
      limit_speed(velocity, state_->bodies[bodies_->slots[index]],
                  escape_speed / 2 * time / substep);
    }
    fastest = std::max(fastest, square(velocity.angular));
  }
  const double angle = std::sqrt(fastest) * substep;
  const double scale = angle > greatest_turn ? substep * greatest_turn / angle : substep;
  for (const int index : members_) {
    const Twist shift = system_.members[index].velocity * scale;
    bodies_->displacements[index].add(pack(shift), 1);
    displace(index, shift);
  }
  return !joints_.empty() && angle > greatest_turn / 8;
}

void IslandRows::project(std::span<const PackedTwist> moved, double time) {
  // The batches have moved bodies out of their overlaps since the rows were made.
  const auto shift_of = [&](int index) {
    return unpack(bodies_->displacements[index]) - unpack(moved[index]);
  };
  for (const Constraint& constraint :
       std::span(system_.constraints).subspan(contact_constraints_)) {
    const Twist a = shift_of(constraint.a);
    const Twist b = shift_of(constraint.b);
    for (Row& row : system_.rows_of(constraint))
      row.error += power(row.on_a, a) + power(row.on_b, b);
  }
  for (const int index : members_) {
    if (const Twist shift = shift_of(index); square(shift.linear) + square(shift.angular) > 0) {
      displace(index, shift);
    }
  }

  // A taut net cannot move out of an overlap. Where the two disagree, the joints have the last
  // word.
  constexpr double progress = 0.85;
  bool forgives = false;
  double last_error = infinity;
  for (int round = 0; round < most_projections; ++round) {
    double error = greatest_error(time, forgives);
    if (!forgives && error > progress * last_error) error = greatest_error(time, forgives = true);
    last_error = error;
    if (error <= least_error || !project_once(time)) break;
    read_velocities();
    add_joints({.time = bodies_->start + time, .duration = bodies_->substep});
    for (const int index : members_) {
      if (bodies_->is_dynamic(index)) set_inertia(index, parts_[index].stiffness);
    }
    system_.prepare(total_mass_);
  }
}

}  // namespace impactlab::robust::detail
