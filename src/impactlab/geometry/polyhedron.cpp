#include "impactlab/geometry/polyhedron.hpp"

#include <LinearMath/btConvexHullComputer.h>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "impactlab/geometry/mass.hpp"

namespace impactlab::geometry {
namespace {

/// The part of a solid behind a plane, closed by a new face. `heights` holds each vertex's signed
/// distance from the plane, none of them zero.
Polyhedron clip(const Polyhedron& solid, const std::vector<double>& heights) {
  Polyhedron part;
  std::map<std::pair<int, int>, int> made;
  // The vertex where the edge from `kept` to `cut` meets the plane, or `kept` itself if they agree.
  const auto vertex = [&](int kept, int cut) {
    const auto [entry, is_new] = made.try_emplace({kept, cut}, static_cast<int>(made.size()));
    if (is_new) {
      const double along = kept == cut ? 0 : heights[kept] / (heights[kept] - heights[cut]);
      part.vertices.push_back(glm::mix(solid.vertices[kept], solid.vertices[cut], along));
    }
    return entry->second;
  };

  std::map<int, int> next_on_lid;
  for (const std::vector<int>& face : solid.faces) {
    std::vector<int> clipped;
    int exit = -1;
    int entry = -1;
    for (std::size_t corner = 0; corner < face.size(); ++corner) {
      const int from = face[corner];
      const int to = face[(corner + 1) % face.size()];
      if (heights[from] < 0) clipped.push_back(vertex(from, from));
      if (heights[from] < 0 && heights[to] > 0) clipped.push_back(exit = vertex(from, to));
      if (heights[from] > 0 && heights[to] < 0) clipped.push_back(entry = vertex(to, from));
    }
    if (entry >= 0) next_on_lid[entry] = exit;
    if (!clipped.empty()) part.faces.push_back(std::move(clipped));
  }

  if (next_on_lid.empty()) return part;
  std::vector<int> lid{next_on_lid.begin()->first};
  while (lid.size() < next_on_lid.size()) lid.push_back(next_on_lid[lid.back()]);
  part.faces.push_back(std::move(lid));
  return part;
}

/// Which of the `unit` points each of the hull's vertices came from. An older Bullet does not say,
/// and there it is a point in the vertex's cell of Bullet's grid.
std::vector<int> source_points(const auto& computer, std::span<const glm::dvec3> unit) {
  std::vector<int> sources(computer.vertices.size());
  if constexpr (requires { computer.original_vertex_index; }) {
    std::copy_n(&computer.original_vertex_index[0], sources.size(), sources.begin());
  } else {
    constexpr double cells = 10216;
    const auto cell = [&](int point) { return glm::trunc(unit[point] * cells); };
    const auto column = [&](int point) { return cell(point).x; };
    std::vector<int> order(unit.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, column);
    for (int index = 0; index < computer.vertices.size(); ++index) {
      const btVector3& vertex = computer.vertices[index];
      const glm::dvec3 wanted = glm::round(glm::dvec3(vertex.x(), vertex.y(), vertex.z()) * cells);
      // Rounding may have put the point in the next cell.
      sources[index] =
          *std::ranges::min_element(std::ranges::lower_bound(order, wanted.x - 1, {}, column),
                                    std::ranges::upper_bound(order, wanted.x + 1, {}, column), {},
                                    [&](int point) { return glm::distance(cell(point), wanted); });
    }
  }
  return sources;
}

}  // namespace

Polyhedron box_polyhedron(const glm::dvec3& size) {
  Polyhedron box;
  for (int corner = 0; corner < 8; ++corner) {
    const glm::dvec3 side(corner & 1, (corner >> 1) & 1, (corner >> 2) & 1);
    box.vertices.push_back((side - 0.5) * size);
  }
  box.faces = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
  return box;
}

std::optional<Polyhedron> convex_hull(std::span<const glm::dvec3> points) {
  if (points.size() < 4) return std::nullopt;
  glm::dvec3 low = points.front();
  glm::dvec3 high = low;
  for (const glm::dvec3& point : points) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
  const glm::dvec3 extent = high - low;
  if (std::min({extent.x, extent.y, extent.z}) <= 0) return std::nullopt;

  // Bullet rounds to single precision and then to a grid, so it gets the points in a unit cube and
  // we keep only its topology.
  std::vector<glm::dvec3> unit(points.size());
  std::ranges::transform(points, unit.begin(),
                         [&](const glm::dvec3& point) { return (point - low) / extent - 0.5; });
  btConvexHullComputer computer;
  computer.compute(&unit.front().x, sizeof(glm::dvec3), static_cast<int>(unit.size()), 0, 0);
  if (computer.faces.size() < 4) return std::nullopt;

  Polyhedron hull;
  for (const int source : source_points(computer, unit)) hull.vertices.push_back(points[source]);
  for (int index = 0; index < computer.faces.size(); ++index) {
    std::vector<int>& face = hull.faces.emplace_back();
    const btConvexHullComputer::Edge* first = &computer.edges[computer.faces[index]];
    const btConvexHullComputer::Edge* edge = first;
    do {
      face.push_back(edge->getSourceVertex());
      edge = edge->getNextEdgeOfFace();
    } while (edge != first);
  }

  // Points in a slanted plane come off the grid as a sliver.
  const double size = glm::length(extent);
  if (mesh_mass(triangulate(hull)).volume < 1e-9 * size * size * size) return std::nullopt;
  return hull;
}

std::pair<Polyhedron, Polyhedron> split(const Polyhedron& solid, const Plane& plane) {
  std::vector<double> heights;
  heights.reserve(solid.vertices.size());
  for (const glm::dvec3& vertex : solid.vertices) {
    const double height = glm::dot(plane.normal, vertex) - plane.offset;
    heights.push_back(height == 0 ? 1e-300 : height);
  }
  Polyhedron behind = clip(solid, heights);
  for (double& height : heights) height = -height;
  return {std::move(behind), clip(solid, heights)};
}

Plane face_plane(const Polyhedron& solid, std::span<const int> face) {
  const glm::dvec3& first = solid.vertices[face[0]];
  glm::dvec3 area{0};
  for (std::size_t corner = 2; corner < face.size(); ++corner) {
    area +=
        glm::cross(solid.vertices[face[corner - 1]] - first, solid.vertices[face[corner]] - first);
  }
  const double length = glm::length(area);
  // A face with no area bounds nothing.
  if (length == 0) return {.offset = std::numeric_limits<double>::max()};
  return {area / length, glm::dot(area, first) / length};
}

TriangleMesh triangulate(const Polyhedron& solid) {
  TriangleMesh mesh{.vertices = solid.vertices};
  for (const std::vector<int>& face : solid.faces) {
    for (std::size_t corner = 2; corner < face.size(); ++corner) {
      mesh.triangles.emplace_back(face[0], face[corner - 1], face[corner]);
    }
  }
  return mesh;
}

}  // namespace impactlab::geometry
