#pragma once

#include "impactlab/robust/collision/contact_finder.hpp"
#include "impactlab/robust/core/state.hpp"

namespace impactlab::robust::detail {

/// Updates the manifolds of every pair with an active body, wakes what is touched, and lists the
/// fast pairs.
void update_contacts(State& state);

/// For two bodies that meet at a corner or an edge. See `Settings::corner_radius`.
void blunt_corners(const State& state, const Body& a, const Body& b, Material& material);

/// Updates one pair for the rest of the step from `time`, at which its bodies are in the states `a`
/// and `b`. Decides which points are the solver's and which are about to bounce.
void update_pair(const State& state, Pair& pair, const BodyState& a, const BodyState& b,
                 double time, ContactFinder& finder);

/// Shows the game a pair that has just been updated, and takes over what it changes.
void review_pair(State& state, int index, const BodyState& a, const BodyState& b, double time);

/// Gives a manifold what its bodies' surfaces have of their own.
void find_surface(const State& state, int a, int b, const Pose& pose_a, const Pose& pose_b,
                  Manifold& manifold);

}  // namespace impactlab::robust::detail
