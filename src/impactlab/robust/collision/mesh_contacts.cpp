// The half of ContactFinder that meets triangles.

#include "impactlab/robust/collision/contact_finder.hpp"

namespace impactlab::robust::detail {
namespace {

bool holds(const Triangle& triangle, const Vec3& normal, const Vec3& point, double tolerance) {
  if (std::abs(dot(point - triangle[0], normal)) > tolerance) return false;
  for (int i = 0; i < 3; ++i) {
    const Vec3 edge = triangle[(i + 1) % 3] - triangle[i];
    if (dot(cross(edge, point - triangle[i]), normal) < -tolerance * length(edge)) return false;
  }
  return true;
}

}  // namespace

/// The space over and under a triangle.
struct ContactFinder::Prism {
  Prism(const Triangle& triangle, const Vec3& normal, const Vec3& inside) : corners(triangle) {
    for (int i = 0; i < 3; ++i) inward[i] = cross(normal, triangle[(i + 1) % 3] - triangle[i]);
    is_front = dot(inside - triangle[0], normal) >= 0;
    up = is_front ? normal : -normal;
  }

  double height(const Vec3& point) const { return dot(point - corners[0], up); }
  /// How far within each side a point is, times the length of that side.
  Vec3 depths(const Vec3& point) const {
    return {dot(point - corners[0], inward[0]), dot(point - corners[1], inward[1]),
            dot(point - corners[2], inward[2])};
  }
  static bool is_within(const Vec3& depths) {
    return depths.x >= 0 && depths.y >= 0 && depths.z >= 0;
  }

  const Triangle& corners;
  std::array<Vec3, 3> inward;
  Vec3 up;  ///< Towards the body.
  bool is_front;
};

// Of a body on nearly flat ground, only a thin slice is low enough to touch. This finds the box
// around that slice, from a plane that lies over all the triangles.
Aabb ContactFinder::lowest_slice(const Convex& b, const Vec3& center, const Aabb& region) const {
  Vec3 up(0);
  for (const int index : near_) {
    const Vec3& normal = triangles_->measures(index).normal;
    up += dot(center - triangles_->all()[index].corners[0], normal) >= 0 ? normal : -normal;
  }
  up = direction_or(up, {0, 1, 0});
  double top = -infinity;
  for (const int index : near_) {
    for (const Vec3& corner : triangles_->all()[index].corners)
      top = std::max(top, dot(corner, up));
  }
  const double farthest = b.radius + encounter_->greatest_reach();
  std::array<double, Convex::few_vertices> heights;
  double lowest = infinity;
  Aabb slice;
  for (std::size_t i = 0; i < placed_.size(); ++i) {
    heights[i] = dot(placed_[i], up) - top;
    lowest = std::min(lowest, heights[i]);
    if (heights[i] < farthest) slice = slice.joined(placed_[i]);
  }
  if (slice.is_empty()) return slice;
  const auto add_edge = [&](int i, int j) {
    if ((heights[i] < farthest) == (heights[j] < farthest)) return;
    slice = slice.joined(
        mix(placed_[i], placed_[j], (farthest - heights[i]) / (heights[j] - heights[i])));
  };
  if (placed_.size() == 2) add_edge(0, 1);
  for (const auto [i, j] : b.edges) add_edge(i, j);
  // From each point of the slice, what is within reach and under the plane is a cap of a ball.
  const double rise = std::max(lowest, 0.0);
  const Vec3 spread = sqrt(max(1.0 - up * up, 0.0)) * std::sqrt(square(farthest) - square(rise));
  Aabb cap{-up * rise - spread, -up * rise + spread};
  for (int axis = 0; axis < 3; ++axis) {
    if (-up[axis] * farthest >= rise) cap.high[axis] = farthest;
    if (up[axis] * farthest >= rise) cap.low[axis] = -farthest;
  }
  if (lowest < 0) cap = {Vec3(-farthest), Vec3(farthest)};
  return {max(slice.low + cap.low, region.low), min(slice.high + cap.high, region.high)};
}

void ContactFinder::collide_mesh(NearTriangles& triangles, const Convex& b, const Aabb& region) {
  const Encounter& encounter = *encounter_;
  const Pose& b_in_a = encounter.b_in_a;
  const Vec3 center = b_in_a(b.center);
  const bool is_small = b.vertices.size() <= Convex::few_vertices && b.disc_radius == 0;
  const bool can_clip = is_small && b.radius == 0 && !b.edges.empty() && encounter.smooth_meshes;
  placed_.clear();
  for (int i = 0; is_small && i < std::ssize(b.vertices); ++i)
    placed_.push_back(b_in_a(b.vertices[i]));
  const double farthest = b.radius + encounter.greatest_reach();

  triangles_ = &triangles;
  near_.clear();
  for (int index = 0; index < std::ssize(triangles.all()); ++index) {
    if (triangles.measures(index).aabb.overlaps(region)) near_.push_back(index);
  }
  const bool can_slice = is_small && near_.size() > 2 && (placed_.size() <= 2 || !b.edges.empty());
  const Aabb slice = can_slice ? lowest_slice(b, center, region) : region;
  for (const int index : near_) {
    const Facet& facet = triangles.all()[index];
    if (!triangles.measures(index).aabb.overlaps(slice)) continue;
    const Prism prism(facet.corners, triangles.measures(index).normal, center);
    if (is_small) {
      double lowest = infinity;
      for (const Vec3& vertex : placed_) lowest = std::min(lowest, prism.height(vertex));
      if (lowest - b.radius > encounter.reach(prism.up)) continue;
      Vec3 depths(-infinity);
      for (const Vec3& vertex : placed_) depths = max(depths, prism.depths(vertex));
      const double room = square(farthest) - square(std::max(lowest, 0.0));
      const auto is_beyond = [&](int side) {
        return depths[side] < 0 && square(depths[side]) > room * square(prism.inward[side]);
      };
      if (is_beyond(0) || is_beyond(1) || is_beyond(2)) continue;
    }
    origin_.feature_a = facet.feature;
    if (can_clip && triangles.is_smooth(index, prism.is_front, region) && clip_to(prism, b, slice))
      continue;
    collide_triangle(prism, b);
  }
}

// Over a smooth surface, the height of a polyhedron is least at one of its corners, where one of
// its edges leaves a triangle, or above a corner of the triangle. That needs no search.
bool ContactFinder::clip_to(const Prism& prism, const Convex& b, const Aabb& slice) {
  const Encounter& encounter = *encounter_;
  const double reach = encounter.reach(prism.up);
  std::array<Vec3, Convex::few_vertices> depths;
  std::array<double, Convex::few_vertices> heights;
  // Bits for the sides that a vertex is beyond, and one for being out of reach.
  constexpr unsigned too_high = 8;
  std::array<unsigned, Convex::few_vertices> codes;
  candidates_.clear();
  const auto add = [&](const Vec3& point, double height) {
    if (height < reach) candidates_.push_back({point, height, 0});
  };
  for (std::size_t i = 0; i < placed_.size(); ++i) {
    depths[i] = prism.depths(placed_[i]);
    heights[i] = prism.height(placed_[i]);
    codes[i] = (depths[i].x < 0 ? 1U : 0U) | (depths[i].y < 0 ? 2U : 0U) |
               (depths[i].z < 0 ? 4U : 0U) | (heights[i] >= reach ? too_high : 0U);
    if (codes[i] == 0) add(placed_[i], heights[i]);
  }
  for (const auto [i, j] : b.edges) {
    if ((codes[i] & codes[j]) != 0) continue;
    for (unsigned sides = (codes[i] ^ codes[j]) & ~too_high; sides != 0; sides &= sides - 1) {
      const int side = std::countr_zero(sides);
      const double share = depths[i][side] / (depths[i][side] - depths[j][side]);
      Vec3 there = mix(depths[i], depths[j], share);
      there[side] = 0;
      if (!Prism::is_within(there)) continue;
      add(mix(placed_[i], placed_[j], share), heights[i] + (heights[j] - heights[i]) * share);
    }
  }
  const Vec3 up = prism.up * encounter.b_in_a.basis;
  for (const Vec3& corner : prism.corners) {
    if (!slice.contains({corner, corner})) continue;
    const Vec3 start = encounter.b_in_a.to_local(corner);
    double enter = -infinity;
    double leave = reach;
    for (const Convex::Face& face : b.faces) {
      const double slope = dot(face.normal, up);
      const double room = face.offset - dot(face.normal, start);
      if (slope < 0) {
        enter = std::max(enter, room / slope);
      } else if (room < leave * slope) {
        leave = slope > 0 ? room / slope : -infinity;
      }
      if (enter > leave) break;
    }
    if (enter <= leave) add(corner + prism.up * enter, enter);
  }

  // What lies far behind a triangle may have got there around a rim, without touching it.
  const double deep = -4 * encounter.slop;
  if (std::ranges::any_of(candidates_, [&](const Candidate& c) { return c.separation < deep; })) {
    return false;
  }
  file_candidates(prism.up, true);
  return true;
}

void ContactFinder::collide_triangle(const Prism& prism, const Convex& b) {
  const Encounter& encounter = *encounter_;
  const Pose& b_in_a = encounter.b_in_a;
  const Vec3& up = prism.up;
  const Vec3 lowest = b_in_a(b.support(-up * b_in_a.basis));
  const double height = prism.height(lowest) - b.radius;
  if (height > encounter.reach(up)) return;
  const bool is_ball = b.vertices.size() == 1;

  // A body's lowest point that lies over the triangle is its nearest.
  if (height > -encounter.shallow && Prism::is_within(prism.depths(lowest))) {
    if (!is_ball) triangle_.assign(prism.corners);
    add_contact(is_ball ? b : triangle_, b,
                {height, up, lowest - up * (height + b.radius), lowest});
    return;
  }

  // For a round body, the direction to its centre is the best axis there is.
  const Vec3 center = b_in_a(b.center);
  const Vec3 nearest = nearest_point(prism.corners, center);
  const double distance = glm::distance(center, nearest);
  const Vec3 axis = direction_or(center - nearest, up);
  const Vec3 own = -axis * b_in_a.basis;
  Separation separation{distance - (b.extent(own) - dot(b.center, own)) - b.radius, axis, nearest,
                        center};
  if (separation.distance > encounter.reach(axis)) return;
  triangle_.assign(prism.corners);
  if (!is_ball) {
    SeparationCache cache{.axis = up};
    separation = find_separation(triangle_, b, b_in_a, encounter.shallow, cache);
    if (separation.distance > encounter.reach(separation.normal)) return;
  }

  const bool at_edge = encounter.smooth_meshes && dot(separation.normal, up) <= 1 - 1e-9;
  if (at_edge && is_inner_edge(separation)) {
    // Only the triangle's face is part of the surface here.
    candidates_.clear();
    add_patch(triangle_, b, b_in_a, {height, up, triangle_.center, lowest}, encounter.reach(up),
              candidates_);
    if (is_ball && dot(encounter.drift, up) < -height) {
      candidates_.push_back({lowest, height, b.radius});
    }
    const double deepest = std::min(separation.distance, 0.0) - encounter.slop;
    std::erase_if(candidates_,
                  [&](const Candidate& candidate) { return candidate.separation < deepest; });
    file_candidates(up);
  } else if (at_edge && passing_axis(triangle_, b, separation)) {
    saw_near_miss_ = true;
  } else {
    add_contact(triangle_, b, separation);
  }
}

// A real edge or corner is the mesh's farthest point along the contact's normal, at least among the
// triangles that meet there. This holds at T-junctions too.
bool ContactFinder::is_inner_edge(const Separation& separation) const {
  constexpr double least_rise = 1e-4;
  const double tolerance = encounter_->slop / 8;
  const Aabb place = Aabb{separation.on_a, separation.on_a}.grown(tolerance);
  return std::ranges::any_of(near_, [&](int index) {
    const Facet& facet = triangles_->all()[index];
    const auto& [aabb, normal] = triangles_->measures(index);
    const auto rises = [&](const Vec3& corner) {
      const double rise = dot(corner - separation.on_a, separation.normal);
      return rise > 1e-6 && square(rise) > square(least_rise) * square(corner - separation.on_a);
    };
    return aabb.overlaps(place) && std::ranges::any_of(facet.corners, rises) &&
           holds(facet.corners, normal, separation.on_a, tolerance);
  });
}

}  // namespace impactlab::robust::detail
