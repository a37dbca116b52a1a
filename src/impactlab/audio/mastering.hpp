#pragma once

#include <array>
#include <vector>

#include "impactlab/audio/signal.hpp"

namespace impactlab::audio {

/// The short, dull echo of a yard: four delay lines that feed each other.
class Reverb {
 public:
  Reverb();

  /// The sample with its echo.
  Sample operator()(const Sample& dry);

 private:
  struct Line {
    std::vector<float> samples;
    std::size_t at = 0;
    float gain = 0;
    float dulled = 0;
  };

  std::array<Line, 4> lines_;
};

/// Takes out what is too deep to hear, which would only use up the limiter's room. Slow motion
/// brings much of a blast down there.
class RumbleFilter {
 public:
  static constexpr float cutoff = 30;  // Hz

  Sample operator()(const Sample& input);

 private:
  Sample low_{0};
  Sample band_{0};
};

/// Keeps every sample under `ceiling` by turning the level down just before a peak, so that nothing
/// is cut off. It delays the sound by `look_ahead` samples less one.
class Limiter {
 public:
  /// 4 dB under full scale, which leaves room for a lossy encoder's overshoot.
  static constexpr float ceiling = 0.63F;
  static constexpr std::size_t look_ahead = 64;

  Limiter() {
    held_.fill(1);
    needed_.fill(1);
  }

  Sample operator()(const Sample& input);

 private:
  std::array<Sample, look_ahead> delayed_{};
  std::array<float, look_ahead> needed_{};  ///< The gain that each of those allows.
  std::array<float, look_ahead> held_{};
  double held_sum_ = look_ahead;
  std::size_t at_ = 0;
  float release_ = decay_factor(0.07F);
  float cut_ = 0;  ///< One less the gain.
  std::size_t since_peak_ = look_ahead;
};

}  // namespace impactlab::audio
