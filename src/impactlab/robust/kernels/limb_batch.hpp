#pragma once

#include "impactlab/robust/kernels/lanes.hpp"

namespace impactlab::robust::detail {

/// Eight hinges or cones with limits that share no body, under the law of `joint_law.cpp`. Both
/// kinds turn about the X axis of their frames.
struct LimbBatch {
  /// One of three directions in which A may turn against B, at a speed between `low` and `high`.
  struct Axis {
    Lanes3 direction;
    Lanes3 response;  ///< Of their relative spin to a unit torque, while the anchor holds.
    Lanes mass;
    Lanes room_below, room_above;
    Lanes impulse;
  };

  LaneIndices a, b;
  LaneIndices store_a, store_b;  ///< The same, but -1 in an unused lane.

  Lanes3 between;  ///< From A's centre to B's, at the start.
  Lanes3 own_arm_a, own_arm_b, own_x_a, own_x_b, own_y_a, own_y_b;
  Lanes is_hinge;
  Lanes twist_span;
  Lanes swing_y, swing_z;  ///< The inverse squares of the spans.
  Lanes friction;          ///< A torque.

  Lanes3 impulse;  ///< On B, at the anchor.
  Lanes3 torque;   ///< On A, from the axes, as of the last `finish`.
  Lanes3 friction_impulse;
  Lanes3 total_impulse, total_torque;

  // Derived in each kick:
  Lanes3 arm_a, arm_b;
  Lanes3 gap;
  Lanes inverse_mass_a, inverse_mass_b;
  LanesMatrix inverse_inertia_a, inverse_inertia_b;
  LanesMatrix anchor_mass;
  LanesMatrix turning;  ///< The response to any torque while the anchor holds.
  std::array<Lanes3, 3>
      holding;  ///< The impulse that holds it against a unit torque about X, Y, Z.
  std::array<Axis, 3> axes;
};

}  // namespace impactlab::robust::detail
