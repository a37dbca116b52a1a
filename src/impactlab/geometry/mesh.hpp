#pragma once

#include <glm/vec3.hpp>

#include <vector>

namespace impactlab::geometry {

/// Triangles wound anticlockwise as seen from outside.
struct TriangleMesh {
  std::vector<glm::dvec3> vertices;
  std::vector<glm::ivec3> triangles;
};

/// Round shapes, centred on the origin with their axis along Y, and `segments` sides around it.
TriangleMesh sphere_mesh(double radius, int segments);
TriangleMesh capsule_mesh(double radius, double height, int segments);
TriangleMesh cylinder_mesh(double radius, double height, int segments);

}  // namespace impactlab::geometry
