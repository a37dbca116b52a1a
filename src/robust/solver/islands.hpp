#pragma once

#include <span>
#include <vector>

#include "impactlab/robust/core/disjoint_sets.hpp"
#include "impactlab/robust/core/state.hpp"
#include "impactlab/robust/solver/substeps.hpp"

namespace impactlab::robust::detail {

/// Moving bodies that touch, directly or through others. An island is named by one of its slots.
struct Islands {
  Islands(const State& state, std::span<const Contact> contacts)
      : of(state.objects.size()), sizes(of.size()) {
    DisjointSets sets(of.size());
    for (const Contact& contact : contacts) {
      if (contact.both_move) sets.join(contact.a, contact.b);
    }
    for (int slot = 0; slot < std::ssize(of); ++slot) ++sizes[of[slot] = sets.find(slot)];
  }

  int size_around(int slot) const { return sizes[of[slot]]; }

  std::vector<int> of;     ///< By slot.
  std::vector<int> sizes;  ///< By island.
};

}  // namespace impactlab::robust::detail
