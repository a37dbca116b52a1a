#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "impactlab/frame/frame.hpp"
#include "impactlab/render/camera.hpp"
#include "impactlab/scene/direction.hpp"

namespace impactlab::record {

/// Moves the camera through a scene's shots.
///
/// Each shot is a camera of its own, which may follow or orbit. Between shots the target, the
/// distance, the two angles and the field of view each run along a monotone cubic: the eye swings
/// round its subject rather than through it, never overshoots, and never changes speed abruptly.
class Director {
 public:
  /// `opening` is the camera at time 0, unless a shot is. The shots must be `cued`.
  Director(const scene::Direction& direction, const render::Camera& opening);

  /// Show it every step, in order, and it follows with a steady hand instead of rigidly.
  void see(const frame::Frame& frame);

  /// The camera at `time`, which is that of `frame` or a little before.
  render::Camera camera(const frame::Frame& frame, double time) const;

 private:
  /// The target's x, y and z, the logarithm of the distance, azimuth, elevation and field of view.
  using Values = std::array<double, 7>;
  struct Key {
    double time = 0;
    Values values{};
    std::string follow;
    double orbit = 0;  ///< rad/s.
    bool cut = false;
  };
  /// A smoothed position at the last two steps.
  struct Subject {
    std::array<double, 2> times{};
    std::array<glm::dvec3, 2> places{};
    glm::dvec3 lag{0};
    glm::dvec3 actual{0};
  };

  static Values values_of(const render::Camera& camera);
  Values values_at(std::size_t index, const frame::Frame& frame, double time) const;

  std::vector<Key> keys_;
  std::map<std::string, double> slack_;  ///< For each subject, how far the camera may lag, in m.
  std::map<std::string, Subject> subjects_;
};

}  // namespace impactlab::record
