#pragma once

#include <vector>

#include "impactlab/geometry/mesh.hpp"

namespace impactlab::scene {

/// The corners of each of geometry::convex_pieces, from `impactlab/pieces` under XDG_CACHE_HOME or
/// ~/.cache if they have been worked out before. A cache that is damaged, or cannot be written,
/// only costs time.
std::vector<std::vector<glm::dvec3>> cached_pieces(const geometry::TriangleMesh& mesh,
                                                   int most_pieces);

}  // namespace impactlab::scene
