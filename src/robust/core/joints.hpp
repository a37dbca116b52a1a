#pragma once

#include "impactlab/robust/core/state.hpp"

namespace impactlab::robust::detail {

/// Notes which joints are in force and between which slots, and wakes the bodies of those that the
/// user has changed.
void read_joints(State& state);

/// Fills in Bullet's feedback, disables the joints that broke in the step and returns them.
std::vector<Joint*> write_joints(State& state);

}  // namespace impactlab::robust::detail
