#pragma once

#include "impactlab/robust/solver/constraint_system.hpp"
#include "impactlab/robust/solver/contact_law.hpp"

namespace impactlab::robust::detail {

/// A manifold in a constraint system: a row for each point that is not deferred, then its friction.
struct ContactRows {
  Manifold* manifold = nullptr;
  Vec3 normal{0};  ///< In world axes.
  Vec3 arm_a{0};   ///< From each body's centre to the centre of friction.
  Vec3 arm_b{0};
  double gap = 0;
  int first = 0;  ///< Its constraints.
  int count = 0;

  /// The manifold must have a point that is not deferred. With `welded`, nothing is bounded.
  static ContactRows add(Manifold& manifold, const Material& material, double slop,
                         ConstraintSystem& system, const Side& a, const Side& b, bool welded);

  const Constraint& points(const ConstraintSystem& system) const {
    return system.constraints[first];
  }
  std::span<Row> friction_rows(ConstraintSystem& system) const;

  /// Calls `visit(point, row)`.
  template <class Visit>
  void each_point(ConstraintSystem& system, const Visit& visit) const {
    int index = points(system).first;
    for (ContactPoint& point : manifold->points()) {
      if (!point.deferred) visit(point, system.rows[index++]);
    }
  }

  /// Starts the rows from the manifold's forces, and the reverse, over `duration`.
  void recall_forces(ConstraintSystem& system, double duration) const;
  void store_forces(ConstraintSystem& system, double duration) const;
  /// Moves the centre of friction on A by `shift`, from where it was at first.
  void follow(ConstraintSystem& system, const Vec3& shift) const;
};

}  // namespace impactlab::robust::detail
