#pragma once

#include <limits>
#include <vector>

#include "impactlab/analysis/expectations.hpp"
#include "impactlab/session/timeline.hpp"
#include "impactlab/sim/simulation.hpp"

namespace impactlab::session {

/// Commands in order of time.
using Script = std::vector<sim::TimedCommand>;

/// A simulation and its place in a script.
class Player {
 public:
  Player(const scene::Scene& scene, int threads, Script& script);

  bool has_reached(double time) const { return simulation.time() >= time - same_moment; }
  bool has_passed(double time) const { return simulation.time() > time + same_moment; }

  void step(Script& script);
  /// Returns whether any command was due.
  bool apply_due(Script& script);
  const FramePointer& frame();

  sim::Simulation simulation;
  std::vector<analysis::Expectation> expectations;
  std::size_t cursor = 0;  ///< The first command that is not applied yet.
  double earlier_time = -std::numeric_limits<double>::infinity();  ///< Before the last step.

 private:
  void observe();

  FramePointer frame_;
};

}  // namespace impactlab::session
