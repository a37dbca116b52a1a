#pragma once

#include <cstdint>
#include <random>

namespace impactlab::stepping {

/// The frame times of an imagined display, for a frame-rate limiter or a run with no window.
class FramePacer {
 public:
  explicit FramePacer(std::uint64_t seed = 1) : random_(seed) {}

  /// The next frame's length in seconds: 1 / `rate`, varied evenly by up to ± `jitter` of itself.
  double next(double rate, double jitter) {
    const double unit = static_cast<double>(random_() >> 11U) * 0x1p-53;
    return (1 + jitter * (2 * unit - 1)) / rate;
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace impactlab::stepping
