#pragma once

#include "impactlab/fracture/cut/solid.hpp"
#include "impactlab/geometry/mesh.hpp"

namespace impactlab::fracture::detail {

Solid solid_of(const geometry::Polyhedron& polyhedron);

/// Triangles that meet at under 40 degrees are shaded as one smooth surface.
Solid smooth_solid_of(const geometry::TriangleMesh& mesh);

/// The lumps of a closed mesh, which may be inside out. Throws std::invalid_argument if it is open.
std::vector<Solid> solids_of(geometry::TriangleMesh mesh);

/// The same space with no overlaps between convex solids.
std::vector<Solid> without_overlaps(std::vector<Solid> solids);

/// The corners of a solid's convex hull: all of them if they are few, or else the outermost.
std::vector<Vec3> hull_points(const Solid& solid, std::size_t most);

/// That of the convex hull.
double hull_volume(const Solid& solid);

}  // namespace impactlab::fracture::detail
