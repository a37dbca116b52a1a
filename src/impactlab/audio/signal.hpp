#pragma once

#include <glm/vec2.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

namespace impactlab::audio {

inline constexpr int sample_rate = 48'000;
inline constexpr float sample_time = 1.0F / sample_rate;
inline constexpr float two_pi = 2 * std::numbers::pi_v<float>;

/// Left and right, from -1 to 1.
using Sample = glm::vec2;
/// One channel, at `sample_rate`.
using Clip = std::vector<float>;

inline std::size_t samples_in(float seconds) {
  return static_cast<std::size_t>(seconds * sample_rate);
}

/// What a level is multiplied by in each sample, to fall to 1/e in `seconds`.
inline float decay_factor(float seconds) {
  return std::exp(-sample_time / seconds);
}

/// White, from -1 to 1.
class Noise {
 public:
  explicit Noise(std::uint64_t seed) : state_(seed) {}

  float operator()() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<float>(state_ >> 40U) * 0x1p-23F - 1;
  }

 private:
  std::uint64_t state_;
};

/// A state-variable filter of two poles, integrated by the trapezoidal rule, so that it can be
/// tuned while it runs.
class Filter {
 public:
  explicit Filter(float frequency = 1000, float quality = 0.7F) { tune(frequency, quality); }

  void tune(float frequency, float quality = 0.7F) {
    slope_ = std::tan(two_pi / 2 * std::clamp(frequency * sample_time, 1e-4F, 0.45F));
    scale_ = 1 / (1 + slope_ * (slope_ + 1 / quality));
  }

  float low_pass(float input) { return step(input).y; }
  float band_pass(float input) { return step(input).x; }

 private:
  glm::vec2 step(float input) {
    const float band = scale_ * (band_ + slope_ * (input - low_));
    const float low = low_ + slope_ * band;
    band_ = 2 * band - band_;
    low_ = 2 * low - low_;
    return {band, low};
  }

  float slope_ = 0;
  float scale_ = 0;
  float band_ = 0;
  float low_ = 0;
};

}  // namespace impactlab::audio
