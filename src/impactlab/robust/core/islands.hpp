#pragma once

#include <span>
#include <vector>

#include "impactlab/robust/core/state.hpp"

namespace impactlab::robust::detail {

/// Awake bodies that are connected by contacts and joints. Its lists are in an order that follows
/// from its own bodies alone, so nothing else in the world can change its results.
struct Island {
  std::span<const int> bodies;  ///< Slots, by id.
  std::span<const int> pairs;   ///< Those that touch or are solved, with any body.
  std::span<Joint* const> joints;
};

/// Has the island solved directly for a while, as iteration could not unwind its forces at once.
void keep_direct(State& state, const Island& island, double duration = 0.25);

/// Splits bodies into islands.
class Islands {
 public:
  /// `slots` must hold every awake body that one of them is connected to. Others are left out.
  void build(State& state, std::span<const int> slots);

  std::span<const Island> all() const { return islands_; }

 private:
  std::vector<Island> islands_;
  std::vector<int> bodies_;
  std::vector<int> pairs_;
  std::vector<Joint*> joints_;
};

}  // namespace impactlab::robust::detail
