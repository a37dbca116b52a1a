#pragma once

#include "impactlab/robust/core/state.hpp"

class btDispatcher;

namespace impactlab::robust::detail {

/// Brings the list of pairs up to date with where the objects are and will be during the step.
void update_pairs(State& state, btDispatcher* dispatcher);

}  // namespace impactlab::robust::detail
