#pragma once

#include <span>
#include <vector>

#include "impactlab/robust/core/state.hpp"
#include "impactlab/robust/solver/islands.hpp"

namespace impactlab::robust::detail {

/// Bodies that stand on each other, face on face. Iteration acts like a spring at each contact, so
/// it lets a stack sway, and a slender one buckle under its own weight.
struct Stacks {
  int most_levels = 0;      ///< Of the stacks that are left to iteration.
  std::vector<int> towers;  ///< The slots of slender stacks, which are cheap to solve exactly.
};

Stacks find_stacks(const State& state, std::span<const Contact> contacts, const Islands& islands);

}  // namespace impactlab::robust::detail
