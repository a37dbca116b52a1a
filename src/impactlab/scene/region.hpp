#pragma once

#include <cstdint>
#include <string>

#include "impactlab/scene/shape.hpp"

namespace impactlab::scene {

/// A named part of space, for measures to ask about.
struct Region {
  enum class Kind : std::uint8_t { box, sphere };

  std::string name;
  Kind kind = Kind::box;
  glm::dvec3 position{0};
  glm::dvec3 rotation{0};  ///< Degrees.
  glm::dvec3 size{1};
  double radius = 0.5;
};

void describe(Region& region, Fields& fields);

}  // namespace impactlab::scene
