#pragma once

#include "impactlab/robust/core/islands.hpp"

namespace impactlab::robust::detail {

/// Wakes a sleeping dynamic body with the island that it fell asleep in. Does nothing for any other
/// slot.
void wake(State& state, int slot);

/// Takes a body out of that island, which sleeps on.
void leave_sleeping_island(State& state, int slot);

/// Stops a body that is in no island.
void put_to_sleep(State& state, int slot);

void put_to_sleep(State& state, const Island& island);

/// Advances the timers of the islands' bodies, and returns the numbers of the islands whose bodies
/// have all come to rest. Without the cure, a body has to be slow for `slow_time`.
std::vector<int> find_sleepy(State& state, std::span<const Island> islands, double slow_time);

}  // namespace impactlab::robust::detail
