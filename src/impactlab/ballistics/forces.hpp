#pragma once

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include "impactlab/ballistics/air.hpp"
#include "impactlab/ballistics/drag.hpp"

namespace impactlab::ballistics {

/// All that acts on one kind of projectile in flight.
struct Forces {
  glm::dvec3 gravity{0, -9.81, 0};  ///< m/s².
  Air air;
  Drag drag;
  double mass = 0.01;  ///< kg. Of the drag models, only the quadratic one depends on it.

  /// Deceleration over airspeed, 1/s.
  double drag_rate(double airspeed) const { return drag.rate(airspeed, mass, air); }

  glm::dvec3 acceleration(double time, const glm::dvec3& velocity) const {
    if (drag.model == DragModel::none) return gravity;
    const glm::dvec3 through_air = velocity - air.wind_at(time);
    return gravity - drag_rate(glm::length(through_air)) * through_air;
  }
  bool operator==(const Forces&) const = default;
};

}  // namespace impactlab::ballistics
