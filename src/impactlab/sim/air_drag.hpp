#pragma once

#include "impactlab/ballistics/air.hpp"
#include "impactlab/sim/entity.hpp"

namespace impactlab::sim {

/// The drag coefficient times the area, m²; 0 without drag. A piece gets its share of a stated
/// area.
double drag_area(const Entity& entity);

/// Gives a body the air's force for the step of `length` that starts at `time`.
void apply_drag(btRigidBody& body, double area, const ballistics::Air& air, double time,
                double length);

}  // namespace impactlab::sim
