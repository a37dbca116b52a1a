#pragma once

#include "impactlab/robust/bullet/adapter.hpp"

namespace impactlab::robust::detail {

/// A world's bodies in the order of their adding, which is how a saved state names them.
struct Ranks {
  explicit Ranks(const Adapter& adapter);

  int of(int slot) const { return slot < 0 ? -1 : by_slot[slot]; }
  int slot(int rank) const { return rank < 0 ? -1 : slots[rank]; }

  std::vector<int> slots;
  std::vector<int> by_slot;
  /// By rank: the shape has changed since the engine read it.
  std::vector<char> has_new_shape;
  /// Of the shapes, the joints' types, and whatever else must agree for a state to fit.
  std::uint64_t fingerprint = 0;
};

std::uint64_t checksum(std::span<const std::byte> bytes);

}  // namespace impactlab::robust::detail
