#include "impactlab/geometry/closed_mesh.hpp"

#include <cmath>

namespace impactlab::geometry {

std::optional<MassProperties> enclosed_mass(TriangleMesh mesh) {
  constexpr double tolerance = 1e-3;
  if (mesh.triangles.empty()) return std::nullopt;
  // By the divergence theorem, over a closed surface the normal integrates to zero, and its outer
  // product with the position to the volume times the identity.
  const glm::dvec3 origin = mesh.vertices[mesh.triangles.front().x];
  glm::dvec3 leak{0};
  glm::dmat3 flux{0};
  double reach = 0;
  for (const glm::ivec3& triangle : mesh.triangles) {
    const glm::dvec3 a = mesh.vertices[triangle.x] - origin;
    const glm::dvec3 b = mesh.vertices[triangle.y] - origin;
    const glm::dvec3 c = mesh.vertices[triangle.z] - origin;
    const glm::dvec3 area = glm::cross(b - a, c - a) / 2.0;
    leak += area;
    flux += glm::outerProduct(area, (a + b + c) / 3.0);
    reach = std::max(reach, glm::length(a));
  }
  const double volume = (flux[0][0] + flux[1][1] + flux[2][2]) / 3;
  flux -= glm::dmat3(volume);
  const double error = glm::length(leak) * reach + glm::length(flux[0]) + glm::length(flux[1]) +
                       glm::length(flux[2]);
  if (!(error < tolerance * std::abs(volume)) || std::abs(volume) < 1e-9 * reach * reach * reach)
    return std::nullopt;

  if (volume < 0) {
    for (glm::ivec3& triangle : mesh.triangles) std::swap(triangle.y, triangle.z);
  }
  const MassProperties solid = mesh_mass(mesh);
  const glm::dvec3 moments = principal_axes(solid.inertia).moments;
  if (moments.x <= 0 || moments.y <= 0 || moments.z <= 0) return std::nullopt;
  return solid;
}

}  // namespace impactlab::geometry
