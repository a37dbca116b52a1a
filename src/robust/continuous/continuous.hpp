#pragma once

#include "impactlab/robust/core/state.hpp"

namespace impactlab::robust::detail {

/// Follows the paths of fast and bouncing bodies through the step, and resolves their collisions
/// in the order in which they happen. All other bodies keep the solver's results.
void resolve_impacts(State& state);

}  // namespace impactlab::robust::detail
