#pragma once

#include <optional>

#include "impactlab/fracture/world/units.hpp"
#include "impactlab/geometry/mesh.hpp"

class btCollisionShape;

namespace impactlab::fracture::detail {

/// What a Bullet shape is made of, in metres and without margins.
struct ShapeGeometry {
  std::vector<Solid> convex;
  geometry::TriangleMesh mesh;
};

/// Round shapes get `segments` sides. With a region, what lies outside it may be left out.
ShapeGeometry geometry_of(const btCollisionShape& shape, double unit, int segments,
                          const std::optional<Aabb>& region = {});

/// The corners of a solid's hull as a shape, in the frame `frame`. All its faces are moved inwards
/// by about `inset`.
std::shared_ptr<btCollisionShape> hull_shape(const Cell& cell, const Pose& frame, double inset,
                                             double unit);

}  // namespace impactlab::fracture::detail
