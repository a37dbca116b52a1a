#include "impactlab/robust/collision/contact_finder.hpp"

namespace impactlab::robust::detail {
namespace {

/// Patches whose normals agree to this cosine make one manifold.
constexpr double same_normal = 0.99995;
/// They are searched one by one, which for more would cost what they save.
constexpr std::size_t most_piece_caches = 64;
constexpr std::size_t most_pieces_with_triangles = 16;

SeparationCache recall(const PartCache* parts, int piece_a, int piece_b) {
  if (parts == nullptr) return {};
  const auto found = std::ranges::find_if(parts->pieces, [&](const PieceCache& entry) {
    return entry.piece_a == piece_a && entry.piece_b == piece_b;
  });
  return found == parts->pieces.end() ? SeparationCache{} : found->cache;
}

}  // namespace

std::span<Manifold> ContactFinder::find(const Collider& a, const Collider& b,
                                        const Encounter& encounter, SeparationCache& cache,
                                        PartCache* parts) {
  encounter_ = &encounter;
  saw_near_miss_ = false;
  patch_count_ = 0;
  origins_.clear();
  if (a.is_convex() && b.is_convex()) {
    origin_ = {a.pieces[0].feature};
    collide(a.pieces[0], b.pieces[0], cache);
  } else {
    collide_parts(a, b, parts);
  }
  manifolds_.clear();
  for (Patch& patch : std::span(patches_).first(patch_count_))
    manifolds_.push_back(make_manifold(patch));
  return manifolds_;
}

void ContactFinder::collide_parts(const Collider& a, const Collider& b, PartCache* parts) {
  const Encounter& encounter = *encounter_;
  const double reach = encounter.greatest_reach();
  const AabbPlacer into_a(encounter.b_in_a);
  const AabbPlacer into_b(Pose{}.seen_from(encounter.b_in_a));
  const Aabb whole = b.aabb_at(encounter.b_in_a).grown(reach);
  // Each piece of a large compound has only a few of the triangles around it.
  const bool keeps_triangles = parts != nullptr && b.pieces.size() <= most_pieces_with_triangles;
  if (keeps_triangles && !a.meshes.empty()) {
    constexpr double steps_ahead = 4;
    const Vec3 way = no_longer_than(encounter.drift * steps_ahead, b.radius);
    parts->triangles.cover(a, whole, whole.swept(way).grown(reach + b.radius / 16));
  }
  piece_caches_.clear();
  b.find_pieces(into_b(a.aabb, reach), [&](int index) {
    const Convex& piece = b.pieces[index];
    const Aabb region = b.is_convex() ? whole : into_a(piece.aabb, reach);
    origin_.piece_b = index;
    a.find_pieces(region, [&](int other) {
      if (!into_b(a.pieces[other].aabb, reach).overlaps(piece.aabb)) return;
      origin_.feature_a = a.pieces[other].feature;
      piece_caches_.push_back({other, index, recall(parts, other, index)});
      collide(a.pieces[other], piece, piece_caches_.back().cache);
    });
    if (a.meshes.empty()) return;
    NearTriangles own;
    if (!keeps_triangles) own.cover(a, region, region);
    collide_mesh(keeps_triangles ? parts->triangles : own, piece, region);
  });
  if (parts != nullptr && piece_caches_.size() <= most_piece_caches) parts->pieces = piece_caches_;
}

Manifold ContactFinder::make_manifold(Patch& patch) const {
  const Encounter& encounter = *encounter_;
  reduce_patch(patch.candidates, patch.normal, encounter.slop);
  Manifold manifold{.normal = patch.normal};
  if (patch.is_smooth) {
    // The points that touch have the say.
    Vec3 sum(0);
    for (const Candidate& candidate : patch.candidates) {
      sum += origins_[candidate.origin].normal /
             square(encounter.slop + std::max(candidate.separation, 0.0));
    }
    manifold.normal = normalize(sum);
  }
  for (const Candidate& candidate : patch.candidates) {
    const Origin& origin = origins_[candidate.origin];
    manifold.storage[manifold.count++] = {
        .on_b = encounter.b_in_a.to_local(candidate.on_b),
        .level = dot(candidate.on_b, manifold.normal) - candidate.separation,
        .radius = static_cast<float>(candidate.radius),
        .separation = static_cast<float>(candidate.separation),
        .index_a = origin.feature_a.index,
        .part_a = static_cast<short>(origin.feature_a.part),
        .piece_b = static_cast<std::uint16_t>(std::min(origin.piece_b, int{UINT16_MAX}))};
  }
  return manifold;
}

/// A contact found ahead of time stands for a whole plane, so it would stop a body that is only
/// going to slide or fly past: at the seam between two floor tiles, say. This looks for another
/// axis that keeps the two apart throughout the step.
std::optional<Vec3> ContactFinder::passing_axis(const Convex& a, const Convex& b,
                                                const Separation& separation) const {
  const Encounter& encounter = *encounter_;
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

void ContactFinder::collide(const Convex& a, const Convex& b, SeparationCache& cache) {
  const Encounter& encounter = *encounter_;
  if (cache.axis != Vec3(0) &&
      separation_along(a, b, encounter.b_in_a, cache.axis) > encounter.reach(cache.axis)) {
    return;
  }
  const Separation separation = find_separation(a, b, encounter.b_in_a, encounter.shallow, cache);
  if (separation.distance > encounter.reach(separation.normal)) return;
  if (const std::optional<Vec3> axis = passing_axis(a, b, separation)) {
    cache = {.axis = *axis};
    saw_near_miss_ = true;
    return;
  }
  add_contact(a, b, separation);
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

void ContactFinder::file_candidates(const Vec3& normal, bool is_smooth) {
  if (candidates_.empty()) return;
  for (Candidate& candidate : candidates_) candidate.origin = static_cast<int>(origins_.size());
  origins_.emplace_back(origin_).normal = normal;
  for (Patch& patch : std::span(patches_).first(patch_count_)) {
    if (dot(patch.normal, normal) > (is_smooth && patch.is_smooth ? smooth_cosine : same_normal)) {
      patch.candidates.insert(patch.candidates.end(), candidates_.begin(), candidates_.end());
      return;
    }
  }
  if (patch_count_ == patches_.size()) patches_.emplace_back();
  Patch& patch = patches_[patch_count_++];
  patch.normal = normal;
  patch.is_smooth = is_smooth;
  patch.candidates.swap(candidates_);
}

}  // namespace impactlab::robust::detail
