#include "impactlab/audio/mastering.hpp"

#include <glm/common.hpp>

#include <utility>

namespace impactlab::audio {
namespace {

constexpr float reverb_time = 0.6F;  // s, to fall by 60 dB
constexpr float reverb_level = 0.11F;
constexpr float reverb_brightness = 0.3F;
/// Smaller numbers become 0, before they get subnormal and slow.
constexpr float negligible = 1e-9F;

float flushed(float value) {
  return std::abs(value) < negligible ? 0 : value;
}

}  // namespace

Reverb::Reverb() {
  // Primes, so that the echoes never line up.
  constexpr std::array<std::size_t, 4> lengths{887, 1279, 1723, 2311};
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    lines_[i].samples.resize(lengths[i]);
    lines_[i].gain = std::pow(1e-3F, static_cast<float>(lengths[i]) * sample_time / reverb_time);
  }
}

Sample Reverb::operator()(const Sample& dry) {
  float sum = 0;
  for (Line& line : lines_) {
    line.dulled = flushed(line.dulled +
                          reverb_brightness * (line.gain * line.samples[line.at] - line.dulled));
    sum += line.dulled;
  }
  // A Householder reflection mixes them without changing their energy.
  for (Line& line : lines_) {
    line.samples[line.at] = (dry.x + dry.y) / 2 + line.dulled - sum / 2;
    line.at = (line.at + 1) % line.samples.size();
  }
  return dry + reverb_level *
                   Sample(lines_[0].dulled - lines_[3].dulled, lines_[1].dulled - lines_[2].dulled);
}

// Chamberlin's state-variable filter, as a Butterworth high-pass.
Sample RumbleFilter::operator()(const Sample& input) {
  constexpr float step = two_pi * cutoff * sample_time;
  low_ += step * band_;
  const Sample high = input - low_ - std::numbers::sqrt2_v<float> * band_;
  band_ += step * high;
  if (std::abs(low_.x) + std::abs(low_.y) + std::abs(band_.x) + std::abs(band_.y) < negligible)
    low_ = band_ = Sample(0);
  return high;
}

// The gain is the mean of the last N held gains, each of which is at most what any of the N samples
// before it needs. So it is at most what the sample N - 1 back needs.
Sample Limiter::operator()(const Sample& input) {
  const float peak = std::max(std::abs(input.x), std::abs(input.y));
  delayed_[at_] = input;
  needed_[at_] = peak > ceiling ? ceiling / peak : 1;
  since_peak_ = peak > ceiling ? 0 : since_peak_ + 1;
  cut_ = flushed(cut_ * release_);
  if (since_peak_ < look_ahead) cut_ = std::max(cut_, 1 - std::ranges::min(needed_));
  held_sum_ -= std::exchange(held_[at_], 1 - cut_);
  held_sum_ += held_[at_];
  at_ = (at_ + 1) % look_ahead;
  // The clamp takes off only rounding errors.
  return glm::clamp(delayed_[at_] * static_cast<float>(held_sum_ / look_ahead), -ceiling, ceiling);
}

}  // namespace impactlab::audio
