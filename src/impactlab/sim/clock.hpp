#pragma once

#include <cstdint>

namespace impactlab::sim {

/// Counts steps and simulated time. The time is a quotient rather than a running sum, so that 300
/// steps at 60 Hz are exactly 5 s.
class Clock {
 public:
  explicit Clock(double step_hz) : step_hz_(step_hz) {}

  std::int64_t steps() const { return steps_; }
  double time() const {
    const auto count = static_cast<double>(steps_ - base_steps_);
    return base_time_ + (forced_length_ > 0 ? count * forced_length_ : count / step_hz_);
  }
  double step_length() const { return forced_length_ > 0 ? forced_length_ : 1 / step_hz_; }
  double forced_length() const { return forced_length_; }

  /// Whether this is the step boundary nearest to `moment`, or a later one.
  bool has_reached(double moment) const {
    const double offset = moment - base_time_;
    const double due = forced_length_ > 0 ? offset / forced_length_ : offset * step_hz_;
    return static_cast<double>(steps_ - base_steps_) + 0.5 > due;
  }

  void tick() { ++steps_; }

  void set_rate(double step_hz) {
    if (step_hz != step_hz_) rebase();
    step_hz_ = step_hz;
  }

  /// 0 returns to the rate.
  void force_length(double seconds) {
    if (seconds != forced_length_) rebase();
    forced_length_ = seconds;
  }

 private:
  void rebase() {
    base_time_ = time();
    base_steps_ = steps_;
  }

  double step_hz_;
  double forced_length_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t base_steps_ = 0;
  double base_time_ = 0;
};

}  // namespace impactlab::sim
