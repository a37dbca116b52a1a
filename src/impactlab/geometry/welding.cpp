#include "impactlab/geometry/welding.hpp"

#include <glm/geometric.hpp>

#include <algorithm>
#include <map>
#include <numeric>

namespace impactlab::geometry {

void weld(TriangleMesh& mesh) {
  double size = 0;
  for (const glm::dvec3& vertex : mesh.vertices)
    size = std::max(size, glm::distance(vertex, mesh.vertices.front()));
  const double tolerance = 1e-6 * size;
  // Along a slanted direction, on which the vertices of a flat side do not tie.
  const auto height = [&](int i) { return glm::dot(mesh.vertices[i], {0.53, 0.31, 0.78}); };
  std::vector<int> order(mesh.vertices.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<int> kept = order;
  std::ranges::stable_sort(order, {}, height);
  for (auto it = order.begin(); it != order.end(); ++it) {
    if (kept[*it] != *it) continue;
    for (auto next = it + 1; next != order.end() && height(*next) - height(*it) <= tolerance;
         ++next) {
      if (glm::distance(mesh.vertices[*it], mesh.vertices[*next]) <= tolerance) kept[*next] = *it;
    }
  }
  for (glm::ivec3& triangle : mesh.triangles)
    triangle = {kept[triangle.x], kept[triangle.y], kept[triangle.z]};
}

std::vector<OpenEdge> open_edges(const TriangleMesh& mesh) {
  std::map<OpenEdge, int> surplus;
  for (const glm::ivec3& triangle : mesh.triangles) {
    for (int corner = 0; corner < 3; ++corner) {
      const int from = triangle[corner];
      const int to = triangle[(corner + 1) % 3];
      if (from != to) surplus[std::minmax(from, to)] += from < to ? 1 : -1;
    }
  }
  std::vector<OpenEdge> edges;
  for (const auto& [edge, count] : surplus)
    edges.insert(edges.end(), std::abs(count),
                 count > 0 ? edge : OpenEdge(edge.second, edge.first));
  return edges;
}

}  // namespace impactlab::geometry
