#pragma once

#include <glm/vec3.hpp>

#include <optional>

#include "impactlab/sim/world.hpp"

namespace impactlab::sim {

/// Replaces a breakable body by splinters that move as its parts did. They are finest around
/// `impact`, a point of the world.
void shatter(World& world, Entity& whole, const std::optional<glm::dvec3>& impact);

}  // namespace impactlab::sim
