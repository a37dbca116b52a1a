#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "impactlab/geometry/mesh.hpp"

namespace impactlab::geometry {

/// The points x with dot(normal, x) = offset. The normal has unit length.
struct Plane {
  glm::dvec3 normal{0, 1, 0};
  double offset = 0;
};

/// A convex solid. Each face lists its vertices anticlockwise as seen from outside.
struct Polyhedron {
  std::vector<glm::dvec3> vertices;
  std::vector<std::vector<int>> faces;
};

Polyhedron box_polyhedron(const glm::dvec3& size);

/// Nothing if the points span no volume. The vertices are a subset of the points, bit for bit.
std::optional<Polyhedron> convex_hull(std::span<const glm::dvec3> points);

/// The parts behind and in front of a plane. A side that the solid does not reach has no faces.
std::pair<Polyhedron, Polyhedron> split(const Polyhedron& solid, const Plane& plane);

/// The plane of a face, with its normal pointing outwards.
Plane face_plane(const Polyhedron& solid, std::span<const int> face);

TriangleMesh triangulate(const Polyhedron& solid);

}  // namespace impactlab::geometry
