#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "impactlab/frame/frame.hpp"
#include "impactlab/scene/direction.hpp"

namespace impactlab::record {

/// When a cue comes; nothing if its event has not.
std::optional<double> time_of(scene::Cue cue, std::span<const frame::Event> events);

/// The shots or ramps with their times counted from the start. One whose event has not come is left
/// out.
std::vector<scene::Ramp> cued(std::span<const scene::Ramp> ramps,
                              std::span<const frame::Event> events);
std::vector<scene::Shot> cued(std::span<const scene::Shot> shots,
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
  double time_of(std::int64_t frame) const { return time_at(static_cast<double>(frame) / fps_); }
  /// The moment that shows after so many seconds of video.
  double time_at(double video) const;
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
