#include "impactlab/fracture/cut/solid.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <tuple>

#include "impactlab/fracture/cut/cap.hpp"

namespace impactlab::fracture::detail {
namespace {

/// Lengths under this share of a solid's size are rounding errors.
constexpr double rounding = 1e-9;

bool has_corner_on_edge(std::span<const Corner> a, std::span<const Corner> b, double tolerance) {
  for (std::size_t i = 0; i < b.size(); ++i) {
    const Vec3& from = b[i].position;
    const Vec3 edge = b[(i + 1) % b.size()].position - from;
    if (square(edge) == 0) continue;
    for (const Corner& corner : a) {
      const double along = std::clamp(dot(corner.position - from, edge) / square(edge), 0.0, 1.0);
      if (square(from + edge * along - corner.position) <= tolerance * tolerance) return true;
    }
  }
  return false;
}

void join_at_edges(const Solid& solid, DisjointSets& sets) {
  const double tolerance = 100 * rounding * length(solid.aabb().size());
  std::vector<Aabb> boxes(solid.faces.size());
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    for (const Corner& corner : solid.corners_of(solid.faces[i])) boxes[i].add(corner.position);
  }
  for (int i = 0; i < std::ssize(boxes); ++i) {
    // Only cutting leaves corners on edges, and it leaves an inner face there.
    if (solid.faces[i].triangle != inner_face) continue;
    const auto first = solid.corners_of(solid.faces[i]);
    for (int j = 0; j < std::ssize(boxes); ++j) {
      if (!boxes[i].overlaps(boxes[j], tolerance) || sets.find(i) == sets.find(j)) continue;
      const auto second = solid.corners_of(solid.faces[j]);
      if (has_corner_on_edge(first, second, tolerance) ||
          has_corner_on_edge(second, first, tolerance)) {
        sets.join(i, j);
      }
    }
  }
}

}  // namespace

Vec3 perpendicular(const Vec3& unit) {
  return normalize(cross(unit, std::abs(unit.x) < 0.6 ? Vec3(1, 0, 0) : Vec3(0, 1, 0)));
}

Aabb Aabb::placed(const Pose& pose) const {
  const Mat3 spread(abs(pose.basis[0]), abs(pose.basis[1]), abs(pose.basis[2]));
  const Vec3 half = spread * size() / 2.0;
  return {pose(center()) - half, pose(center()) + half};
}

int Aabb::longest_axis() const {
  const Vec3 sides = size();
  if (sides.y >= sides.x && sides.y >= sides.z) return 1;
  return sides.x >= sides.z ? 0 : 2;
}

void Solid::add_face(std::span<const Vec3> points, const Plane& plane, int triangle) {
  faces.push_back(
      {static_cast<int>(corners.size()), static_cast<int>(points.size()), plane, triangle});
  for (const Vec3& point : points) corners.push_back({point, glm::vec3(plane.normal)});
}

void Solid::copy_face(const Solid& other, const Face& face) {
  faces.push_back(face);
  faces.back().first = static_cast<int>(corners.size());
  const auto polygon = other.corners_of(face);
  corners.insert(corners.end(), polygon.begin(), polygon.end());
}

void Solid::move(const Pose& pose) {
  for (Corner& corner : corners) corner = {pose(corner.position), pose.basis * Vec3(corner.normal)};
  for (Face& face : faces) {
    face.plane.normal = pose.basis * face.plane.normal;
    face.plane.offset += dot(face.plane.normal, pose.origin);
  }
}

Aabb Solid::aabb() const {
  Aabb box;
  for (const Corner& corner : corners) box.add(corner.position);
  return box;
}

double area_of(std::span<const Corner> polygon) {
  Vec3 sum(0);
  for (std::size_t i = 2; i < polygon.size(); ++i) {
    sum += cross(polygon[i - 1].position - polygon[0].position,
                 polygon[i].position - polygon[0].position);
  }
  return length(sum) / 2;
}

MassProperties measure(const Solid& solid) {
  geometry::TriangleMesh mesh;
  mesh.vertices.reserve(solid.corners.size());
  mesh.triangles.reserve(solid.corners.size());
  for (const Corner& corner : solid.corners) mesh.vertices.push_back(corner.position);
  for (const Face& face : solid.faces) {
    for (int i = 2; i < face.count; ++i)
      mesh.triangles.emplace_back(face.first, face.first + i - 1, face.first + i);
  }
  return geometry::mesh_mass(mesh);
}

void clip(std::vector<Vec3>& polygon, const Plane& plane) {
  const auto height = [&](const Vec3& point) { return dot(plane.normal, point) - plane.offset; };
  if (std::ranges::all_of(polygon, [&](const Vec3& point) { return height(point) <= 0; })) return;
  std::vector<Vec3> kept;
  kept.reserve(polygon.size() + 1);
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vec3& from = polygon[i];
    const Vec3& to = polygon[(i + 1) % polygon.size()];
    const double a = height(from);
    const double b = height(to);
    if (a <= 0) kept.push_back(from);
    if ((a < 0 && b > 0) || (a > 0 && b < 0)) kept.push_back(mix(from, to, a / (a - b)));
  }
  if (kept.size() < 3) kept.clear();
  polygon = std::move(kept);
}

Solid clip(Solid solid, const Plane& plane) {
  std::vector<double> heights(solid.corners.size());
  double lowest = infinity;
  double highest = -infinity;
  for (std::size_t i = 0; i < heights.size(); ++i) {
    heights[i] = dot(plane.normal, solid.corners[i].position) - plane.offset;
    lowest = std::min(lowest, heights[i]);
    highest = std::max(highest, heights[i]);
  }
  const double tolerance = rounding * (highest - lowest);
  if (highest <= tolerance) return solid;
  if (lowest >= -tolerance) return {};
  for (double& height : heights) height = std::abs(height) <= tolerance ? 0 : height;

  // A corner on the plane counts as cut away. Both faces of an edge get the same bits for its end.
  const auto crossing = [&](int kept, int cut) -> Corner {
    if (heights[cut] == 0) return solid.corners[cut];
    const Corner& a = solid.corners[kept];
    const Corner& b = solid.corners[cut];
    const double along = heights[kept] / (heights[kept] - heights[cut]);
    return {mix(a.position, b.position, along), mix(a.normal, b.normal, static_cast<float>(along))};
  };
  Solid part{.convex = solid.convex};
  part.corners.reserve(solid.corners.size() + 16);
  part.faces.reserve(solid.faces.size() + 1);
  std::vector<Segment> rim;
  for (Face face : solid.faces) {
    const int first = static_cast<int>(part.corners.size());
    Segment segment;
    int crossings = 0;
    for (int i = 0; i < face.count; ++i) {
      const int from = face.first + i;
      const int to = face.first + (i + 1) % face.count;
      if (heights[from] < 0) part.corners.push_back(solid.corners[from]);
      if ((heights[from] < 0) == (heights[to] < 0)) continue;
      const bool leaves = heights[from] < 0;
      const Corner corner = leaves ? crossing(from, to) : crossing(to, from);
      (leaves ? segment.to : segment.from) = corner.position;
      if (std::ssize(part.corners) == first || part.corners.back().position != corner.position)
        part.corners.push_back(corner);
      ++crossings;
    }
    if (crossings > 0 && segment.from != segment.to) rim.push_back(segment);
    face.first = first;
    face.count = static_cast<int>(part.corners.size()) - first;
    if (face.count >= 3) {
      part.faces.push_back(face);
    } else {
      part.corners.resize(first);
    }
  }
  add_cap(part, rim, plane);
  return part;
}

std::vector<Solid> lumps(Solid solid, bool conforming) {
  std::vector<Solid> found;
  if (solid.faces.empty()) return found;
  if (solid.convex) {
    found.push_back(std::move(solid));
    return found;
  }
  DisjointSets sets(solid.faces.size());
  std::map<std::array<double, 3>, int> face_at;
  for (int i = 0; i < std::ssize(solid.faces); ++i) {
    for (const Corner& corner : solid.corners_of(solid.faces[i])) {
      const Vec3& point = corner.position;
      sets.join(i, face_at.try_emplace({point.x, point.y, point.z}, i).first->second);
    }
  }
  if (!conforming && sets.count() > 1) join_at_edges(solid, sets);

  const std::vector<int> labels = sets.labels();
  std::vector<Solid> shells(sets.count());
  for (std::size_t i = 0; i < labels.size(); ++i)
    shells[labels[i]].copy_face(solid, solid.faces[i]);
  std::vector<double> volumes;
  volumes.reserve(shells.size());
  for (const Solid& shell : shells) volumes.push_back(measure(shell).volume);
  const auto largest = std::ranges::max_element(volumes) - volumes.begin();
  const auto is_lump = [&](int i) { return i == largest || volumes[i] > 1e-6 * volumes[largest]; };
  for (int i = 0; i < std::ssize(shells); ++i) {
    if (is_lump(i)) continue;
    for (const Face& face : shells[i].faces) shells[largest].copy_face(shells[i], face);
  }
  for (int i = 0; i < std::ssize(shells); ++i) {
    if (is_lump(i)) found.push_back(std::move(shells[i]));
  }
  return found;
}

Cell::Cell(Solid shape) : solid(std::move(shape)), mass(measure(solid)), aabb(solid.aabb()) {
  const geometry::PrincipalAxes principal = geometry::principal_axes(mass.inertia);
  const Vec3& moments = principal.moments;
  const Mat3 basis = mat3_cast(principal.rotation);
  std::array order{0, 1, 2};
  std::ranges::stable_sort(order, {}, [&](int axis) { return moments[axis]; });
  for (int i = 0; i < 3; ++i) {
    const double spread = (moments.x + moments.y + moments.z) / 2 - moments[order[i]];
    axes[i] = basis[order[i]];
    lengths[i] = mass.volume > 0 ? std::sqrt(12 * std::max(spread, 0.0) / mass.volume) : 0;
  }
}

double Cell::support(const Vec3& direction) const {
  double high = -infinity;
  for (const Corner& corner : solid.corners) high = std::max(high, dot(corner.position, direction));
  return high;
}

double Cell::distance_to(const Vec3& point) const {
  double height = -infinity;
  for (const Face& face : solid.faces) {
    // The planes of a concave cell's outer faces may pass through it, but not those of its cuts.
    if (solid.convex || face.triangle == inner_face)
      height = std::max(height, dot(face.plane.normal, point) - face.plane.offset);
  }
  const double outside = aabb.distance_to(point);
  return outside > 0 || !solid.convex ? std::max(height, outside) : height;
}

}  // namespace impactlab::fracture::detail
