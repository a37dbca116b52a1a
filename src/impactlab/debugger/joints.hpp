#pragma once

#include <optional>

#include "impactlab/debugger/convert.hpp"
#include "impactlab/frame/joint.hpp"

namespace impactlab::debugger {

/// A recorded constraint in the lab's terms, without its name and load. Nothing for a gear or a
/// kind of the game's own, or if a body of it is not finite.
std::optional<frame::Joint> placed_joint(const capture::State& state,
                                         const capture::Constraint& constraint);

/// The same joint as seen from its other end.
frame::Joint reversed(frame::Joint joint);

/// From where `frame_a` may be to where it is, in the world.
glm::vec3 gap_of(const frame::Joint& joint);

}  // namespace impactlab::debugger
