#pragma once

#include <span>
#include <vector>

#include "impactlab/robust/continuous/track.hpp"
#include "impactlab/robust/core/state.hpp"

namespace impactlab::robust::detail {

using Slots = std::pair<int, int>;

/// The islands of the continuous stage: dynamic bodies whose paths may cross, directly or through
/// others. Each has its own budget for collisions among its bodies. What that leaves out falls to
/// the next step's contacts. Collisions with static and kinematic bodies have no budget.
class Crowds {
 public:
  /// `candidates` are the pairs whose paths may cross. Drops those that a crowd cannot afford.
  Crowds(State& state, std::vector<Track>& tracks, std::vector<Slots>& candidates);

  bool has_budget(int slot) const;
  /// Charges the crowds of two bodies that have met. One without a crowd joins the other's.
  void charge(int a, int b, int work);

 private:
  struct Crowd {
    int fast_bodies = 0;
    int budget = 0;
  };

  void thin_out(std::vector<Slots>& candidates);

  State& state_;
  std::vector<Track>& tracks_;
  std::vector<Crowd> crowds_;
};

}  // namespace impactlab::robust::detail
