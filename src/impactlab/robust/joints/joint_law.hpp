#pragma once

#include "impactlab/robust/joints/joint.hpp"

namespace impactlab::robust::detail {

/// Adds a joint's constraints at the sides' poses: a lock for what it holds fast, and bounded rows
/// for its motor and for the limits that are within reach.
void add_joint_constraints(const Joint& joint, JointMemory& memory, ConstraintSystem& system,
                           const Side& a, const Side& b, const RowTiming& timing);

}  // namespace impactlab::robust::detail
