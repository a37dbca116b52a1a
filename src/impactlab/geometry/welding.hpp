#pragma once

#include <utility>

#include "impactlab/geometry/mesh.hpp"

namespace impactlab::geometry {

/// Makes triangles share the vertices that lie within a millionth of the mesh's size of each other.
/// The triangles keep their order.
void weld(TriangleMesh& mesh);

/// From one vertex to another.
using OpenEdge = std::pair<int, int>;

/// Each edge of a welded mesh, as often as it lacks a triangle that runs the other way. A closed
/// mesh has none.
std::vector<OpenEdge> open_edges(const TriangleMesh& mesh);

}  // namespace impactlab::geometry
