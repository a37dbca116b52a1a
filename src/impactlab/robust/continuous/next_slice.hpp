#pragma once

#include "impactlab/robust/continuous/track.hpp"
#include "impactlab/robust/solver/solver.hpp"

namespace impactlab::robust::detail {

/// What a slice has taken on.
struct Slice {
  std::vector<int> bodies;
  std::vector<int> pairs;  ///< The fast ones.
};

/// Takes a body, and all that it is now connected to, back to `time` within the step. Finds their
/// contacts there, and solves them onwards. This follows when a jointed body has been struck, and
/// when its last slice ended before the step.
Slice solve_next_slice(State& state, Solver& solver, std::vector<Track>& tracks, int slot,
                       double time);

}  // namespace impactlab::robust::detail
