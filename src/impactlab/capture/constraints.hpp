#pragma once

#include "impactlab/capture/records.hpp"

class btTypedConstraint;

namespace impactlab::capture::detail {

/// Without its number, and with its frames in the world for the bodies given as `no_id`. It changes
/// nothing, but many of Bullet's getters are not const.
Constraint describe(btTypedConstraint& source, Id a, Id b, float unit, float step_length);

}  // namespace impactlab::capture::detail
