#pragma once

#include "impactlab/geometry/mesh.hpp"

namespace impactlab::geometry {

/// Makes triangles share the vertices that lie within a millionth of the mesh's size of each other.
/// The triangles keep their order.
void weld(TriangleMesh& mesh);

/// How many edges of a welded mesh lack a triangle that runs the other way. A closed mesh has none.
int open_edges(const TriangleMesh& mesh);

}  // namespace impactlab::geometry
