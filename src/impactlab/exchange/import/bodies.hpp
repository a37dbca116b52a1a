#pragma once

#include "impactlab/exchange/import/shapes.hpp"
#include "impactlab/scene/body.hpp"

namespace impactlab::exchange::bullet_file {

/// The btCollisionObjectData of a rigid body, a link's collider or a plain object.
Record object_of(const Record& body);

/// The quarter or half turn that makes gravity point down Y, as the viewer expects. None if it does
/// already, or points along no axis.
std::optional<glm::dquat> turn_upright(const glm::dvec3& gravity);

/// The type, mass and velocities. `axes` leads from the file's axes to the scene's.
void read_motion(const Record& record, const glm::dquat& axes, scene::Body& body);

/// Each step gives a kinematic body the velocity at which it has moved, in two places. If they
/// differ after one, the game has set the velocity since: the body is a conveyor.
void find_conveyor(const Record& record, scene::Body& body);

/// The material and the filter.
void read_surface(const Record& object, scene::Body& body, const Note& note);

}  // namespace impactlab::exchange::bullet_file
