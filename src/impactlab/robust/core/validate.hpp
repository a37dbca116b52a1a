#pragma once

#include "impactlab/robust/core/islands.hpp"

// Walks of the whole world, for the assertions of the debug and sanitizer builds.

namespace impactlab::robust::detail {

/// Each body is in the lists that its flags say, and no stage has left its mark behind.
bool are_bodies_valid(const State& state);

/// The trees are sound and hold every active body, and each pair and its bodies point to each
/// other.
bool are_pairs_valid(const State& state);

/// No body is in two islands, and no contact or joint leads from one to another.
bool are_islands_valid(const State& state, std::span<const Island> islands);

}  // namespace impactlab::robust::detail
