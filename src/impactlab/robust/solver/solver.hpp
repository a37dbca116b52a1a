#pragma once

#include <memory>
#include <mutex>

#include "impactlab/robust/solver/island_solver.hpp"

namespace impactlab::robust::detail {

/// Plans each island, and spreads them over the threads.
class Solver {
 public:
  /// Gives every body of the islands a path from the time `from`, at which it is. Each island has
  /// had `slices` already in this step.
  void run(State& state, std::span<const Island> islands, double from, int slices);

  /// How many slices an island of that many bodies may have in a step.
  static int slice_budget(const State& state, std::size_t bodies);

 private:
  std::unique_ptr<IslandSolver> borrow();
  void give_back(std::unique_ptr<IslandSolver> solver);

  std::mutex mutex_;
  std::vector<std::unique_ptr<IslandSolver>> idle_;  ///< Kept for their memory.
};

}  // namespace impactlab::robust::detail
