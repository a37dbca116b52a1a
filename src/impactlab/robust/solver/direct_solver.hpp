#pragma once

#include "impactlab/robust/solver/block_cholesky.hpp"
#include "impactlab/robust/solver/constraint_system.hpp"

namespace impactlab::robust::detail {

/// Solves a system's rows all at once, whatever the ratio of the masses.
///
/// Each Newton step takes every impulse to be linear in its row's speed, Δλ = change - w Δ(J v). In
/// coordinates in which every body has unit mass, a row's Jacobian is g = M^(-1/2) Jᵀ, and the
/// change d of the velocities solves
///
///     (1 + Σ w g gᵀ) d = Σ g change,
///
/// by a sparse Cholesky factorisation. The first steps guess from the last impulses which rows are
/// at their bounds (w = 0) and which are not (w = 1 / softness). Usually that is right at once.
/// Where the guesses do not settle, as in a heap that lands, an interior-point method starts
/// afresh: it takes a dozen steps, but cannot cycle. Every iterate comes of equal and opposite
/// impulses.
class DirectSolver {
 public:
  using Edge = std::pair<int, int>;

  /// `edges` are the members that constraints will join. False if factoring would cost more than
  /// `budget`, in which case `solve` must not be called.
  bool analyse(const ConstraintSystem& system, std::span<const Edge> edges, int budget);

  /// The members' velocities must include the rows' impulses so far. Returns the greatest speed by
  /// which a row still misses its target: next to nothing, unless the search was cut short.
  double solve(ConstraintSystem& system);

 private:
  /// A row in unit-mass coordinates.
  struct Scaled {
    Vec6 on_a;
    Vec6 on_b;
    int a;  ///< Nodes, or -1.
    int b;
  };

  /// How a row's impulse is taken to answer its speed in one Newton step.
  struct Model {
    double weight = 0;
    double change = 0;
    double coupling = 0;  ///< The weight between the two rows of sliding friction, in the first.
  };

  /// A row within the interior-point method. The slacks are the speeds by which it misses its
  /// target at either bound; each times the impulse's distance from that bound is led to zero.
  struct Interior {
    double impulse = 0;
    double low_slack = 0;
    double high_slack = 0;
  };

  void scale(const ConstraintSystem& system);
  void start(const ConstraintSystem& system);
  void find_direction();
  void advance(ConstraintSystem& system, double share);
  bool is_solved(const ConstraintSystem& system, double precision);

  void guess_friction(const ConstraintSystem& system, const Constraint& constraint,
                      bool is_first_guess);
  bool solve_by_active_set(ConstraintSystem& system);

  double start_interior(const ConstraintSystem& system);
  void model_interior(const ConstraintSystem& system, double barrier, double smoothing);
  void model_friction(const ConstraintSystem& system, const Constraint& constraint, double slip);
  double step_interior(ConstraintSystem& system, double barrier, double& gap);
  void solve_by_interior_point(ConstraintSystem& system);

  BlockCholesky matrix_;
  std::vector<int> nodes_;    ///< By member.
  std::vector<int> members_;  ///< By node.
  std::vector<Edge> edges_;
  int budget_ = 0;
  bool is_affordable_ = false;
  int revision_ = -1;  ///< Of the system, when it was scaled.

  std::vector<Scaled> scaled_;
  std::vector<Model> models_;
  std::vector<double> factored_weights_;
  std::vector<double> residuals_;  ///< Target less speed, by row.
  std::vector<double> rates_;      ///< g d, by row.
  std::vector<double> first_impulses_;
  std::vector<Interior> interior_;
  std::vector<int> barred_;  ///< The rows that have a barrier.
  double miss_ = 0;
  std::vector<Vec6> direction_;
  std::vector<Vec6> changes_;
};

}  // namespace impactlab::robust::detail
