#pragma once

#include "impactlab/robust/bullet/links.hpp"
#include "impactlab/robust/core/state.hpp"

namespace impactlab::robust::detail {

/// Puts a body somewhere without a path. False, and the body stays, if that is not a sane place.
bool teleport(const State& state, Link& link, Body& body, const btTransform& transform);

/// Takes the pose that a kinematic body is to reach from its motion state. Once for each frame.
void read_motion_state(const State& state, Link& link);

/// Gives a kinematic body the path on which it reaches its new pose in `time_left`. With no time
/// left, it is there at once.
void read_kinematic(const State& state, Link& link, Body& body, double time_left);

/// Notes that it has moved through a step, which may be the last of the frame.
void write_kinematic(const State& state, Link& link, const Body& body, bool is_last);

}  // namespace impactlab::robust::detail
