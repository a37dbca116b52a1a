#pragma once

#include <glm/vec3.hpp>

#include <cstdint>

#include "impactlab/ballistics/path.hpp"

namespace impactlab::ballistics {

/// The first and the last moment at which a shot can meet its target. Where there is only one, as
/// without gravity, the two arcs are the same.
enum class Arc : std::uint8_t { low, high };

/// Flights that would take longer than this, in seconds, count as out of reach.
inline constexpr double longest_flight = 600;

struct Solution {
  bool reachable = false;
  /// The launch velocity. Out of reach, it is that of the shot with the greatest range.
  glm::dvec3 velocity{0};
  double flight_time = 0;
  /// Only when out of reach: how far a shot towards the target gets, measured level, before it
  /// falls below the target's height, in metres. It is 0 if no shot gets that high.
  double greatest_range = 0;
};

/// Finds the shot by flying it: the gun's own method, step, drag and wind all count, so its
/// `predict`ed line passes through the target. Throws std::invalid_argument unless `speed` and the
/// gun's step are above 0.
Solution aim(const Gun& gun, double speed, const Target& target, Arc arc);

/// The textbook answer, which knows only the gun's position and gravity.
Solution aim_in_vacuum(const Gun& gun, double speed, const Target& target, Arc arc);

}  // namespace impactlab::ballistics
