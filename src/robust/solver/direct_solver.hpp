#pragma once

#include "impactlab/robust/solver/block_cholesky.hpp"
#include "impactlab/robust/solver/constraint_system.hpp"

namespace impactlab::robust::detail {

/// Solves a system's rows all at once, whatever the ratio of the masses.
///
/// In coordinates y in which every body has unit mass, a row's Jacobian is g = M^(-1/2) Jᵀ, and its
/// impulse is a function of the velocities: λ(y) = clamp((target - speed(y)) / softness). The
/// solution y = Σ g λ(y) is the minimum of a convex function, whose Hessian is
///
///     H = 1 + Σ g gᵀ / softness,    summed over the rows that are within their bounds.
///
/// Newton's method finds it, with a sparse Cholesky factorisation of H. The first steps are taken
/// whole, which usually ends the search at once; later ones have a line search, which cannot cycle.
/// Every iterate is the result of equal and opposite impulses, and so keeps momentum.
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

  /// How a row's impulse is taken to answer a change d of y, in one Newton step:
  /// Δλ = change - weight (lateral · g d) lateral. The lateral is 1 except where friction slides.
  struct Model {
    double weight = 0;
    double change = 0;
    double lateral = 1;
    bool slides = false;
  };

  void scale(const ConstraintSystem& system);
  void linearise(const ConstraintSystem& system, bool is_whole_step);
  void linearise_friction(const ConstraintSystem& system, const Constraint& constraint,
                          double limit, bool is_whole_step);
  void factor();
  void find_direction();
  double line_search(const ConstraintSystem& system) const;
  bool is_solved(const ConstraintSystem& system, double& miss) const;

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
  std::vector<double> limits_;     ///< Of friction, by constraint.
  std::vector<Vec6> direction_;
  std::vector<Vec6> changes_;
};

}  // namespace impactlab::robust::detail
