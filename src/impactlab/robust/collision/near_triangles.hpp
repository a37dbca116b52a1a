#pragma once

#include "impactlab/robust/collision/collider.hpp"

namespace impactlab::robust::detail {

/// Neighbouring triangles that meet at less than 5 degrees are one smooth surface.
inline constexpr double smooth_cosine = 0.996;

/// The triangles of a mesh around a body. They are kept from step to step, which changes no result.
class NearTriangles {
 public:
  /// Holds at least those that overlap `needed`. When it must fetch, it takes those of `wanted`.
  void cover(const Collider& collider, const Aabb& needed, const Aabb& wanted);

  /// Looks now and then whether the game has edited the mesh, and in every step while it does so.
  bool was_edited(const Collider& collider, double elapsed);

  /// What is worth knowing of a facet in advance.
  struct Measures {
    Aabb aabb;
    Vec3 normal;
  };

  std::span<const Facet> all() const { return facets_; }
  const Measures& measures(int index) const { return measures_[index]; }

  /// Whether, seen from its front or its back, no edge of a triangle that reaches into `region`
  /// is a ridge or a rim. Only such an edge needs a normal of its own.
  bool is_smooth(int index, bool front, const Aabb& region);

 private:
  void measure();
  /// A bit for each edge, seen from the front and from the back.
  unsigned char find_smooth_edges(int index) const;

  Aabb region_;
  std::vector<Facet> facets_;
  std::vector<Measures> measures_;
  std::vector<unsigned char> smooth_edges_;  ///< By facet; found when first asked for.
  double age_ = 0;
};

}  // namespace impactlab::robust::detail
