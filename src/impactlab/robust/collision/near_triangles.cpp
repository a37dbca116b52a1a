#include "impactlab/robust/collision/near_triangles.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr unsigned char unknown_edges = 0xFF;
/// How long an edit of a mesh may go unnoticed, in seconds.
constexpr double longest_age = 0.1;

}  // namespace

void NearTriangles::cover(const Collider& collider, const Aabb& needed, const Aabb& wanted) {
  if (region_.contains(needed)) return;
  region_ = wanted;
  collider.find_triangles(region_, facets_);
  measure();
  age_ = 0;
}

void NearTriangles::measure() {
  smooth_edges_.assign(facets_.size(), unknown_edges);
  measures_.clear();
  for (const auto& [corners, feature] : facets_) {
    measures_.push_back({Aabb{corners[0], corners[0]}.joined(corners[1]).joined(corners[2]),
                         normalize(cross(corners[1] - corners[0], corners[2] - corners[0]))});
  }
}

bool NearTriangles::was_edited(const Collider& collider, double elapsed) {
  age_ += elapsed;
  if (age_ < longest_age || region_.is_empty()) return false;
  std::vector<Facet> fresh;
  fresh.reserve(facets_.size());
  collider.find_triangles(region_, fresh);
  if (fresh == facets_) {
    age_ = 0;
    return false;
  }
  facets_ = std::move(fresh);
  measure();
  return true;
}

unsigned char NearTriangles::find_smooth_edges(int index) const {
  const double greatest_fall = std::sqrt(1 - square(smooth_cosine));
  const Triangle& own = facets_[index].corners;
  const auto& [aabb, normal] = measures_[index];
  unsigned edges = 0;
  for (std::size_t other = 0; other < facets_.size(); ++other) {
    if (!measures_[other].aabb.overlaps(aabb)) continue;
    const Facet& facet = facets_[other];
    unsigned shared = 0;
    const Vec3* apex = nullptr;
    for (const Vec3& corner : facet.corners) {
      const auto match = std::ranges::find(own, corner);
      if (match == own.end()) apex = &corner;
      shared |= 1U << (match - own.begin());
    }
    if (std::popcount(shared) != 3 || apex == nullptr) continue;
    // An edge has the number of its first corner.
    const int edge = (std::countr_one(shared) + 1) % 3;
    const Vec3 along = normalize(own[(edge + 1) % 3] - own[edge]);
    const Vec3 onward = direction_or(across(*apex - own[edge], along), Vec3(0));
    const double rise = dot(onward, normal);
    const bool is_level = std::abs(rise) < greatest_fall && dot(onward, cross(along, normal)) > 0;
    if (is_level || rise >= greatest_fall) edges |= 1U << edge;
    if (is_level || rise <= -greatest_fall) edges |= 8U << edge;
  }
  return static_cast<unsigned char>(edges);
}

bool NearTriangles::is_smooth(int index, bool front, const Aabb& region) {
  unsigned char& edges = smooth_edges_[index];
  if (edges == unknown_edges) edges = find_smooth_edges(index);
  const Triangle& own = facets_[index].corners;
  for (int edge = 0; edge < 3; ++edge) {
    if ((edges & ((front ? 1U : 8U) << edge)) == 0 &&
        Aabb{}.joined(own[edge]).joined(own[(edge + 1) % 3]).overlaps(region)) {
      return false;
    }
  }
  return true;
}

}  // namespace impactlab::robust::detail
