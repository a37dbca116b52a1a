#include "impactlab/ui/series.hpp"

#include <algorithm>
#include <limits>

namespace impactlab::ui {
namespace {

constexpr std::size_t most_points = 200'000;
constexpr double pace_span = 10;  // s
constexpr double rate_span = 1;   // s

/// Drops every second point of the older half.
void thin(std::vector<glm::dvec2>& points) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i % 2 == 0 || i >= points.size() / 2) points[kept++] = points[i];
  }
  points.resize(kept);
}

}  // namespace

std::span<const glm::dvec2> Series::of(const session::Track& track, const std::string& path) {
  Reading& reading = readings_[{&track, path}];
  const std::span<const session::FramePointer> frames = track.timeline().frames();
  if (reading.last_step == frames.back()->step) return reading.points;

  const frame::Measure measure(path);
  auto next = std::ranges::partition_point(
      frames, [&](const session::FramePointer& frame) { return frame->step <= reading.last_step; });
  for (; next != frames.end(); ++next) {
    reading.skips |= (*next)->step > reading.last_step + 1;
    reading.last_step = (*next)->step;
    reading.points.emplace_back(
        (*next)->time, measure.read(**next).value_or(std::numeric_limits<double>::quiet_NaN()));
  }
  reading.last_step = frames.back()->step;
  if (reading.points.size() > most_points) thin(reading.points);
  return reading.points;
}

std::vector<std::string> Series::sampled(const session::Track& track) const {
  std::vector<std::string> paths;
  for (const auto& [key, reading] : readings_) {
    if (key.first == &track && reading.skips) paths.push_back(key.second);
  }
  return paths;
}

void Series::replace(const session::Track& track, const std::string& path,
                     std::vector<glm::dvec2> points, std::int64_t last_step) {
  readings_[{&track, path}] = {std::move(points), last_step};
}

void Pace::observe(const session::Session& session) {
  const glm::dvec2 now{session.clocks().wall, session.time()};
  if (!simulated_.empty() && now.x == simulated_.back().x) return;
  if (!simulated_.empty() && (now.x < simulated_.back().x || now.y < simulated_.back().y)) {
    *this = {};
  }
  const double speed = session.scene().stepping.speed;
  owed_.push_back(owed_.empty() ? 0 : owed_.back() + (now.x - simulated_.back().x) * speed);
  simulated_.push_back(now);

  const auto stale = std::ranges::count_if(
      simulated_, [&](glm::dvec2 point) { return point.x < now.x - pace_span; });
  simulated_.erase(simulated_.begin(), simulated_.begin() + stale);
  owed_.erase(owed_.begin(), owed_.begin() + stale);
}

std::vector<glm::dvec2> Pace::ideal() const {
  std::vector<glm::dvec2> points = simulated_;
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i].y = simulated_.front().y + owed_[i] - owed_.front();
  }
  return points;
}

double Pace::rate() const {
  if (simulated_.size() < 2) return 0;
  const auto start = std::partition_point(
      simulated_.begin(), simulated_.end() - 2,
      [&](glm::dvec2 point) { return point.x < simulated_.back().x - rate_span; });
  const glm::dvec2 change = simulated_.back() - *start;
  return change.y / change.x;
}

}  // namespace impactlab::ui
