#pragma once

#include <glm/vec2.hpp>

#include <cstdint>
#include <vector>

#include "impactlab/ballistics/path.hpp"

namespace impactlab::ballistics {

/// How well a gun's method flies one shot. An error is a distance from the exact path, in metres.
struct Study {
  double miss = 0;               ///< The closest approach to the target, m.
  std::int64_t evaluations = 0;  ///< Of the forces, within the duration.
  std::vector<glm::dvec2> error_by_time;
  /// At the end of the duration, for steps from about a 4,000th to a quarter of it.
  std::vector<glm::dvec2> error_by_step;
};

/// `duration` is the time that the shot is meant to take, and must be above 0.
Study study(const Gun& gun, const glm::dvec3& velocity, const Target& target, double duration);

}  // namespace impactlab::ballistics
