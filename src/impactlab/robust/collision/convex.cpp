#include "impactlab/robust/collision/convex.hpp"

#include "impactlab/geometry/polyhedron.hpp"

namespace impactlab::robust::detail {
namespace {

/// Of a hull's size: well above the rounding of single-precision points.
constexpr double relative_flatness = 2e-5;
/// Enough to follow a smooth shape within a thousandth of its size.
constexpr std::size_t most_hull_points = 2048;

void measure(Convex& convex) {
  convex.aabb = {};
  convex.center = Vec3(0);
  for (const Vec3& vertex : convex.vertices) {
    convex.aabb = convex.aabb.joined(vertex);
    convex.center += vertex / static_cast<double>(convex.vertices.size());
  }
  convex.flatness = relative_flatness * length(convex.aabb.high - convex.aabb.low);
  const Vec3 disc = convex.disc_radius * sqrt(max(1.0 - convex.axis * convex.axis, 0.0));
  convex.aabb = Aabb{convex.aabb.low - disc, convex.aabb.high + disc}.grown(convex.radius);
  convex.half_thickness = convex.radius;
}

/// Adds the outline of all vertices that lie farthest along `normal`. Rounding splits a flat side
/// into triangles, and a body could not rest on just one of them.
void add_face(Convex& hull, const Vec3& normal) {
  const double offset = hull.extent(normal);
  std::vector<int> flat;
  for (int i = 0; i < std::ssize(hull.vertices); ++i) {
    if (dot(hull.vertices[i], normal) >= offset - hull.flatness) flat.push_back(i);
  }
  const Vec3 along = perpendicular(normal);
  const Vec3 beside = cross(normal, along);
  std::ranges::sort(flat, {}, [&](int i) {
    return std::pair(dot(hull.vertices[i], along), dot(hull.vertices[i], beside));
  });

  // Andrew's monotone chain, once in each direction.
  std::vector<int>& outline = hull.corners;
  const std::size_t first = outline.size();
  for (int side = 0; side < 2; ++side) {
    const std::size_t start = outline.size();
    for (const int next : flat) {
      while (outline.size() >= start + 2) {
        const Vec3& from = hull.vertices[outline[outline.size() - 2]];
        const Vec3 bend = cross(hull.vertices[outline.back()] - from, hull.vertices[next] - from);
        if (dot(bend, normal) > 0) break;
        outline.pop_back();
      }
      outline.push_back(next);
    }
    outline.pop_back();
    std::ranges::reverse(flat);
  }
  const int count = static_cast<int>(outline.size() - first);
  if (count >= 3) hull.faces.push_back({normal, offset, static_cast<int>(first), count});
}

void add_faces(Convex& hull, const geometry::Polyhedron& solid) {
  std::vector<std::pair<Vec3, const std::vector<int>*>> areas;
  for (const std::vector<int>& face : solid.faces) {
    const Vec3& first = solid.vertices[face[0]];
    Vec3 area(0);
    for (std::size_t i = 2; i < face.size(); ++i) {
      area += cross(solid.vertices[face[i - 1]] - first, solid.vertices[face[i]] - first);
    }
    if (square(area) > 0) areas.emplace_back(area, &face);
  }
  // The largest have the most exact normals.
  std::ranges::stable_sort(areas, {}, [](const auto& entry) { return -square(entry.first); });
  for (const auto& entry : areas) {
    const auto covers = [&](const Convex::Face& face) {
      return std::ranges::all_of(*entry.second, [&](int corner) {
        return dot(solid.vertices[corner], face.normal) >= face.offset - hull.flatness;
      });
    };
    if (std::ranges::none_of(hull.faces, covers)) add_face(hull, normalize(entry.first));
  }
}

void list_edges(Convex& solid) {
  if (solid.vertices.size() > Convex::few_vertices) return;
  solid.edges.reserve(solid.corners.size() / 2);
  for (const Convex::Face& face : solid.faces) {
    int from = solid.corners[face.first + face.count - 1];
    for (const int to : std::span(solid.corners).subspan(face.first, face.count)) {
      if (from < to)
        solid.edges.push_back({static_cast<std::uint8_t>(from), static_cast<std::uint8_t>(to)});
      from = to;
    }
  }
}

/// The farthest point in each of many directions, which are spread evenly for the points'
/// proportions.
std::vector<Vec3> outermost_of(std::span<const Vec3> points) {
  Aabb aabb;
  for (const Vec3& point : points) aabb = aabb.joined(point);
  const Vec3 size = aabb.high - aabb.low;
  const Convex cloud{.vertices = {points.begin(), points.end()}};
  std::vector<Vec3> kept;
  std::vector<char> is_kept(points.size());
  const auto keep = [&](const Vec3& direction) {
    const int index = cloud.support_vertex(direction);
    if (std::exchange(is_kept[index], 1) == 0) kept.push_back(points[index]);
  };
  for (int side = 0; side < 6; ++side) keep(Mat3(side % 2 == 0 ? 1 : -1)[side / 2]);
  constexpr int directions = most_hull_points - 6;
  for (int i = 0; i < directions; ++i)
    keep(spiral_direction(i, directions) / (size + length(size) / 64));
  return kept;
}

/// For points that span no volume.
Convex make_flat(std::span<const Vec3> points, double radius) {
  const auto farthest = [&](const auto& distance) {
    return std::ranges::max(points, {}, distance);
  };
  const Vec3 from = farthest([&](const Vec3& p) { return square(p - points[0]); });
  const Vec3 to = farthest([&](const Vec3& p) { return square(p - from); });
  if (from == to) return make_sphere(from, radius);
  const Vec3 apex = farthest([&](const Vec3& p) { return square(cross(to - from, p - from)); });
  const Vec3 area = cross(to - from, apex - from);
  if (length(area) < relative_flatness * square(to - from)) return make_rod(from, to, radius, 0);
  Convex flat{.vertices = {points.begin(), points.end()}, .radius = radius};
  measure(flat);
  add_face(flat, normalize(area));
  add_face(flat, -normalize(area));
  return flat;
}

}  // namespace

void Convex::assign(const Triangle& triangle) {
  vertices.assign(triangle.begin(), triangle.end());
  corners = {0, 1, 2, 2, 1, 0};
  const Vec3 normal = normalize(cross(triangle[1] - triangle[0], triangle[2] - triangle[0]));
  const double offset = dot(normal, triangle[0]);
  faces = {{normal, offset, 0, 3}, {-normal, -offset, 3, 3}};
  measure(*this);
}

Convex make_hull(std::span<const Vec3> points, double radius) {
  std::vector<Vec3> outermost;
  if (points.size() > most_hull_points) points = outermost = outermost_of(points);
  const auto solid = geometry::convex_hull(points);
  if (!solid) return make_flat(points, radius);
  Convex hull{.vertices = solid->vertices, .radius = radius};
  measure(hull);
  add_faces(hull, *solid);
  list_edges(hull);
  double width = hull.faces.empty() ? 0 : infinity;
  for (const Convex::Face& face : hull.faces) {
    width = std::min(width, face.offset + hull.extent(-face.normal));
  }
  hull.half_thickness += width / 2;
  return hull;
}

Convex make_box(const Pose& pose, const Vec3& half_size, double radius) {
  static const geometry::Polyhedron cube = geometry::box_polyhedron(Vec3(2));
  Convex box{.vertices = cube.vertices, .radius = radius, .is_box = true};
  for (Vec3& vertex : box.vertices) vertex = pose(vertex * half_size);
  box.faces.reserve(6);
  box.corners.reserve(24);
  for (int side = 0; side < 6; ++side) {
    const Vec3 normal = normalize(pose.basis[side / 2]) * (side % 2 == 0 ? -1.0 : 1.0);
    box.faces.push_back({normal, dot(box.vertices[cube.faces[side][0]], normal), 4 * side, 4});
    box.corners.insert(box.corners.end(), cube.faces[side].begin(), cube.faces[side].end());
  }
  measure(box);
  list_edges(box);
  box.half_thickness += std::min({half_size.x, half_size.y, half_size.z});
  return box;
}

Convex make_sphere(const Vec3& center, double radius) {
  Convex sphere{.vertices = {center}, .radius = radius};
  measure(sphere);
  return sphere;
}

Convex make_rod(const Vec3& from, const Vec3& to, double radius, double disc_radius) {
  Convex rod{.vertices = {from, to},
             .radius = radius,
             .disc_radius = disc_radius,
             .axis = direction_or(to - from, {0, 1, 0})};
  measure(rod);
  rod.half_thickness += std::min(disc_radius, distance(from, to) / 2);
  return rod;
}

}  // namespace impactlab::robust::detail
