#include "impactlab/ui/frame_clock.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace impactlab::ui {
namespace {

/// Frames each second where nothing else, such as the display's refresh, holds them back.
constexpr double highest_frame_rate = 360;
constexpr double least_physics_time = 0.025;  // s
constexpr double most_physics_time = 0.06;    // s
constexpr double slow_draw_time = 0.04;       // s
constexpr double patience = 2;                // s of slow frames

std::chrono::steady_clock::duration span(double seconds) {
  return std::chrono::duration_cast<std::chrono::steady_clock::duration>(
      std::chrono::duration<double>(seconds));
}

}  // namespace

double FrameClock::tick(const scene::Stepping& stepping) {
  const double length = stepping.frame_rate ? pacer_.next(*stepping.frame_rate, stepping.jitter)
                                            : 1 / highest_frame_rate;
  std::this_thread::sleep_until(last_ + span(length));
  const Clock::time_point now = Clock::now();
  return std::chrono::duration<double>(now - std::exchange(last_, now)).count();
}

double FrameClock::seconds_since_tick() const {
  return std::chrono::duration<double>(Clock::now() - last_).count();
}

session::Deadline FrameClock::deadline(double draw_time) const {
  return Clock::now() + span(std::clamp(draw_time, least_physics_time, most_physics_time));
}

render::Quality QualityGovernor::observe(double draw_time) {
  // One long frame, such as that of a window being uncovered, counts for little.
  slow_for_ = draw_time > slow_draw_time ? slow_for_ + std::min(draw_time, patience / 8) : 0;
  fast_for_ = draw_time < slow_draw_time / 2 ? fast_for_ + std::max(draw_time, 1.0 / 60) : 0;
  const auto change = [&](int steps) {
    quality_ = static_cast<render::Quality>(static_cast<int>(quality_) + steps);
    slow_for_ = fast_for_ = 0;
  };
  if (slow_for_ > patience && quality_ != render::Quality::low) {
    // A try that fails at once makes the next one wait longer.
    trial_wait_ = since_trial_ < 3 * patience ? 4 * trial_wait_ : patience;
    change(-1);
  } else if (fast_for_ > std::max(trial_wait_, patience) && quality_ != best_) {
    trial_wait_ = std::max(trial_wait_, patience);
    since_trial_ = 0;
    change(1);
  }
  since_trial_ += draw_time;
  return quality_;
}

}  // namespace impactlab::ui
