#pragma once

#include <vector>

#include "impactlab/robust/collision/collider.hpp"
#include "impactlab/robust/collision/manifold.hpp"
#include "impactlab/robust/collision/patch.hpp"

namespace impactlab::robust::detail {

/// Where B is and where it is going, in A's frame.
struct Encounter {
  Pose b_in_a;
  double margin = 0;                ///< Surfaces nearer than this always get contacts.
  double slop = 0;                  ///< An overlap of less than this is no collision.
  double shallow = 0;               ///< See `find_separation`.
  Vec3 drift{0};                    ///< B's movement in the coming step.
  double swing = 0;                 ///< How far turning may move B's surface in that step.
  double speculative_distance = 0;  ///< The most that movement adds to the margin.
  double step = 0;
  bool smooth_meshes = true;

  double reach(const Vec3& normal) const {
    return margin + std::min(speculative_distance, std::max(0.0, -dot(drift, normal)) + swing);
  }
  double greatest_reach() const {
    return margin + std::min(speculative_distance, length(drift) + swing);
  }
};

/// Builds the manifolds of a pair. Only A may hold meshes. One finder serves one thread.
class ContactFinder {
 public:
  /// The result lasts until the next call.
  std::span<Manifold> find(const Collider& a, const Collider& b, const Encounter& encounter,
                           SeparationCache& cache, std::vector<PieceCache>* piece_caches = nullptr);

  /// Whether the last call left a contact out because the bodies were about to pass each other.
  bool saw_near_miss() const { return saw_near_miss_; }

 private:
  struct Patch {
    Vec3 normal;
    std::vector<Candidate> candidates;
  };

  void collide(const Convex& a, const Convex& b, SeparationCache& cache);
  void collide_triangle(const Convex& b);
  void add_contact(const Convex& a, const Convex& b, const Separation& separation);
  bool is_inner_edge(const Separation& separation) const;
  void file_candidates(const Vec3& normal);

  const Encounter* encounter_ = nullptr;
  bool saw_near_miss_ = false;
  std::vector<Candidate> candidates_;
  std::vector<Patch> patches_;
  std::size_t patch_count_ = 0;
  std::vector<PieceCache> piece_caches_;
  std::vector<Triangle> triangles_;
  Convex triangle_;
  std::vector<Manifold> manifolds_;
};

}  // namespace impactlab::robust::detail
