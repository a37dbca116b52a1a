#pragma once

#include "impactlab/robust/core/state.hpp"
#include "impactlab/robust/joints/joint.hpp"

namespace impactlab::robust::detail {

/// A joint while it is being solved. It works on a copy of the joint's memory, and changes the
/// joint only in `store`, so that a solution can be thrown away.
struct JointRows {
  Joint* joint;
  int a;  ///< Members of the system.
  int b;
  JointMemory memory = joint->memory;
  bool is_broken = false;
  int first = 0;  ///< Its constraints.
  int count = 0;
  Vec3 arm_a{0};  ///< From each body's centre to its anchor.
  Vec3 arm_b{0};
  Vec3 free_normal{0};
  LoadHistory::Sample load;  ///< So far.
  Twist impulse_on_a;
  Twist impulse_on_b;

  /// Adds its constraints for the bodies' present states. Where other joints may repeat some of its
  /// rows, it gives a little more, so that they share the load.
  void add(ConstraintSystem& system, const BodyState& state_a, const BodyState& state_b,
           const RowTiming& timing, bool may_be_redundant);

  std::span<Constraint> constraints(ConstraintSystem& system) const {
    return std::span(system.constraints).subspan(first, count);
  }
  std::span<Row> rows(ConstraintSystem& system) const;

  /// What its rows now apply to A, with the torque about the anchor.
  LoadHistory::Sample sample(ConstraintSystem& system, double duration) const;
  /// Adds the rows' impulses to its records.
  void record(ConstraintSystem& system, double duration);
  void store() const;
};

/// Whether the limbs of an articulation that hangs from nothing, and has this body, have friction.
bool limbs_rub(const State& state, const Body& body);
/// The greatest torque of that friction. See `Settings::limb_friction`.
double limb_friction(const State& state, const Joint& joint);

/// Breaks the joints that their rows' impulses would overload. Each passes on only the impulse that
/// it can bear, and its rows are fixed at that. Returns whether any broke.
bool break_overloaded(std::span<JointRows> joints, ConstraintSystem& system, double duration);

}  // namespace impactlab::robust::detail
