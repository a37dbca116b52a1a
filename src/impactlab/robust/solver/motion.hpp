#pragma once

#include "impactlab/robust/core/state.hpp"

// Each of these gives a body its path from the time `from`, and moves it to the end of that.

namespace impactlab::robust::detail {

/// What damping leaves of a speed after `time`.
double damping_factor(double damping, double time);

/// With nothing acting on it but gravity and the game's forces, to the end of the step.
void fly(const State& state, Body& body, double from);

/// By the solver's displacement and final velocity.
void move_solved(const State& state, Body& body, double from, double to, const Twist& moved,
                 const Twist& velocity);

/// To the state that the solver has followed it to.
void move_jointed(Body& body, double from, double to, const BodyState& end);

}  // namespace impactlab::robust::detail
