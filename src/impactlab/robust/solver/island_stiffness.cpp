// The part of IslandRows that keeps light links under heavy loads from flailing. `stiffened` has
// the reasoning.

#include "impactlab/robust/solver/island_rows.hpp"

namespace impactlab::robust::detail {
namespace {

/// For a force F at an arm r, the stiffness is the matrix (F · r) 1 - F rᵀ. This bounds it by a
/// diagonal, about the body's own axes.
Vec3 stiffness_of(const Mat3& basis, const Vec3& force, const Vec3& arm) {
  const Vec3 f = force * basis;
  const Vec3 r = arm * basis;
  const auto others = [](const Vec3& v) { return Vec3(v.y + v.z, v.x + v.z, v.x + v.y); };
  return max(others(f * r), 0.0) + (abs(f) * others(abs(r)) + abs(r) * others(abs(f))) / 2.0;
}

}  // namespace

/// Of each body, under the rows' impulses over `duration`.
void IslandRows::find_stiffness(double duration) {
  stiffness_.assign(parts_.size(), Vec3(0));
  for (const JointRows& joint : joints_) {
    Vec3 force(0);
    for (const Row& row : joint.rows(system_)) force += row.on_a.linear * (row.impulse / duration);
    const auto add = [&](int index, int other, const Vec3& pull, const Vec3& arm) {
      if (!bodies_->is_dynamic(index)) return;
      Vec3 own = stiffness_of(parts_[index].state.pose.basis, pull, arm);
      // A pendulum's bob cannot turn without moving itself or its partner.
      if (parts_[index].joints == 1) {
        const auto& partner = system_.members[other];
        const double mass =
            std::min(system_.members[index].mass, partner.is_movable() ? partner.mass : infinity);
        own = max(own - mass * square(arm) / square(2 * bodies_->substep), 0.0);
      }
      stiffness_[index] += own;
    };
    add(joint.a, joint.b, force, joint.arm_a);
    add(joint.b, joint.a, -force, joint.arm_b);
  }
  for (const DirectContact& entry : contacts_) {
    const auto [a, b] = std::pair(entry.contact->a, entry.contact->b);
    if (!parts_[a].can_hook && !parts_[b].can_hook) continue;
    Vec3 force(0);
    for (const Row& row : system_.rows_of(entry.rows.points(system_))) {
      force += entry.rows.normal * (std::max(row.impulse, 0.0) / duration);
    }
    const auto add = [&](int index, const Vec3& push, const Vec3& arm) {
      if (!parts_[index].can_hook || dot(push, arm) <= 0) return;
      // Contacts slide, so their arms may come to point anywhere.
      stiffness_[index] += length(push) * length(arm);
      parts_[index].is_hooked = true;
    };
    add(a, -force, entry.rows.arm_a);
    add(b, force, entry.rows.arm_b);
  }
}

void IslandRows::set_inertia(int index, const Vec3& stiffness) {
  Part& part = parts_[index];
  auto& member = system_.members[index];
  const Mat3& basis = part.state.pose.basis;
  const Vec3& own_inverse = bodies_->inverse_inertias[index];
  Vec3 spin = member.velocity.angular * basis;
  const Vec3 inverse = stiffened(own_inverse, stiffness, bodies_->substep, spin);
  if (inverse != own_inverse) member.velocity.angular = basis * spin;
  part.stiffness = stiffness;
  const int axis = part.inertia.middle;
  part.frequency = std::max(part.frequency, std::sqrt(stiffness[axis] * own_inverse[axis]));
  member.set_mass(state_->bodies[bodies_->slots[index]], basis, inverse);
}

/// Sets the bodies' inertias for the impulses that the rows start from, and prepares the rows.
void IslandRows::apply_stiffness(double duration) {
  find_stiffness(duration);
  for (const int index : members_) {
    const Part& part = parts_[index];
    if (bodies_->is_dynamic(index) && (part.joints > 0 || part.is_hooked)) {
      set_inertia(index, stiffness_[index]);
    }
  }
  system_.prepare(total_mass_);
}

/// Solves directly. A chain that snaps taut needs the stiffness of its new tension, not that of its
/// last, so where that is much greater it solves again.
void IslandRows::solve_stiffly(double duration) {
  constexpr int most_rounds = 4;
  const auto ratio = [&](int index, const Vec3& stiffness) {
    return max(stiffness * bodies_->inverse_inertias[index] * square(bodies_->substep), 1.0);
  };
  const auto is_too_soft = [&](int index) {
    return any(
        greaterThan(ratio(index, stiffness_[index]), 2.0 * ratio(index, parts_[index].stiffness)));
  };
  miss_ = direct_.solve(system_);
  for (int round = 0; round < most_rounds && is_articulated_; ++round) {
    find_stiffness(duration);
    if (std::ranges::none_of(members_, is_too_soft)) return;
    for (const int index : members_) {
      if (!is_too_soft(index)) continue;
      // Spin is momentum over inertia, so what the rows have added shrinks with the rest.
      const Part& part = parts_[index];
      const Mat3& basis = part.state.pose.basis;
      Vec3& spin = system_.members[index].velocity.angular;
      spin = basis * ((spin * basis) * ratio(index, part.stiffness));
      set_inertia(index, max(stiffness_[index], part.stiffness));
    }
    system_.prepare(total_mass_);
    miss_ = direct_.solve(system_);
  }
}

}  // namespace impactlab::robust::detail
