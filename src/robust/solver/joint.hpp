#pragma once

#include <optional>
#include <span>
#include <vector>

#include "impactlab/robust/solver/load_history.hpp"
#include "impactlab/robust/solver/row_solver.hpp"
#include "impactlab/robust/types.hpp"

class btTypedConstraint;

namespace impactlab::robust::detail {

/// The step rate at which Bullet's breaking impulses are taken to have been tuned.
inline constexpr double tuning_rate = 60;

/// What we keep about one of the user's constraints.
struct Joint {
  btTypedConstraint* constraint = nullptr;
  int a = -1;  ///< Slots, or -1 for a body that is not in the world.
  int b = -1;
  bool is_active = false;
  bool is_broken = false;
  std::optional<Strength> strength;
  LoadHistory history;
  std::vector<double> forces;  ///< By row, in the last substep.
  double tension = 0;          ///< The magnitude of its force then.
  double arm_a = 0;            ///< From each body's centre to the anchor.
  double arm_b = 0;
  double drive = 0;    ///< A digest of its motors' and limits' settings.
  Twist impulse_on_a;  ///< In this step, about each body's centre.
  Twist impulse_on_b;

  /// The strength that was set, or else Bullet's breaking impulse read as a force at 60 Hz.
  Strength effective_strength() const;
  Load load() const;
};

/// A joint's rows in a RowSolver.
struct JointRows {
  Joint* joint = nullptr;
  int first = 0;
  int count = 0;
  Vec3 arm{0};     ///< From A's centre to the anchor.
  Vec3 normal{0};  ///< Along which compression is free.

  /// Asks the constraint for its rows at the sides' poses, for a substep of a step. `in_loop` says
  /// that other joints may repeat some of them.
  static JointRows add(Joint& joint, RowSolver& solver, const Side& a, const Side& b,
                       double substep, double step, bool in_loop);

  std::span<Row> rows(RowSolver& solver) const {
    return std::span(solver.rows).subspan(first, count);
  }
  LoadHistory::Sample sample(const RowSolver& solver, double duration) const;
  /// Adds the rows' impulses to the joint's records, and returns the magnitude of their sum.
  double record(const RowSolver& solver, double duration) const;
};

/// Breaks the joints that their rows' impulses would overload. Each passes on only the impulse that
/// it can bear, and its rows are fixed at that. Returns whether any broke.
bool break_overloaded(std::span<const JointRows> joints, RowSolver& solver, double duration);

Vec3 anchor_in_a(btTypedConstraint& joint);

/// Changes whenever the user changes what a motor or limit is to do.
double drive_of(btTypedConstraint& constraint);

}  // namespace impactlab::robust::detail
