#include "impactlab/robust/collision/contact_finder.hpp"

#include <optional>

namespace impactlab::robust::detail {
namespace {

/// Patches whose normals agree to this cosine make one manifold.
constexpr double same_normal = 0.99995;

/// A contact found ahead of time stands for a whole plane, so it would stop a body that is only
/// going to slide or fly past: at the seam between two floor tiles, say. This looks for another
/// axis that keeps the two apart throughout the step.
std::optional<Vec3> passing_axis(const Convex& a, const Convex& b, const Encounter& encounter,
                                 const Gap& gap) {
  constexpr double least_speed = 0.02;
  constexpr double glancing = 0.1;
  const double approach = -dot(encounter.drift, gap.normal);
  if (approach <= least_speed * encounter.step || approach < gap.distance) return std::nullopt;
  const double needed = encounter.swing - encounter.tolerance;
  if (gap.distance < needed) return std::nullopt;

  const auto passes = [&](const Vec3& axis) {
    const double closing = std::max(0.0, -dot(encounter.drift, axis));
    return closing < glancing * approach &&
           gap_along(a, b, encounter.b_in_a, axis) - closing > needed;
  };
  for (const Convex::Face& face : a.faces) {
    if (dot(face.normal, gap.normal) > -glancing && passes(face.normal)) return face.normal;
  }
  const Vec3 aside = direction_or(across(gap.normal, normalize(encounter.drift)), gap.normal);
  if (passes(aside)) return aside;
  return std::nullopt;
}

bool holds(const Triangle& triangle, const Vec3& point, double tolerance) {
  const Vec3 normal = normalize(cross(triangle[1] - triangle[0], triangle[2] - triangle[0]));
  if (std::abs(dot(point - triangle[0], normal)) > tolerance) return false;
  for (int i = 0; i < 3; ++i) {
    const Vec3 edge = triangle[(i + 1) % 3] - triangle[i];
    if (dot(cross(edge, point - triangle[i]), normal) < -tolerance * length(edge)) return false;
  }
  return true;
}

}  // namespace

std::span<Manifold> ContactFinder::find(const Collider& a, const Collider& b,
                                        const Encounter& encounter, GapCache& cache) {
  encounter_ = &encounter;
  saw_near_miss_ = false;
  patch_count_ = 0;
  if (a.is_convex() && b.is_convex()) {
    collide(a.pieces[0], b.pieces[0], cache);
  } else {
    const double reach = encounter.greatest_reach();
    b.tree.query(a.box.grown(reach).placed(Pose{}.seen_from(encounter.b_in_a)), [&](int index) {
      const Convex& piece = b.pieces[index];
      const Box region = piece.box.placed(encounter.b_in_a).grown(reach);
      a.tree.query(region, [&](int other) {
        GapCache fresh;
        collide(a.pieces[other], piece, fresh);
      });
      a.find_triangles(region, triangles_);
      for (const Triangle& triangle : triangles_) {
        triangle_.assign(triangle);
        if (triangle_.box.overlaps(region)) collide_triangle(piece);
      }
    });
  }

  manifolds_.clear();
  for (Patch& patch : std::span(patches_).first(patch_count_)) {
    reduce_patch(patch.spots, patch.normal, encounter.tolerance);
    Manifold& manifold = manifolds_.emplace_back();
    manifold.normal = patch.normal;
    for (const Spot& spot : patch.spots) {
      manifold.storage[manifold.count++] = {.on_b = encounter.b_in_a.to_local(spot.on_b),
                                            .level = dot(spot.on_b, patch.normal) - spot.separation,
                                            .radius = static_cast<float>(spot.radius),
                                            .separation = static_cast<float>(spot.separation)};
    }
  }
  return manifolds_;
}

void ContactFinder::collide(const Convex& a, const Convex& b, GapCache& cache) {
  const Encounter& encounter = *encounter_;
  if (cache.axis != Vec3(0) &&
      gap_along(a, b, encounter.b_in_a, cache.axis) > encounter.reach(cache.axis)) {
    return;
  }
  const Gap gap = find_gap(a, b, encounter.b_in_a, encounter.shallow, cache);
  if (gap.distance > encounter.reach(gap.normal)) return;
  if (const std::optional<Vec3> axis = passing_axis(a, b, encounter, gap)) {
    cache = {.axis = *axis};
    saw_near_miss_ = true;
    return;
  }
  add_contact(a, b, gap);
}

void ContactFinder::collide_triangle(const Convex& b) {
  const Encounter& encounter = *encounter_;
  const Pose& b_in_a = encounter.b_in_a;
  const Convex::Face& front = triangle_.faces[0];
  const Vec3 up = dot(b_in_a(b.center), front.normal) < front.offset ? -front.normal : front.normal;
  const double height = gap_along(triangle_, b, b_in_a, up);
  if (height > encounter.reach(up)) return;

  GapCache cache{.axis = up};
  const Gap gap = find_gap(triangle_, b, b_in_a, encounter.shallow, cache);
  if (gap.distance > encounter.reach(gap.normal)) return;
  const bool at_edge = encounter.smooth_meshes && dot(gap.normal, up) <= 1 - 1e-9;
  if (at_edge && is_inner_edge(gap)) {
    // Only the triangle's face is part of the surface here.
    const Vec3 lowest = b_in_a(b.support(-up * b_in_a.basis));
    spots_.clear();
    add_patch(triangle_, b, b_in_a, {height, up, triangle_.center, lowest}, encounter.reach(up),
              spots_);
    if (b.vertices.size() == 1 && dot(encounter.drift, up) < -height) {
      spots_.push_back({lowest, height, b.radius});
    }
    const double deepest = std::min(gap.distance, 0.0) - encounter.tolerance;
    std::erase_if(spots_, [&](const Spot& spot) { return spot.separation < deepest; });
    file_spots(up);
  } else if (at_edge && passing_axis(triangle_, b, encounter, gap)) {
    saw_near_miss_ = true;
  } else {
    add_contact(triangle_, b, gap);
  }
}

// A real edge or corner is the mesh's farthest point along the contact's normal, at least among the
// triangles that meet there. This needs no table of neighbours, and holds at T-junctions too.
bool ContactFinder::is_inner_edge(const Gap& gap) const {
  constexpr double least_rise = 1e-4;
  return std::ranges::any_of(triangles_, [&](const Triangle& triangle) {
    const auto rises = [&](const Vec3& corner) {
      const double rise = dot(corner - gap.on_a, gap.normal);
      return rise > 1e-6 && square(rise) > square(least_rise) * square(corner - gap.on_a);
    };
    return std::ranges::any_of(triangle, rises) &&
           holds(triangle, gap.on_a, encounter_->tolerance / 8);
  });
}

void ContactFinder::add_contact(const Convex& a, const Convex& b, const Gap& gap) {
  spots_.clear();
  add_patch(a, b, encounter_->b_in_a, gap, encounter_->reach(gap.normal), spots_);
  const double as_deep = gap.distance + encounter_->tolerance / 16;
  if (std::ranges::none_of(spots_, [&](const Spot& spot) { return spot.separation < as_deep; })) {
    spots_.push_back({gap.on_b, gap.distance, b.radius});
  }
  file_spots(gap.normal);
}

void ContactFinder::file_spots(const Vec3& normal) {
  if (spots_.empty()) return;
  for (Patch& patch : std::span(patches_).first(patch_count_)) {
    if (dot(patch.normal, normal) > same_normal) {
      patch.spots.insert(patch.spots.end(), spots_.begin(), spots_.end());
      return;
    }
  }
  if (patch_count_ == patches_.size()) patches_.emplace_back();
  Patch& patch = patches_[patch_count_++];
  patch.normal = normal;
  patch.spots.swap(spots_);
}

}  // namespace impactlab::robust::detail
