#pragma once

#include <optional>
#include <vector>

#include "impactlab/geometry/mass.hpp"
#include "impactlab/geometry/polyhedron.hpp"
#include "impactlab/geometry/random.hpp"

namespace impactlab::geometry {

struct FracturePattern {
  int pieces = 2;
  glm::dvec3 grain{0, 1, 0};  ///< A unit vector.
  double elongation = 1;      ///< A piece's typical length along the grain over its width.
  std::optional<glm::dvec3> impact;
  double focus = 0;  ///< From 0 to 1: how much smaller the pieces are near the impact.
};

struct Piece {
  Polyhedron solid;
  MassProperties mass;
};

/// Cuts convex solids into `pattern.pieces` convex pieces in all, which fill them exactly. With
/// more solids than that, each stays whole.
std::vector<Piece> fracture(std::vector<Polyhedron> solids, const FracturePattern& pattern,
                            Random& random);

}  // namespace impactlab::geometry
