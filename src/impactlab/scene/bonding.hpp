#pragma once

#include <optional>
#include <string>
#include <vector>

#include "impactlab/fracture/substance.hpp"
#include "impactlab/scene/scene.hpp"

// The keys of a breakable that has a `substance`.

namespace impactlab::scene {

struct Problem;

/// With the strengths that the breakable states.
fracture::Substance substance_of(const Breakable& breakable);

/// What it counts as towards the limit on bodies.
inline int most_pieces(const Breakable& breakable) {
  return breakable.substance ? breakable.max_pieces.value_or(breakable.pieces) : breakable.pieces;
}

void describe_bonding(Breakable& breakable, Fields& fields);
std::optional<Problem> find_bonding_problem(const Scene& scene, const Body& body);

/// Those that could be its anchors, judged by their boxes.
std::vector<std::string> bodies_touching(const Scene& scene, const Body& body);

/// An anchor that is nowhere near its breakable, judged by their boxes.
std::optional<Problem> find_loose_anchor(const Scene& scene);
/// Takes those out, and returns a line about each.
std::vector<std::string> drop_loose_anchors(Scene& scene);

}  // namespace impactlab::scene
