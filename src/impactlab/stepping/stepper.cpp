#include "impactlab/stepping/stepper.hpp"

#include <algorithm>
#include <cmath>

namespace impactlab::stepping {
namespace {

/// Keeps a frame of exactly n steps from rounding to n - 1 or n + 1. In steps.
constexpr double rounding_slack = 1e-9;

constexpr double bullet_default_step = 1.0 / 60;

}  // namespace

Plan Stepper::advance(double frame_time) {
  if (!(frame_time > 0)) frame_time = 0;
  const double kept = std::min(frame_time, settings.max_frame_time);
  wall_time_ += frame_time;
  dropped_time_ += frame_time - kept;
  const double elapsed = kept * settings.speed;

  switch (settings.policy) {
    case Policy::accumulator:
      break;
    case Policy::round_up:
      step_length_ = 1 / settings.step_hz;
      return {static_cast<int>(std::ceil(elapsed / step_length_ - rounding_slack)), step_length_};
    case Policy::frame_time:
      step_length_ = elapsed;
      return {elapsed > 0 ? 1 : 0, elapsed};
    case Policy::bullet_default: {
      Plan plan = accumulate(elapsed, bullet_default_step);
      if (plan.steps > 1) skip(plan.steps - 1);
      plan.steps = std::min(plan.steps, 1);
      return plan;
    }
  }
  return accumulate(elapsed, 1 / settings.step_hz);
}

Plan Stepper::accumulate(double elapsed, double step_length) {
  step_length_ = step_length;
  remainder_ += elapsed;
  const double steps = std::floor(remainder_ / step_length + rounding_slack);
  remainder_ -= steps * step_length;
  return {static_cast<int>(steps), step_length, std::clamp(remainder_ / step_length, 0.0, 1.0)};
}

void Stepper::skip(int steps) {
  if (steps > 0) dropped_time_ += steps * step_length_ / settings.speed;
}

void Stepper::reset() {
  remainder_ = wall_time_ = dropped_time_ = 0;
}

}  // namespace impactlab::stepping
