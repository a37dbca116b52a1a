#pragma once

#include "impactlab/robust/continuous/track.hpp"
#include "impactlab/robust/solver/solver.hpp"

namespace impactlab::robust::detail {

/// Follows the paths of fast and bouncing bodies through the step, and resolves their collisions in
/// the order in which they happen. An island whose slice ends early, or whose jointed bodies are
/// struck, is solved onwards from there. All other bodies keep the solver's results.
///
/// `tracks` is scratch space, kept between steps so that still bodies cost nothing.
void resolve_impacts(State& state, Solver& solver, std::span<const Island> islands,
                     std::vector<Track>& tracks);

}  // namespace impactlab::robust::detail
