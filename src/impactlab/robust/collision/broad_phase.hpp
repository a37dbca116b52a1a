#pragma once

#include "impactlab/robust/core/state.hpp"

namespace impactlab::robust::detail {

/// Brings the pairs up to date with where the active bodies are and will be during the step.
void update_pairs(State& state);

/// Adds the pairs that a body needs from where it is now, within a step, for `duration`.
void add_pairs_midway(State& state, int slot, double duration);

}  // namespace impactlab::robust::detail
