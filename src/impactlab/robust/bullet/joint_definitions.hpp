#pragma once

#include "impactlab/robust/bullet/constraint_rows.hpp"

class btTypedConstraint;

namespace impactlab::robust::detail {

/// What a constraint holds, as one of the engine's own types of joint or else as a foreign one.
/// `has_a` and `has_b` say which of its bodies are in the world.
JointDefinition define_joint(btTypedConstraint& constraint, bool has_a, bool has_b, double unit);

Softness softness_of(const btTypedConstraint& constraint);

}  // namespace impactlab::robust::detail
