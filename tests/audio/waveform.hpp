#pragma once

#include <complex>
#include <span>
#include <vector>

#include "impactlab/audio/signal.hpp"

namespace impactlab::test {

/// Measures a stretch of sound. Times are in seconds.
struct Waveform {
  std::vector<audio::Sample> samples;

  double duration() const { return static_cast<double>(samples.size()) / audio::sample_rate; }

  Waveform part(double from, double to) const {
    const auto at = [&](double time) {
      return samples.begin() + std::llround(std::min(time, duration()) * audio::sample_rate);
    };
    return {{at(from), at(to)}};
  }

  float peak() const {
    float most = 0;
    for (const audio::Sample& sample : samples)
      most = std::max({most, std::abs(sample.x), std::abs(sample.y)});
    return most;
  }

  /// The root mean square of each channel.
  glm::dvec2 levels() const {
    glm::dvec2 sum(0);
    for (const audio::Sample& sample : samples) sum += sample * sample;
    sum /= static_cast<double>(samples.size());
    return {std::sqrt(sum.x), std::sqrt(sum.y)};
  }
  double level() const { return std::hypot(levels().x, levels().y); }

  /// When it first reaches a twentieth of its peak.
  double onset() const {
    const float threshold = peak() / 20;
    const auto first = std::ranges::find_if(samples, [&](const audio::Sample& sample) {
      return std::max(std::abs(sample.x), std::abs(sample.y)) > threshold;
    });
    return static_cast<double>(first - samples.begin()) / audio::sample_rate;
  }

  /// The power in each bin of a Fourier transform of the first 16,384 samples from the onset.
  std::vector<double> spectrum() const {
    const Waveform heard = part(onset(), duration());
    std::vector<std::complex<double>> values(window);
    for (std::size_t i = 0; i < std::min(window, heard.samples.size()); ++i)
      values[i] = heard.samples[i].x + heard.samples[i].y;
    transform(values);
    std::vector<double> power(window / 2);
    for (std::size_t i = 0; i < power.size(); ++i) power[i] = std::norm(values[i]);
    return power;
  }

  /// The mean frequency, by power, in Hz.
  double centroid() const {
    double sum = 0;
    double total = 0;
    double frequency = 0;
    for (const double power : spectrum()) {
      sum += power * frequency;
      total += power;
      frequency += bin;
    }
    return sum / total;
  }

  /// The strongest frequency of a band, in Hz.
  double strongest(double low, double high) const {
    const std::vector<double> power = spectrum();
    const auto best = std::max_element(power.begin() + std::lround(low / bin),
                                       power.begin() + std::lround(high / bin));
    return static_cast<double>(best - power.begin()) * bin;
  }

 private:
  static constexpr std::size_t window = 16'384;
  static constexpr double bin = double{audio::sample_rate} / window;

  static void transform(std::vector<std::complex<double>>& values) {
    const std::size_t half = values.size() / 2;
    if (half == 0) return;
    std::vector<std::complex<double>> even(half);
    std::vector<std::complex<double>> odd(half);
    for (std::size_t i = 0; i < half; ++i) {
      even[i] = values[2 * i];
      odd[i] = values[2 * i + 1];
    }
    transform(even);
    transform(odd);
    for (std::size_t i = 0; i < half; ++i) {
      const auto turned = odd[i] * std::polar(1.0, -std::numbers::pi * static_cast<double>(i) /
                                                       static_cast<double>(half));
      values[i] = even[i] + turned;
      values[i + half] = even[i] - turned;
    }
  }
};

}  // namespace impactlab::test
