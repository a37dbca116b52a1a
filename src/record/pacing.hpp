#pragma once

#include <cstdint>
#include <vector>

#include "impactlab/scene/direction.hpp"

namespace impactlab::record {

/// Which moment of simulated time each frame of a video shows.
class Pacing {
 public:
  /// `speed` holds wherever no ramp does. Each ramp's `at` must count from the start.
  Pacing(double from, double to, double fps, double speed, std::vector<scene::Ramp> ramps = {});

  /// The video's length times its frame rate, rounded; at least 1.
  std::int64_t frames() const;
  double time_of(std::int64_t frame) const;
  double speed_at(double time) const;

 private:
  struct Mark {
    double simulated;
    double video;
  };

  double fps_;
  double speed_;
  std::vector<scene::Ramp> ramps_;
  std::vector<Mark> marks_;  ///< Close enough that the speed between two is as good as constant.
};

}  // namespace impactlab::record
