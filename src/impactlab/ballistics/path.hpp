#pragma once

#include <glm/vec3.hpp>

#include <limits>
#include <span>
#include <vector>

#include "impactlab/ballistics/integrators.hpp"

namespace impactlab::ballistics {

/// All that decides a flight, apart from the launch velocity.
struct Gun {
  glm::dvec3 position{0};
  Forces forces;
  const Method* method = &ballistics::method("heun");
  double step = 1.0 / 60;  ///< s.
  double time = 0;         ///< Of the shot; only gusts depend on it.

  Flight fire(const glm::dvec3& velocity) const { return {{position, velocity}, time}; }
  bool operator==(const Gun&) const = default;
};

/// A moving point. `position` is where it is at the time of the shot.
struct Target {
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
  glm::dvec3 acceleration{0};
  /// For any other motion, in place of `velocity` and `acceleration`: where it is after each `step`
  /// of time, in seconds. From the last of these it flies straight on.
  std::vector<glm::dvec3> path{};
  double step = 1.0 / 60;

  glm::dvec3 after(double seconds) const;
  bool is_steady() const { return path.empty() && acceleration == glm::dvec3(0); }
  bool operator==(const Target&) const = default;
};

/// The positions at the shot and after each step, bit for bit those of the real flight, for
/// `duration` seconds or until one lies below the height `floor`.
std::vector<glm::dvec3> predict(const Gun& gun, const glm::dvec3& velocity, double duration,
                                double floor = -std::numeric_limits<double>::infinity());

struct Approach {
  double distance = 0;
  double time = 0;  ///< Since the shot.
};

/// Where the line through `path`, whose points are `step` seconds apart, comes nearest to a target.
Approach closest_approach(std::span<const glm::dvec3> path, double step, const Target& target);

}  // namespace impactlab::ballistics
