#pragma once

#include "impactlab/robust/collision/manifold.hpp"
#include "impactlab/robust/solver/row_solver.hpp"
#include "impactlab/robust/types.hpp"

namespace impactlab::robust::detail {

/// A manifold's rows in a RowSolver: one for each point that is not deferred, then its friction.
struct ContactRows {
  Manifold* manifold = nullptr;
  Vec3 normal{0};  ///< In world axes.
  int first = 0;
  int points = 0;
  int count = 0;

  /// With `welded`, friction has no limit.
  static ContactRows add(Manifold& manifold, const PairMaterial& material, RowSolver& solver,
                         const Side& a, const Side& b, bool welded);

  std::span<Row> normal_rows(RowSolver& solver) const {
    return std::span(solver.rows).subspan(first, points);
  }
  std::span<Row> friction_rows(RowSolver& solver) const {
    return std::span(solver.rows).subspan(first + points, count - points);
  }

  /// Calls `visit(point, row)`.
  template <class Visit>
  void each_point(RowSolver& solver, const Visit& visit) const {
    int index = first;
    for (ContactPoint& point : manifold->points()) {
      if (!point.deferred) visit(point, solver.rows[index++]);
    }
  }
};

/// Where a manifold's friction acts, from B's origin, and the mean distance of the load from there.
struct FrictionCenter {
  Vec3 arm{0};
  double spread = 0;

  /// `arms` are those of the manifold's points.
  static FrictionCenter of(const Manifold& manifold, const std::array<Vec3, 4>& arms) {
    double total = 0;
    float nearest = std::numeric_limits<float>::max();
    for (const ContactPoint& point : manifold.points()) {
      total += point.force;
      if (!point.deferred) nearest = std::min(nearest, point.separation);
    }
    // A new contact has no loads to go by, so its nearest points count most.
    constexpr double near = 1e-3;
    std::array<double, 4> weights{};
    double sum = 0;
    FrictionCenter center;
    for (int i = 0; i < manifold.count; ++i) {
      const ContactPoint& point = manifold.storage[i];
      if (point.deferred) continue;
      weights[i] = total > 0 ? point.force : 1 / square(near + point.separation - nearest);
      center.arm += arms[i] * weights[i];
      sum += weights[i];
    }
    center.arm *= 1 / sum;
    for (int i = 0; i < manifold.count && manifold.count > 1; ++i) {
      if (weights[i] > 0) center.spread += distance(arms[i], center.arm) * weights[i];
    }
    center.spread /= sum;
    return center;
  }
};

}  // namespace impactlab::robust::detail
