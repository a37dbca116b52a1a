#pragma once

#include <chrono>
#include <limits>

#include "impactlab/render/quality.hpp"
#include "impactlab/session/track.hpp"
#include "impactlab/stepping/frame_pacer.hpp"

namespace impactlab::ui {

/// The wall time of the render loop.
class FrameClock {
 public:
  /// Waits for the frame-rate limiter, then returns the seconds since the last call.
  double tick(const scene::Stepping& stepping);
  /// Leaves the time since then out of the next frame, as after loading a scene.
  void forgive() { last_ = Clock::now(); }
  double seconds_since_tick() const;

  /// How long this frame may simulate: physics that cannot keep up gets about as much time as
  /// drawing, and the window stays responsive.
  session::Deadline deadline(double draw_time) const;

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point last_ = Clock::now();
  stepping::FramePacer pacer_;
};

/// Starts from the preset that suits the driver, and steps down while drawing stays too slow. A
/// hidden window is slow too, so it steps back up once drawing is fast.
class QualityGovernor {
 public:
  explicit QualityGovernor(render::Quality first) : best_(first), quality_(first) {}

  render::Quality observe(double draw_time);

 private:
  render::Quality best_;
  render::Quality quality_;
  // In seconds.
  double slow_for_ = 0;
  double fast_for_ = 0;
  double trial_wait_ = 0;  ///< How long drawing must be fast before a step up is tried.
  double since_trial_ = std::numeric_limits<double>::infinity();
};

}  // namespace impactlab::ui
