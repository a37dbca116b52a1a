#include "impactlab/fracture/cut/sources.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <string>
#include <tuple>

#include "impactlab/geometry/welding.hpp"

namespace impactlab::fracture::detail {
namespace {

constexpr double crease_cosine = 0.766;

void drop_repeats(std::vector<Vec3>& points) {
  std::ranges::sort(points, [](const Vec3& a, const Vec3& b) {
    return std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z);
  });
  points.erase(std::unique(points.begin(), points.end()), points.end());
}

/// What `whole` has outside `blocker`, as convex solids, largest first.
std::vector<Solid> difference(const Solid& whole, const Solid& blocker) {
  const double negligible = 1e-6 * measure(whole).volume;
  Solid shared = whole;
  for (const Face& face : blocker.faces) shared = clip(std::move(shared), face.plane);
  if (measure(shared).volume <= negligible) return {whole};

  std::vector<Solid> outside;
  for (Solid rest = whole;;) {
    Solid best;
    Plane best_plane;
    double best_volume = negligible;
    for (const Face& face : blocker.faces) {
      Solid slice = clip(rest, flipped(face.plane));
      const double volume = measure(slice).volume;
      if (volume <= best_volume) continue;
      best = std::move(slice);
      best_plane = face.plane;
      best_volume = volume;
    }
    if (best.faces.empty()) return outside;
    outside.push_back(std::move(best));
    rest = clip(std::move(rest), best_plane);
  }
}

}  // namespace

Solid solid_of(const geometry::Polyhedron& polyhedron) {
  Solid solid{.convex = true};
  for (const std::vector<int>& face : polyhedron.faces) {
    const Plane plane = geometry::face_plane(polyhedron, face);
    std::vector<Vec3> points;
    points.reserve(face.size());
    for (const int corner : face) points.push_back(polyhedron.vertices[corner]);
    if (plane.offset < std::numeric_limits<double>::max()) solid.add_face(points, plane, 0);
  }
  return solid;
}

Solid smooth_solid_of(const geometry::TriangleMesh& mesh) {
  Solid solid;
  std::vector<std::vector<Vec3>> areas_at(mesh.vertices.size());
  for (int i = 0; i < std::ssize(mesh.triangles); ++i) {
    const glm::ivec3& triangle = mesh.triangles[i];
    const std::array points{mesh.vertices[triangle.x], mesh.vertices[triangle.y],
                            mesh.vertices[triangle.z]};
    const Vec3 area = cross(points[1] - points[0], points[2] - points[0]);
    if (square(area) == 0) continue;
    solid.add_face(points, {normalize(area), dot(normalize(area), points[0])}, i);
    for (int corner = 0; corner < 3; ++corner) areas_at[triangle[corner]].push_back(area);
  }
  for (const Face& face : solid.faces) {
    for (int corner = 0; corner < 3; ++corner) {
      Vec3 sum(0);
      for (const Vec3& area : areas_at[mesh.triangles[face.triangle][corner]]) {
        if (dot(area, face.plane.normal) > crease_cosine * length(area)) sum += area;
      }
      solid.corners[face.first + corner].normal = normalize(sum);
    }
  }
  return solid;
}

std::vector<Solid> solids_of(geometry::TriangleMesh mesh) {
  geometry::weld(mesh);
  if (const std::size_t open = geometry::open_edges(mesh).size(); open > 0) {
    throw std::invalid_argument("the mesh is not closed: " + std::to_string(open) +
                                " edges have a triangle on one side only");
  }
  if (geometry::mesh_mass(mesh).volume < 0) {
    for (glm::ivec3& triangle : mesh.triangles) std::swap(triangle.y, triangle.z);
  }
  std::vector<Solid> solids = lumps(smooth_solid_of(mesh), true);
  for (Solid& solid : solids)
    solid.convex = hull_volume(solid) < measure(solid).volume * (1 + 1e-6);
  return solids;
}

std::vector<Solid> without_overlaps(std::vector<Solid> solids) {
  // A solid with few faces cuts another into few parts, so it is the one that stays whole.
  std::ranges::stable_sort(solids, {}, [](const Solid& solid) { return solid.faces.size(); });
  std::vector<Aabb> boxes;
  std::vector<Solid> result;
  for (const Solid& solid : solids) {
    const Aabb box = solid.aabb();
    std::vector<Solid> rests{solid};
    for (std::size_t i = 0; i < boxes.size() && solid.convex; ++i) {
      if (!solids[i].convex || !box.overlaps(boxes[i], 0)) continue;
      std::vector<Solid> next;
      for (const Solid& rest : rests)
        std::ranges::move(difference(rest, solids[i]), back_inserter(next));
      rests = std::move(next);
    }
    boxes.push_back(box);
    std::ranges::move(rests, back_inserter(result));
  }
  return result;
}

std::vector<Vec3> hull_points(const Solid& solid, std::size_t most) {
  std::vector<Vec3> points;
  points.reserve(solid.corners.size());
  for (const Corner& corner : solid.corners) points.push_back(corner.position);
  drop_repeats(points);
  if (!solid.convex) {
    if (auto hull = geometry::convex_hull(points)) points = std::move(hull->vertices);
  }
  if (points.size() <= most) return points;

  // Directions on a spiral, stretched so that a long solid is sampled as evenly as a round one.
  const Vec3 size = solid.aabb().size();
  std::vector<Vec3> outermost;
  for (std::size_t i = 0; i < most; ++i) {
    const double y = 1 - (2 * static_cast<double>(i) + 1) / static_cast<double>(most);
    const double angle = static_cast<double>(i) * std::numbers::pi * (3 - std::sqrt(5.0));
    const double radius = std::sqrt(1 - y * y);
    const Vec3 way = Vec3(radius * std::cos(angle), y, radius * std::sin(angle)) / size;
    outermost.push_back(
        *std::ranges::max_element(points, {}, [&](const Vec3& point) { return dot(point, way); }));
  }
  drop_repeats(outermost);
  return outermost;
}

double hull_volume(const Solid& solid) {
  std::vector<Vec3> points;
  points.reserve(solid.corners.size());
  for (const Corner& corner : solid.corners) points.push_back(corner.position);
  const auto hull = geometry::convex_hull(points);
  return hull ? geometry::mesh_mass(geometry::triangulate(*hull)).volume : 0;
}

}  // namespace impactlab::fracture::detail
