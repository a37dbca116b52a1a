#pragma once

#include <LinearMath/btVector3.h>
#include <glm/vec3.hpp>

#include <limits>
#include <optional>

class btConvexShape;

namespace impactlab::robust::rays {

inline glm::dvec3 widen(const btVector3& vector) {
  return {vector.x(), vector.y(), vector.z()};
}

inline btVector3 narrow(const glm::dvec3& vector) {
  return {static_cast<btScalar>(vector.x), static_cast<btScalar>(vector.y),
          static_cast<btScalar>(vector.z)};
}

/// The points `origin + t * direction`. The direction is not zero.
struct Line {
  glm::dvec3 origin;
  glm::dvec3 direction;
};

/// The range of t over which a line is inside a solid.
struct Passage {
  double entry = -std::numeric_limits<double>::infinity();
  double exit = std::numeric_limits<double>::infinity();
  glm::dvec3 normal{0};  ///< Outward, at the entry.

  /// Keeps the part behind the plane dot(outward, x) = offset, and says whether any is left.
  bool clip(const Line& line, const glm::dvec3& outward, double offset);
};

/// A hull's or cone's margin counts only if it is greater than `ignored_margin`.
std::optional<Passage> pass_through(const btConvexShape& shape, const Line& line,
                                    double ignored_margin);

}  // namespace impactlab::robust::rays
