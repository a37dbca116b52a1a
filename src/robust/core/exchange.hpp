#pragma once

#include "impactlab/robust/core/state.hpp"

namespace impactlab::robust::detail {

void add_object(State& state, btCollisionObject& source);
void remove_object(State& state, btCollisionObject& source);

/// Takes the poses that kinematic bodies are to reach from their motion states.
void read_motion_states(State& state);

/// Copies the user's changes from Bullet's objects. Kinematic bodies get `time_left` to reach their
/// new poses.
void read_objects(State& state, double time_left);

/// Moves kinematic bodies to the end of the step, which may be the last of a call of Bullet's.
void finish_kinematic_step(State& state, bool is_last);

/// Copies the results of a step to Bullet's objects.
void write_objects(State& state);

}  // namespace impactlab::robust::detail
