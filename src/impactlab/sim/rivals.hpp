#pragma once

#include <glm/vec3.hpp>

#include <span>

#include "impactlab/ballistics/integrators.hpp"

namespace impactlab::sim {

/// One way to fly a shot that is being compared.
struct Rival {
  const ballistics::Method* method = nullptr;
  glm::vec3 color{1};  ///< sRGB.
};

/// Each of ballistics::methods() in order, then a rigid body as stock Bullet moves it, with the
/// drag applied as a force before each step, and last the exact path.
std::span<const Rival> rivals();

}  // namespace impactlab::sim
