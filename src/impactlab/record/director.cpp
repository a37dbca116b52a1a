#include "impactlab/record/director.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "impactlab/record/framing.hpp"

namespace impactlab::record {
namespace {

enum Channel : std::uint8_t { x, y, z, log_distance, azimuth, elevation, fov };

constexpr double steadiness = 0.15;   // s that the camera takes to catch up with its subject
constexpr double slack_share = 0.15;  // of the distance that the subject may stray from the middle

/// The slope between two secants that keeps a cubic from overshooting (Fritsch and Butland).
double monotone_slope(double before, double after) {
  return before * after > 0 ? 2 * before * after / (before + after) : 0;
}

double hermite(double from, double to, double from_slope, double to_slope, double t) {
  const double rise = to - from;
  return from + t * (from_slope + t * (3 * rise - 2 * from_slope - to_slope +
                                       t * (from_slope + to_slope - 2 * rise)));
}

}  // namespace

Director::Values Director::values_of(const render::Camera& camera) {
  const glm::dvec3 back = -camera.forward();
  return {camera.target.x,
          camera.target.y,
          camera.target.z,
          std::log(camera.distance()),
          std::atan2(back.x, back.z),
          std::asin(std::clamp(back.y, -1.0, 1.0)),
          camera.fov};
}

Director::Director(const scene::Direction& direction, const render::Camera& opening) {
  std::vector<scene::Shot> shots = direction.shots;
  std::ranges::stable_sort(shots, {}, &scene::Shot::at);
  keys_.push_back({.values = values_of(opening), .follow = direction.camera.follow});
  render::Camera camera = opening;
  for (const scene::Shot& shot : shots) {
    if (shot.position) camera.eye = *shot.position;
    if (shot.target) camera.target = *shot.target;
    if (shot.fov) camera.fov = static_cast<float>(*shot.fov);
    Key key{shot.at, values_of(camera), shot.follow, glm::radians(shot.orbit), shot.cut};

    // It comes the short way round from wherever an orbit has taken the shot before.
    const Key& last = keys_.back();
    const double reached = last.values[azimuth] + last.orbit * (key.time - last.time);
    const double turn = std::remainder(key.values[azimuth] - reached, 2 * std::numbers::pi);
    key.values[azimuth] = reached + (shot.position ? turn : 0);
    if (key.time <= last.time) keys_.pop_back();
    keys_.push_back(std::move(key));
  }
  for (const Key& key : keys_) {
    if (key.follow.empty()) continue;
    const double slack = slack_share * std::exp(key.values[log_distance]);
    double& least = slack_.try_emplace(key.follow, slack).first->second;
    least = std::min(least, slack);
  }
}

void Director::see(const frame::Frame& frame) {
  for (const auto& [name, slack] : slack_) {
    const std::optional<glm::vec3> found = locate(frame, name);
    if (!subjects_.contains(name)) {
      if (found) subjects_[name] = {{frame.time, frame.time}, {*found, *found}, {}, *found};
      continue;
    }
    Subject& subject = subjects_[name];
    const double step = frame.time - subject.times[1];
    if (step <= 0) continue;
    const glm::dvec3 actual = found ? glm::dvec3(*found) : subject.actual;
    subject.lag = (subject.lag + subject.actual - actual) * std::exp(-step / steadiness);
    subject.actual = actual;
    // The lag is squashed smoothly, so that even a bullet stays in the picture.
    const glm::dvec3 lag = subject.lag / std::hypot(1.0, glm::length(subject.lag) / slack);
    subject.times = {subject.times[1], frame.time};
    subject.places = {subject.places[1], actual + lag};
  }
}

Director::Values Director::values_at(std::size_t index, const frame::Frame& frame,
                                     double time) const {
  const Key& key = keys_[index];
  Values values = key.values;
  values[azimuth] += key.orbit * (time - key.time);
  std::optional<glm::dvec3> target;
  if (const auto seen = subjects_.find(key.follow); seen != subjects_.end()) {
    const auto& [times, places, lag, actual] = seen->second;
    const double span = times[1] - times[0];
    target =
        glm::mix(places[0], places[1], span > 0 ? std::min(1.0, (time - times[0]) / span) : 1.0);
  } else {
    target = locate(frame, key.follow);
  }
  for (int axis = 0; target && axis < 3; ++axis) values.at(axis) = (*target)[axis];
  return values;
}

render::Camera Director::camera(const frame::Frame& frame, double time) const {
  const auto next = std::ranges::upper_bound(keys_, frame.time, {}, &Key::time);
  const std::size_t index = std::max<std::size_t>(next - keys_.begin(), 1) - 1;
  const auto joined_to_next = [&](std::size_t key) {
    return key + 1 < keys_.size() && !keys_[key + 1].cut;
  };
  const auto gap_after = [&](std::size_t key) { return keys_[key + 1].time - keys_[key].time; };

  Values values = values_at(index, frame, time);
  if (joined_to_next(index)) {
    const bool arriving = index > 0 && joined_to_next(index - 1);
    const bool going_on = joined_to_next(index + 1);
    const Values to = values_at(index + 1, frame, time);
    const Values before = arriving ? values_at(index - 1, frame, time) : values;
    const Values after = going_on ? values_at(index + 2, frame, time) : to;
    const double gap = gap_after(index);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double rise = to[i] - values[i];
      const double in = arriving ? (values[i] - before[i]) * gap / gap_after(index - 1) : 0;
      const double out = going_on ? (after[i] - to[i]) * gap / gap_after(index + 1) : 0;
      values[i] = hermite(values[i], to[i], monotone_slope(in, rise), monotone_slope(rise, out),
                          (time - keys_[index].time) / gap);
    }
  }
  const glm::dvec3 target{values[x], values[y], values[z]};
  const double level = std::cos(values[elevation]);
  const glm::dvec3 back{level * std::sin(values[azimuth]), std::sin(values[elevation]),
                        level * std::cos(values[azimuth])};
  return {target + back * std::exp(values[log_distance]), target, static_cast<float>(values[fov])};
}

}  // namespace impactlab::record
