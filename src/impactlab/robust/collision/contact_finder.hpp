#pragma once

#include <optional>
#include <vector>

#include "impactlab/robust/collision/collider.hpp"
#include "impactlab/robust/collision/manifold.hpp"
#include "impactlab/robust/collision/near_triangles.hpp"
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

/// What one search among compounds and meshes leaves for the next on the same pair.
struct PartCache {
  std::vector<PieceCache> pieces;
  NearTriangles triangles;
};

/// Builds the manifolds of a pair. Only A may hold meshes. One finder serves one thread.
class ContactFinder {
 public:
  /// The result lasts until the next call.
  std::span<Manifold> find(const Collider& a, const Collider& b, const Encounter& encounter,
                           SeparationCache& cache, PartCache* parts = nullptr);

  /// Whether the last call left a contact out because the bodies were about to pass each other.
  bool saw_near_miss() const { return saw_near_miss_; }

 private:
  struct Prism;

  /// The two pieces that gave a candidate, and their normal.
  struct Origin {
    ShapeFeature feature_a;
    int piece_b = 0;
    Vec3 normal{0};
  };

  struct Patch {
    Vec3 normal;
    bool is_smooth;  ///< It spans the triangles of a curved surface.
    std::vector<Candidate> candidates;
  };

  void collide_parts(const Collider& a, const Collider& b, PartCache* parts);
  void collide(const Convex& a, const Convex& b, SeparationCache& cache);
  std::optional<Vec3> passing_axis(const Convex& a, const Convex& b,
                                   const Separation& separation) const;
  void add_contact(const Convex& a, const Convex& b, const Separation& separation);
  void file_candidates(const Vec3& normal, bool is_smooth = false);
  Manifold make_manifold(Patch& patch) const;

  void collide_mesh(NearTriangles& triangles, const Convex& b, const Aabb& region);
  Aabb lowest_slice(const Convex& b, const Vec3& center, const Aabb& region) const;
  /// False if it cannot tell.
  bool clip_to(const Prism& prism, const Convex& b, const Aabb& slice);
  void collide_triangle(const Prism& prism, const Convex& b);
  bool is_inner_edge(const Separation& separation) const;

  const Encounter* encounter_ = nullptr;
  bool saw_near_miss_ = false;
  Origin origin_;
  std::vector<Origin> origins_;
  std::vector<Candidate> candidates_;
  std::vector<Patch> patches_;
  std::size_t patch_count_ = 0;
  std::vector<PieceCache> piece_caches_;
  const NearTriangles* triangles_ = nullptr;
  std::vector<int> near_;     ///< Those of them that overlap the piece's box.
  std::vector<Vec3> placed_;  ///< The vertices of B's piece, in A's frame.
  Convex triangle_;
  std::vector<Manifold> manifolds_;
};

}  // namespace impactlab::robust::detail
