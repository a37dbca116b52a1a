#pragma once

#include "impactlab/robust/core/state.hpp"

namespace impactlab::robust::detail {

/// Updates the manifolds of every pair in which something moves, wakes what is touched, and decides
/// which points are the solver's and which are about to bounce.
void update_contacts(State& state);

}  // namespace impactlab::robust::detail
