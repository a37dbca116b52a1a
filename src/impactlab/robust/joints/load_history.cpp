#include "impactlab/robust/joints/load_history.hpp"

#include <ranges>

namespace impactlab::robust::detail {
namespace {

constexpr std::size_t bins = 10;

}  // namespace

void LoadHistory::Sample::add(const Sample& other, double share) {
  duration += other.duration * share;
  impulse += other.impulse * share;
  linear += other.linear * share;
  angular += other.angular * share;
  strain += other.strain * share;
}

void LoadHistory::add(const Sample& sample) {
  if (samples.empty() || samples.back().duration >= averaging_time / bins) {
    // All that are needed to fill the window are kept.
    double kept = 0;
    auto first = samples.end();
    while (first != samples.begin() && kept < averaging_time) kept += (--first)->duration;
    samples.erase(samples.begin(), first);
    samples.emplace_back();
  }
  samples.back().add(sample, 1);
}

void LoadHistory::rewind(double duration) {
  while (duration > 0 && !samples.empty()) {
    const Sample last = samples.back();
    samples.pop_back();
    if (last.duration > duration) samples.emplace_back().add(last, 1 - duration / last.duration);
    duration -= last.duration;
  }
}

LoadHistory::Sample LoadHistory::total(double duration) const {
  Sample sum;
  for (const Sample& sample : std::views::reverse(samples)) {
    const double left = duration - sum.duration;
    if (left <= 0) break;
    sum.add(sample, sample.duration > left ? left / sample.duration : 1);
  }
  return sum;
}

}  // namespace impactlab::robust::detail
