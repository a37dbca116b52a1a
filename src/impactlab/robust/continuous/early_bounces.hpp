#pragma once

#include "impactlab/robust/core/islands.hpp"

namespace impactlab::robust::detail {

/// Makes the bounces that are over their island's budget happen now, at the start of the step,
/// rather than at their own times. Without the cure `exact_bounce`, that is all of them.
void bounce_early(State& state, std::span<const Island> islands);

}  // namespace impactlab::robust::detail
