#pragma once

#include <vector>

#include "impactlab/geometry/polyhedron.hpp"

namespace impactlab::geometry {

/// At most `most_pieces` convex solids that together fill a mesh and leave its hollows free. The
/// mesh may be open, inside out or in several parts; sheets are given a little thickness. Pieces of
/// a rounded mesh have their corners thinned out. The same mesh always gives the same pieces.
std::vector<Polyhedron> convex_pieces(const TriangleMesh& mesh, int most_pieces);

}  // namespace impactlab::geometry
