#pragma once

#include <BulletCollision/NarrowPhaseCollision/btManifoldPoint.h>

#include "impactlab/robust/bullet/links.hpp"
#include "impactlab/robust/core/state.hpp"

// Our contact points as Bullet's, and back. Bullet's normal points from its second body to its
// first, so our A is its second, which it calls B.

namespace impactlab::robust::detail {

using Points = std::vector<btManifoldPoint>;

/// Bullet's manifolds hold points up to this far apart, in metres.
inline constexpr double reported_gap = 0.02;

/// Appends the points that are about to act.
void show_review(const State& state, const Review& review, Points& points);

/// Appends a pair's points as the step has left them, and adds the pair's impacts to those.
void show_outcome(const State& state, const Pair& pair, std::span<const Impact* const> impacts,
                  Points& points);

/// Whether two points may be the same contact, seen at different times.
bool are_alike(const btManifoldPoint& first, const btManifoldPoint& second);

/// Copies what a callback may have said about a point's material.
void copy_material(const btManifoldPoint& from, btManifoldPoint& to);

/// Takes over what the game has changed in the points that `show_review` gave.
Review::Verdict take_edits(const State& state, const Review& review, const Points& before,
                           const Points& after);

/// Calls `gContactAddedCallback`, with the children or triangles that touch.
void call_contact_added(const State& state, const Links& links, const Pair& pair,
                        btManifoldPoint& point);

}  // namespace impactlab::robust::detail
