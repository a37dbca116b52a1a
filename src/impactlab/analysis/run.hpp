#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "impactlab/analysis/expectations.hpp"
#include "impactlab/sim/simulation.hpp"

namespace impactlab::analysis {

struct RunOptions {
  /// Feeds the scene's stepping policy with the frames of a display of this rate.
  std::optional<double> frame_rate;
  /// Sees the frame at time 0 and the one after every step.
  std::function<void(const frame::Frame&)> on_frame;
  /// Asked before every step; true ends the run early.
  std::function<bool()> cancelled;
};

/// Takes a new simulation through its scene's steps, and returns the scene's expectations as
/// measured.
std::vector<Expectation> run(sim::Simulation& simulation, const RunOptions& options = {});

}  // namespace impactlab::analysis
