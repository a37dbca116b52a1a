#include "impactlab/robust/collision/separation.hpp"

#include <optional>

namespace impactlab::robust::detail {
namespace {

constexpr double precision = 1e-8;
/// Cores nearer than this give no reliable direction.
constexpr double touching = 1e-6;
/// How far apart overlapping cores are set, to find their nearest features.
constexpr double lift = 2e-5;

/// A point of the difference of the two cores.
struct Corner {
  Vec3 difference;
  Vec3 on_a;
  int vertex_a;
  int vertex_b;
};

/// The part of a simplex that is nearest to the origin.
struct Nearest {
  Vec3 point;
  int count;
  std::array<int, 3> corners;
  std::array<double, 3> weights;
};

using Corners = std::array<Corner, 4>;

Nearest nearest_on_edge(const Corners& corners, int i, int j) {
  const Vec3& from = corners[i].difference;
  const Vec3 edge = corners[j].difference - from;
  const double along = -dot(from, edge);
  if (along <= 0) return {from, 1, {i}, {1}};
  if (along >= square(edge)) return {corners[j].difference, 1, {j}, {1}};
  const double share = along / square(edge);
  return {from + edge * share, 2, {i, j}, {1 - share, share}};
}

Nearest nearest_on_triangle(const Corners& corners, int i, int j, int k) {
  const Vec3& p = corners[i].difference;
  const Vec3& q = corners[j].difference;
  const Vec3& r = corners[k].difference;
  const Vec3 normal = cross(q - p, r - p);
  const double area = square(normal);
  const bool is_flat = area <= 1e-20 * square(q - p) * square(r - p);
  const std::array<double, 3> weights{dot(cross(q, r - q), normal), dot(cross(r, p - r), normal),
                                      dot(cross(p, q - p), normal)};
  if (!is_flat && weights[0] >= 0 && weights[1] >= 0 && weights[2] >= 0) {
    const double scale = 1 / area;
    return {normal * (dot(p, normal) * scale),
            3,
            {i, j, k},
            {weights[0] * scale, weights[1] * scale, weights[2] * scale}};
  }
  const std::array<int, 5> ring{i, j, k, i, j};
  Nearest best{Vec3(infinity), 1, {i}, {1}};
  for (int side = 0; side < 3; ++side) {
    if (!is_flat && weights[side] >= 0) continue;
    const Nearest edge = nearest_on_edge(corners, ring[side + 1], ring[side + 2]);
    if (square(edge.point) < square(best.point)) best = edge;
  }
  return best;
}

/// The last corner is the newest, so the answer lies on a side that has it.
Nearest nearest_on_tetrahedron(const Corners& corners) {
  Nearest best{Vec3(infinity), 0, {}, {}};
  const Vec3& apex = corners[3].difference;
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const Vec3 normal = cross(corners[i].difference - apex, corners[j].difference - apex);
    const double inward = dot(normal, corners[(i + 2) % 3].difference - apex);
    if (inward * dot(normal, apex) < 0 && square(inward) > 1e-22 * square(normal)) continue;
    const Nearest side = nearest_on_triangle(corners, i, j, 3);
    if (square(side.point) < square(best.point)) best = side;
  }
  if (best.count == 0) best.point = Vec3(0);
  return best;
}

Nearest nearest_on(const Corners& corners, int count) {
  if (count == 1) return {corners[0].difference, 1, {0}, {1}};
  if (count == 2) return nearest_on_edge(corners, 0, 1);
  return count == 3 ? nearest_on_triangle(corners, 0, 1, 2) : nearest_on_tetrahedron(corners);
}

Corner support_corner(const Convex& a, const Convex& b, const Pose& b_in_a, const Vec3& direction) {
  const Vec3 against = -direction * b_in_a.basis;
  const int vertex_a = a.support_vertex(direction);
  const int vertex_b = b.support_vertex(against);
  Vec3 on_a = a.vertices[vertex_a];
  Vec3 on_b = b.vertices[vertex_b];
  if (a.disc_radius > 0) on_a += a.rim(direction);
  if (b.disc_radius > 0) on_b += b.rim(against);
  return {on_a - b_in_a(on_b), on_a, vertex_a, vertex_b};
}

/// The Gilbert-Johnson-Keerthi search, on the cores. Nothing if they touch.
std::optional<Separation> nearest_points(const Convex& a, const Convex& b, const Pose& b_in_a,
                                         SeparationCache& cache) {
  constexpr int most_rounds = 48;
  Corners corners;
  int count = a.disc_radius > 0 || b.disc_radius > 0 ? 0 : cache.count;
  for (int i = 0; i < count; ++i) {
    const Vec3& on_a = a.vertices[cache.vertices_a[i]];
    corners[i] = {on_a - b_in_a(b.vertices[cache.vertices_b[i]]), on_a, cache.vertices_a[i],
                  cache.vertices_b[i]};
  }
  if (count == 0) corners[count++] = support_corner(a, b, b_in_a, cache.axis);

  Separation separation{.distance = infinity};
  for (int round = 0; round < most_rounds; ++round) {
    const Nearest nearest = nearest_on(corners, count);
    const double distance = length(nearest.point);
    if (distance < touching) return std::nullopt;
    if (!(distance < separation.distance)) break;

    separation = {distance, nearest.point * (-1 / distance)};
    std::array<Corner, 3> kept;
    count = cache.count = nearest.count;
    for (int i = 0; i < count; ++i) kept[i] = corners[nearest.corners[i]];
    for (int i = 0; i < count; ++i) {
      corners[i] = kept[i];
      separation.on_a += kept[i].on_a * nearest.weights[i];
      cache.vertices_a[i] = kept[i].vertex_a;
      cache.vertices_b[i] = kept[i].vertex_b;
    }
    corners[count] = support_corner(a, b, b_in_a, separation.normal);
    if (distance + dot(corners[count++].difference, separation.normal) < precision) break;
  }
  separation.on_b = separation.on_a + separation.normal * separation.distance;
  return separation;
}

/// An axis, and the separation that the surfaces have along it.
struct Trial {
  double separation = -infinity;
  Vec3 axis{0};
};

/// The best few of the faces' normals and of the directions that suit rods, the best first.
std::array<Trial, 9> best_axes(const Convex& a, const Convex& b, const Pose& b_in_a) {
  std::array<Trial, 9> best;
  const auto consider = [&](Trial trial) {
    if (trial.separation <= best.back().separation) return;
    for (Trial& kept : best) {
      if (trial.separation > kept.separation) std::swap(trial, kept);
    }
  };
  const auto trial_of = [&](const Vec3& axis) {
    return Trial{separation_along(a, b, b_in_a, axis), axis};
  };
  // A solid's extent along its own face's normal is known.
  const double radii = a.radius + b.radius;
  for (const Convex::Face& face : a.faces) {
    const double lowest = dot(b_in_a.origin, face.normal) - b.extent(-face.normal * b_in_a.basis);
    consider({lowest - face.offset - radii, face.normal});
  }
  for (const Convex::Face& face : b.faces) {
    const Vec3 axis = -(b_in_a.basis * face.normal);
    consider({dot(b_in_a.origin, axis) - face.offset - a.extent(axis) - radii, axis});
  }
  const Vec3 between = b_in_a(b.center) - a.center;
  const Vec3 axis_b = b_in_a.basis * b.axis;
  for (const Vec3& rod : {a.axis, axis_b, direction_or(cross(a.axis, axis_b), Vec3(0))}) {
    if (rod == Vec3(0)) continue;
    consider(trial_of(dot(rod, between) < 0 ? -rod : rod));
    consider(trial_of(direction_or(across(between, rod), perpendicular(rod))));
  }
  return best;
}

/// Pulls overlapping cores just clear along the cached axis, which leaves the separation `known`.
/// The direction between their nearest points is then a better axis, and on flat features the exact
/// one. So one search serves every shape, and a resting pair needs a single round of it.
Separation descend(const Convex& a, const Convex& b, const Pose& b_in_a, double known,
                   SeparationCache& cache) {
  constexpr int most_rounds = 12;
  const double radii = a.radius + b.radius;
  std::optional<Separation> best;
  for (int round = 0; round < most_rounds; ++round) {
    const Vec3 shift = cache.axis * std::max(0.0, lift - known - radii);
    const std::optional<Separation> separation =
        nearest_points(a, b, {b_in_a.basis, b_in_a.origin + shift}, cache);
    if (!separation) break;
    const double distance = separation->distance - dot(shift, separation->normal) - radii;
    best = Separation{distance, separation->normal, separation->on_a, separation->on_b - shift};
    // Three corners mean a flat feature, whose normal another round would only confirm.
    const bool settled = distance - known < precision ||
                         (cache.count == 3 && dot(separation->normal, cache.axis) > 0.999);
    cache.axis = separation->normal;
    known = distance;
    if (settled) break;
  }
  if (best) return *best;
  const Vec3 on_b = b_in_a(b.support(-cache.axis * b_in_a.basis));
  return {known, cache.axis, on_b - cache.axis * (known + radii), on_b};
}

}  // namespace

Vec3 nearest_point(const Triangle& triangle, const Vec3& point) {
  Corners corners;
  for (int i = 0; i < 3; ++i) corners[i].difference = triangle[i] - point;
  return point + nearest_on_triangle(corners, 0, 1, 2).point;
}

Separation find_separation(const Convex& a, const Convex& b, const Pose& b_in_a, double shallow,
                           SeparationCache& cache) {
  const double radii = a.radius + b.radius;
  const bool is_new = cache.axis == Vec3(0);
  if (is_new) cache.axis = direction_or(b_in_a(b.center) - a.center, {0, 1, 0});
  const Trial held{separation_along(a, b, b_in_a, cache.axis), cache.axis};
  if (!is_new && held.separation + radii <= lift && held.separation + radii >= -shallow) {
    return descend(a, b, b_in_a, held.separation, cache);
  }
  if (std::optional<Separation> separation = nearest_points(a, b, b_in_a, cache)) {
    separation->distance -= radii;
    cache.axis = separation->normal;
    return *separation;
  }

  const auto faces = best_axes(a, b, b_in_a);
  const bool holds = held.separation >= faces[0].separation;
  if (!holds) cache = {.axis = faces[0].axis};
  Separation best = descend(a, b, b_in_a, std::max(held.separation, faces[0].separation), cache);
  if (!is_new) return best;
  // A descent can end at an axis that is only better than its neighbours. A pair that was followed
  // from before it touched is on the right one; a new pair tries other starts.
  constexpr double slight = 1e-3;
  for (const Trial& start : std::span(faces).subspan(holds ? 0 : 1)) {
    if (best.distance + radii >= -slight || start.separation == -infinity) break;
    SeparationCache other{.axis = start.axis};
    if (const Separation separation = descend(a, b, b_in_a, start.separation, other);
        separation.distance > best.distance) {
      best = separation;
      cache = other;
    }
  }
  return best;
}

}  // namespace impactlab::robust::detail
