#pragma once

#include <glm/vec2.hpp>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "impactlab/session/session.hpp"

namespace impactlab::ui {

/// The values of frame::Measure paths against time, read off each frame once.
class Series {
 public:
  /// Valid until the track has new frames. Where the subject is absent, y is not a number.
  std::span<const glm::dvec2> of(const session::Track& track, const std::string& path);
  /// The paths whose values skip some of the track's steps, and new values that skip none.
  std::vector<std::string> sampled(const session::Track& track) const;
  void replace(const session::Track& track, const std::string& path, std::vector<glm::dvec2> points,
               std::int64_t last_step);
  /// Needed whenever tracks are replaced.
  void clear() { readings_.clear(); }

 private:
  struct Reading {
    std::vector<glm::dvec2> points;
    std::int64_t last_step = -1;
    bool skips = false;
  };
  std::map<std::pair<const session::Track*, std::string>, Reading> readings_;
};

/// Simulated time against wall time over the last seconds, and what the speed asked for.
class Pace {
 public:
  void observe(const session::Session& session);

  std::span<const glm::dvec2> simulated() const { return simulated_; }
  /// Starts from the same point as `simulated`.
  std::vector<glm::dvec2> ideal() const;
  /// Simulated seconds for each second of wall time, lately.
  double rate() const;

 private:
  std::vector<glm::dvec2> simulated_;
  std::vector<double> owed_;  ///< The integral of the speed, at each of those points.
};

}  // namespace impactlab::ui
