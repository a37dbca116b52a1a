#pragma once

#include <glm/vec3.hpp>

#include <cstdint>

namespace impactlab::ballistics {

/// Smooth random changes of the wind. They follow from the seed and the time alone, so a shot can
/// be aimed through the very gusts that it will meet.
struct Gusts {
  double strength = 0;  ///< The most that they add along X and Z, m/s; along Y, a quarter of it.
  double period = 2;    ///< The time from one gust to the next, s.
  std::uint64_t seed = 1;

  glm::dvec3 at(double time) const;
  bool operator==(const Gusts&) const = default;
};

/// By default, still air of the standard atmosphere at sea level.
struct Air {
  glm::dvec3 wind{0};               ///< m/s.
  double density = 1.225;           ///< kg/m³.
  double speed_of_sound = 340.294;  ///< m/s.
  Gusts gusts;

  glm::dvec3 wind_at(double time) const {
    return gusts.strength > 0 ? wind + gusts.at(time) : wind;
  }
  bool operator==(const Air&) const = default;
};

}  // namespace impactlab::ballistics
