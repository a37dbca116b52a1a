#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "impactlab/frame/frame.hpp"
#include "impactlab/scene/direction.hpp"

namespace impactlab::record {

/// The ramps with their times counted from the start. One whose event has not come is left out.
std::vector<scene::Ramp> cued(std::span<const scene::Ramp> ramps,
                              std::span<const frame::Event> events);

/// `speed` holds wherever none of the cued ramps does.
double speed_at(double time, double speed, std::span<const scene::Ramp> ramps);

/// Which moment of simulated time each frame of a video shows.
class Pacing {
 public:
  /// The ramps must be `cued`.
  Pacing(double from, double to, double fps, double speed, std::vector<scene::Ramp> ramps = {});

  /// The video's length times its frame rate, rounded; at least 1.
  std::int64_t frames() const;
  double time_of(std::int64_t frame) const;
  double speed_at(double time) const { return record::speed_at(time, speed_, ramps_); }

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
