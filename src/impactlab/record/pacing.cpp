#include "impactlab/record/pacing.hpp"

#include <glm/common.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace impactlab::record {
namespace {

constexpr int marks_per_ease = 256;

template <class Key>
std::vector<Key> counted_from_start(std::span<const Key> keys,
                                    std::span<const frame::Event> events) {
  std::vector<Key> timed;
  for (Key key : keys) {
    const std::optional<double> cue = time_of(std::exchange(key.from, scene::Cue::start), events);
    if (cue) timed.emplace_back(std::move(key)).at += *cue;
  }
  return timed;
}

}  // namespace

Pacing::Pacing(double from, double to, double fps, double speed, std::vector<scene::Ramp> ramps)
    : fps_(fps), speed_(speed), ramps_(std::move(ramps)) {
  std::vector<double> times{from, to};
  for (const scene::Ramp& ramp : ramps_) {
    for (int i = 0; i <= marks_per_ease; ++i) {
      const double out = ramp.ease * i / marks_per_ease;
      for (const double time : {ramp.at - out, ramp.at + ramp.duration + out}) {
        if (time > from && time < to) times.push_back(time);
      }
    }
  }
  std::ranges::sort(times);
  marks_.push_back({from, 0});
  for (const double time : times) {
    const Mark last = marks_.back();
    if (time <= last.simulated) continue;
    marks_.push_back(
        {time, last.video + (time - last.simulated) / speed_at((time + last.simulated) / 2)});
  }
}

std::int64_t Pacing::frames() const {
  return std::max<std::int64_t>(1, std::llround(marks_.back().video * fps_));
}

double Pacing::time_at(double video) const {
  const auto next = std::ranges::upper_bound(marks_, video, {}, &Mark::video);
  if (next == marks_.end()) return marks_.back().simulated;
  const Mark& last = *std::prev(next);
  return glm::mix(last.simulated, next->simulated,
                  (video - last.video) / (next->video - last.video));
}

// Speeds blend as logarithms, since the eye judges their ratios. A later ramp overrides an earlier.
double speed_at(double time, double speed, std::span<const scene::Ramp> ramps) {
  for (const scene::Ramp& ramp : ramps) {
    const double outside = std::max(ramp.at - time, time - ramp.at - ramp.duration);
    if (outside <= 0) {
      speed = ramp.speed;
    } else if (outside < ramp.ease) {
      speed *= std::pow(ramp.speed / speed, glm::smoothstep(0.0, 1.0, 1 - outside / ramp.ease));
    }
  }
  return speed;
}

std::optional<double> time_of(scene::Cue cue, std::span<const frame::Event> events) {
  if (cue == scene::Cue::start) return 0;
  const auto event = std::ranges::find(events, scene::name(cue),
                                       [](const frame::Event& e) { return frame::name(e.type); });
  return event != events.end() ? std::optional(event->time) : std::nullopt;
}

std::vector<scene::Ramp> cued(std::span<const scene::Ramp> ramps,
                              std::span<const frame::Event> events) {
  return counted_from_start(ramps, events);
}

std::vector<scene::Shot> cued(std::span<const scene::Shot> shots,
                              std::span<const frame::Event> events) {
  return counted_from_start(shots, events);
}

}  // namespace impactlab::record
