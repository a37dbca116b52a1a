#include "impactlab/geometry/mesh.hpp"

#include <glm/vec2.hpp>

#include <cmath>
#include <numbers>

namespace impactlab::geometry {
namespace {

using std::numbers::pi;

/// Turns rings of (radius, height), listed upwards, about Y and closes both ends on the axis.
TriangleMesh lathe(const std::vector<glm::dvec2>& rings, double half_length, int segments) {
  TriangleMesh mesh;
  for (const glm::dvec2& ring : rings) {
    for (int side = 0; side < segments; ++side) {
      const double angle = 2 * pi * side / segments;
      mesh.vertices.emplace_back(ring.x * std::sin(angle), ring.y, ring.x * std::cos(angle));
    }
  }
  const int bottom = static_cast<int>(mesh.vertices.size());
  const int last_ring = bottom - segments;
  mesh.vertices.emplace_back(0, -half_length, 0);
  mesh.vertices.emplace_back(0, half_length, 0);
  for (int side = 0; side < segments; ++side) {
    const int next = (side + 1) % segments;
    mesh.triangles.emplace_back(bottom, next, side);
    mesh.triangles.emplace_back(bottom + 1, last_ring + side, last_ring + next);
    for (int ring = 0; ring < last_ring; ring += segments) {
      mesh.triangles.emplace_back(ring + side, ring + next, ring + segments + next);
      mesh.triangles.emplace_back(ring + side, ring + segments + next, ring + segments + side);
    }
  }
  return mesh;
}

}  // namespace

TriangleMesh sphere_mesh(double radius, int segments) {
  return capsule_mesh(radius, 0, segments);
}

TriangleMesh capsule_mesh(double radius, double height, int segments) {
  const int per_cap = (segments + 3) / 4;
  std::vector<glm::dvec2> rings;
  const auto add_ring = [&](int latitude, double center) {
    const double angle = pi / 2 * latitude / per_cap;
    rings.emplace_back(radius * std::cos(angle), center + radius * std::sin(angle));
  };
  for (int latitude = 1 - per_cap; latitude <= 0; ++latitude) add_ring(latitude, -height / 2);
  for (int latitude = height > 0 ? 0 : 1; latitude < per_cap; ++latitude) {
    add_ring(latitude, height / 2);
  }
  return lathe(rings, height / 2 + radius, segments);
}

TriangleMesh cylinder_mesh(double radius, double height, int segments) {
  return lathe({{radius, -height / 2}, {radius, height / 2}}, height / 2, segments);
}

}  // namespace impactlab::geometry
