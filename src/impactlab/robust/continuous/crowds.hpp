#pragma once

#include <span>
#include <vector>

#include "impactlab/robust/continuous/track.hpp"
#include "impactlab/robust/core/state.hpp"

namespace impactlab::robust::detail {

using Slots = std::pair<int, int>;

/// The fast bodies in the way of one. With so many that they make an explosion, its budget would
/// drop nearly all of their pairs, so only two are listed: the fastest, and the first by id, which
/// ties the crowd together. The result does not depend on the order in which they are met.
class Swarm {
 public:
  Swarm(const State& state, const std::vector<Track>& tracks, int slot)
      : state_(state), tracks_(tracks), slot_(slot) {}

  void meet(int other);
  bool is_explosion() const { return count_ >= state_.settings.max_fast_bodies; }
  void add_candidates(std::vector<Slots>& candidates) const;

 private:
  const State& state_;
  const std::vector<Track>& tracks_;
  int slot_;
  int count_ = 0;
  int first_ = -1;
  int fastest_ = -1;
  std::pair<double, std::uint64_t> fastest_rank_{-1, 0};
  std::uint64_t first_id_ = UINT64_MAX;
};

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
    bool is_explosion = false;
  };

  void thin_out(std::vector<Slots>& candidates);

  State& state_;
  std::vector<Track>& tracks_;
  std::vector<Crowd> crowds_;
};

}  // namespace impactlab::robust::detail
