#include "impactlab/robust/collision/contact_finder.hpp"

#include <optional>

namespace impactlab::robust::detail {
namespace {

/// Patches whose normals agree to this cosine make one manifold.
constexpr double same_normal = 0.99995;
/// They are searched one by one, which for more would cost what they save.
constexpr std::size_t most_piece_caches = 64;

/// A contact found ahead of time stands for a whole plane, so it would stop a body that is only
/// going to slide or fly past: at the seam between two floor tiles, say. This looks for another
/// axis that keeps the two apart throughout the step.
std::optional<Vec3> passing_axis(const Convex& a, const Convex& b, const Encounter& encounter,
                                 const Separation& separation) {
  constexpr double least_speed = 0.02;
  constexpr double glancing = 0.1;
  const double approach = -dot(encounter.drift, separation.normal);
  if (approach <= least_speed * encounter.step || approach < separation.distance)
    return std::nullopt;
  const double needed = encounter.swing - encounter.slop;
  if (separation.distance < needed) return std::nullopt;

  const auto passes = [&](const Vec3& axis) {
    const double closing = std::max(0.0, -dot(encounter.drift, axis));
    return closing < glancing * approach &&
           separation_along(a, b, encounter.b_in_a, axis) - closing > needed;
  };
  for (const Convex::Face& face : a.faces) {
    if (dot(face.normal, separation.normal) > -glancing && passes(face.normal)) return face.normal;
  }
  const Vec3 aside =
      direction_or(across(separation.normal, normalize(encounter.drift)), separation.normal);
  if (passes(aside)) return aside;
  return std::nullopt;
}

SeparationCache recall(const std::vector<PieceCache>* caches, int piece_a, int piece_b) {
  if (caches == nullptr) return {};
  const auto found = std::ranges::find_if(*caches, [&](const PieceCache& entry) {
    return entry.piece_a == piece_a && entry.piece_b == piece_b;
  });
  return found == caches->end() ? SeparationCache{} : found->cache;
}

/// A quick test along the axes, and along the direction from the triangle's nearest point to the
/// centre of `b`, which for a round body is the best there is.
bool is_out_of_reach(const Triangle& triangle, const Convex& b, const Aabb& region,
                     const Encounter& encounter) {
  if (!Aabb{}.joined(triangle[0]).joined(triangle[1]).joined(triangle[2]).overlaps(region))
    return true;
  const Vec3 center = encounter.b_in_a(b.center);
  const Vec3 away = center - nearest_point(triangle, center);
  const double distance = length(away);
  if (distance <= b.half_thickness) return false;
  const Vec3 axis = away / distance;
  const Vec3 own = -axis * encounter.b_in_a.basis;
  return distance - (b.extent(own) - dot(b.center, own)) - b.radius > encounter.reach(axis);
}

bool lies_within(const Convex& triangle, const Vec3& point) {
  const std::vector<Vec3>& corners = triangle.vertices;
  for (int i = 0, last = 2; i < 3; last = i++) {
    if (dot(cross(corners[i] - corners[last], point - corners[last]), triangle.faces[0].normal) < 0)
      return false;
  }
  return true;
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
                                        const Encounter& encounter, SeparationCache& cache,
                                        std::vector<PieceCache>* piece_caches) {
  encounter_ = &encounter;
  saw_near_miss_ = false;
  patch_count_ = 0;
  if (a.is_convex() && b.is_convex()) {
    collide(a.pieces[0], b.pieces[0], cache);
  } else {
    const double reach = encounter.greatest_reach();
    const Pose a_in_b = Pose{}.seen_from(encounter.b_in_a);
    piece_caches_.clear();
    b.tree.query(a.aabb.grown(reach).placed(a_in_b), [&](int index) {
      const Convex& piece = b.pieces[index];
      const Aabb region =
          (b.is_convex() ? b.aabb_at(encounter.b_in_a) : piece.aabb.placed(encounter.b_in_a))
              .grown(reach);
      a.tree.query(region, [&](int other) {
        if (!a.pieces[other].aabb.placed(a_in_b).overlaps(piece.aabb.grown(reach))) return;
        piece_caches_.push_back({other, index, recall(piece_caches, other, index)});
        collide(a.pieces[other], piece, piece_caches_.back().cache);
      });
      a.find_triangles(region, triangles_);
      for (const Triangle& triangle : triangles_) {
        if (is_out_of_reach(triangle, piece, region, encounter)) continue;
        triangle_.assign(triangle);
        collide_triangle(piece);
      }
    });
    if (piece_caches != nullptr && piece_caches_.size() <= most_piece_caches)
      *piece_caches = piece_caches_;
  }

  manifolds_.clear();
  for (Patch& patch : std::span(patches_).first(patch_count_)) {
    reduce_patch(patch.candidates, patch.normal, encounter.slop);
    Manifold& manifold = manifolds_.emplace_back();
    manifold.normal = patch.normal;
    for (const Candidate& candidate : patch.candidates) {
      manifold.storage[manifold.count++] = {
          .on_b = encounter.b_in_a.to_local(candidate.on_b),
          .level = dot(candidate.on_b, patch.normal) - candidate.separation,
          .radius = static_cast<float>(candidate.radius),
          .separation = static_cast<float>(candidate.separation)};
    }
  }
  return manifolds_;
}

void ContactFinder::collide(const Convex& a, const Convex& b, SeparationCache& cache) {
  const Encounter& encounter = *encounter_;
  if (cache.axis != Vec3(0) &&
      separation_along(a, b, encounter.b_in_a, cache.axis) > encounter.reach(cache.axis)) {
    return;
  }
  const Separation separation = find_separation(a, b, encounter.b_in_a, encounter.shallow, cache);
  if (separation.distance > encounter.reach(separation.normal)) return;
  if (const std::optional<Vec3> axis = passing_axis(a, b, encounter, separation)) {
    cache = {.axis = *axis};
    saw_near_miss_ = true;
    return;
  }
  add_contact(a, b, separation);
}

void ContactFinder::collide_triangle(const Convex& b) {
  const Encounter& encounter = *encounter_;
  const Pose& b_in_a = encounter.b_in_a;
  const Convex::Face& front = triangle_.faces[0];
  const Vec3 up = dot(b_in_a(b.center), front.normal) < front.offset ? -front.normal : front.normal;
  const double height = separation_along(triangle_, b, b_in_a, up);
  if (height > encounter.reach(up)) return;

  // A body's lowest point that lies over the triangle is its nearest.
  const Vec3 lowest = b_in_a(b.support(-up * b_in_a.basis));
  const Vec3 foot = lowest - up * (height + b.radius);
  if (height > -encounter.shallow && lies_within(triangle_, foot)) {
    add_contact(triangle_, b, {height, up, foot, lowest});
    return;
  }

  SeparationCache cache{.axis = up};
  const Separation separation = find_separation(triangle_, b, b_in_a, encounter.shallow, cache);
  if (separation.distance > encounter.reach(separation.normal)) return;
  const bool at_edge = encounter.smooth_meshes && dot(separation.normal, up) <= 1 - 1e-9;
  if (at_edge && is_inner_edge(separation)) {
    // Only the triangle's face is part of the surface here.
    candidates_.clear();
    add_patch(triangle_, b, b_in_a, {height, up, triangle_.center, lowest}, encounter.reach(up),
              candidates_);
    if (b.vertices.size() == 1 && dot(encounter.drift, up) < -height) {
      candidates_.push_back({lowest, height, b.radius});
    }
    const double deepest = std::min(separation.distance, 0.0) - encounter.slop;
    std::erase_if(candidates_,
                  [&](const Candidate& candidate) { return candidate.separation < deepest; });
    file_candidates(up);
  } else if (at_edge && passing_axis(triangle_, b, encounter, separation)) {
    saw_near_miss_ = true;
  } else {
    add_contact(triangle_, b, separation);
  }
}

// A real edge or corner is the mesh's farthest point along the contact's normal, at least among the
// triangles that meet there. This needs no table of neighbours, and holds at T-junctions too.
bool ContactFinder::is_inner_edge(const Separation& separation) const {
  constexpr double least_rise = 1e-4;
  return std::ranges::any_of(triangles_, [&](const Triangle& triangle) {
    const auto rises = [&](const Vec3& corner) {
      const double rise = dot(corner - separation.on_a, separation.normal);
      return rise > 1e-6 && square(rise) > square(least_rise) * square(corner - separation.on_a);
    };
    return std::ranges::any_of(triangle, rises) &&
           holds(triangle, separation.on_a, encounter_->slop / 8);
  });
}

void ContactFinder::add_contact(const Convex& a, const Convex& b, const Separation& separation) {
  candidates_.clear();
  add_patch(a, b, encounter_->b_in_a, separation, encounter_->reach(separation.normal),
            candidates_);
  const double as_deep = separation.distance + encounter_->slop / 16;
  if (std::ranges::none_of(candidates_, [&](const Candidate& candidate) {
        return candidate.separation < as_deep;
      })) {
    candidates_.push_back({separation.on_b, separation.distance, b.radius});
  }
  file_candidates(separation.normal);
}

void ContactFinder::file_candidates(const Vec3& normal) {
  if (candidates_.empty()) return;
  for (Patch& patch : std::span(patches_).first(patch_count_)) {
    if (dot(patch.normal, normal) > same_normal) {
      patch.candidates.insert(patch.candidates.end(), candidates_.begin(), candidates_.end());
      return;
    }
  }
  if (patch_count_ == patches_.size()) patches_.emplace_back();
  Patch& patch = patches_[patch_count_++];
  patch.normal = normal;
  patch.candidates.swap(candidates_);
}

}  // namespace impactlab::robust::detail
