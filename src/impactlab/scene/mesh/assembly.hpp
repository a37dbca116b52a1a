#pragma once

#include <span>

#include "impactlab/frame/body.hpp"
#include "impactlab/geometry/mesh.hpp"
#include "impactlab/scene/mesh/objects.hpp"

namespace impactlab::scene::mesh {

/// What a body is made of, in its file's coordinates.
struct Solid {
  geometry::TriangleMesh mesh;                 ///< Corners that coincide are one vertex.
  std::vector<std::vector<glm::dvec3>> hulls;  ///< From collision meshes.
};

/// For a body that moves or breaks: the drawn triangles, and any collision meshes as hulls.
Solid moving_solid(std::span<const Object> objects);

/// For any other: the triangles that it collides as.
Solid still_solid(std::span<const Object> objects);

/// How they are drawn. Null if there is nothing to add to the solid's triangles.
std::shared_ptr<const frame::Model> art_of(std::span<const Object> objects, const MeshFile& file,
                                           const Fitting& fitting, bool moving);

/// Gives each vertex one normal for each group of its triangles that meet without a crease.
/// Triangles without area are left out.
frame::Model smooth_model(const geometry::TriangleMesh& mesh);

}  // namespace impactlab::scene::mesh
