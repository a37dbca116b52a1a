#pragma once

#include "impactlab/ballistics/aim.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {

/// The shot that meets a body's centre of mass where that will be by then.
ballistics::Solution lead(const World& world, const Entity& body, const scene::Aim& aim,
                          const ballistics::Gun& gun);

}  // namespace impactlab::sim
