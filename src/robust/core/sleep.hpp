#pragma once

#include "impactlab/robust/core/state.hpp"

namespace impactlab::robust::detail {

/// Does nothing unless the slot holds a sleeping dynamic body. The rest of its island follows at
/// the next `wake_islands`.
void wake(State& state, int slot);

/// Returns whether any body had been woken.
bool wake_islands(State& state);

void put_to_sleep(Object& object);

/// Lets each group of touching or joined bodies sleep once all of them have come to rest.
void update_sleep(State& state);

}  // namespace impactlab::robust::detail
