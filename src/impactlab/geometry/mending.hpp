#pragma once

#include <cstddef>

#include "impactlab/geometry/mesh.hpp"

namespace impactlab::geometry {

struct MendedMesh {
  TriangleMesh mesh;
  std::size_t first_cap = 0;   ///< The triangles from this one on fill holes.
  std::size_t first_back = 0;  ///< And from this one on they are the backs of flat sheets.
  int holes = 0;
  /// The caps' share of the area of the shell that has the most: 0.5 for a sheet.
  double openness = 0;
};

/// Makes a solid of a mesh as artists leave it. T-junctions are joined, holes are capped, and a
/// shell that is inside out is turned, unless it is a cavity. A sound mesh stays as it is.
MendedMesh mend(const TriangleMesh& original);

}  // namespace impactlab::geometry
