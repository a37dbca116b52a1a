#pragma once

#include "impactlab/robust/continuous/track.hpp"
#include "impactlab/robust/core/islands.hpp"
#include "impactlab/robust/solver/solver.hpp"

namespace impactlab::robust::detail {

/// The stages of a step, in their order. Nothing from here on knows Bullet.
class Engine {
 public:
  explicit Engine(State& state) : state_(state) {}

  void find_pairs();
  void find_contacts();
  /// Forms the islands, and gives every awake body a path.
  void solve();
  void resolve_impacts();
  /// Finds the islands that have come to rest. `slow_time` is for `find_sleepy`.
  void judge_rest(double slow_time);
  /// Puts those to sleep.
  void let_sleep();
  /// Also after `find_contacts` alone.
  void finish_step();

 private:
  State& state_;
  Islands islands_;
  Solver solver_;
  std::vector<Track> tracks_;
  std::vector<int> sleepy_;  ///< Islands.
};

}  // namespace impactlab::robust::detail
