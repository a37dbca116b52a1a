#pragma once

#include "robust/rig.hpp"

namespace impactlab::test {

/// Watches a rig with nothing driving it, from when it is made.
class Audit {
 public:
  explicit Audit(Rig& rig);

  /// Runs the rig, and looks after each step.
  void run(btScalar seconds, const std::function<void()>& after_each_step = {});

  /// The most that the energy has exceeded its start, as a share of what there was to spend: the
  /// kinetic energy at the start, and the fall to the lowest pose so far.
  double energy_gain() const;
  /// The farthest apart that the two anchors of any joint have been.
  double widest_joint() const { return widest_joint_; }
  bool is_finite() const { return is_finite_; }

 private:
  double potential_energy() const;

  Rig& rig_;
  double start_;
  double highest_;
  double lowest_potential_;
  double widest_joint_ = 0;
  bool is_finite_ = true;
};

/// The poses and velocities of some bodies, for comparing to the bit.
std::vector<btScalar> state_of(std::span<robust::Body* const> bodies);

}  // namespace impactlab::test
