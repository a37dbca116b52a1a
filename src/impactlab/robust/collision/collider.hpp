#pragma once

#include <memory>
#include <vector>

#include "impactlab/robust/collision/aabb_tree.hpp"
#include "impactlab/robust/collision/convex.hpp"

namespace impactlab::robust::detail {

/// Triangles that stay in the game's memory, and are fetched where a body comes near.
class TriangleMesh {
 public:
  virtual ~TriangleMesh() = default;
  virtual Aabb aabb() const = 0;
  /// Appends at least those that overlap `region`.
  virtual void find_triangles(const Aabb& region, std::vector<Facet>& triangles) const = 0;
};

/// A body's shape as convex pieces and triangle meshes, all in the body's frame.
struct Collider {
  using Meshes = std::vector<std::unique_ptr<const TriangleMesh>>;
  /// Any more get a tree.
  static constexpr std::size_t most_listed_pieces = 1;

  Collider(std::vector<Convex> convex_pieces, Meshes static_meshes);

  bool is_convex() const { return pieces.size() == 1 && meshes.empty(); }
  bool has_edges() const { return core_radius == radius && !has_discs; }
  Aabb aabb_at(const Pose& pose) const;
  /// Replaces the contents of `triangles`.
  void find_triangles(const Aabb& region, std::vector<Facet>& triangles) const;

  /// Visits the numbers of the pieces whose AABBs overlap `region`.
  template <class Visit>
  void find_pieces(const Aabb& region, const Visit& visit) const {
    if (pieces.size() > most_listed_pieces) return tree.query(region, visit);
    for (int index = 0; index < std::ssize(pieces); ++index) {
      if (pieces[index].aabb.overlaps(region)) visit(index);
    }
  }

  /// The part of an angular velocity that changes which space the shape fills.
  Vec3 visible_spin(const Vec3& spin, const Mat3& basis) const {
    if (core_radius == 0) return Vec3(0);
    return symmetry_axis == Vec3(0) ? spin : across(spin, basis * symmetry_axis);
  }

  double radius = 0;          ///< About the body's origin.
  double core_radius = 0;     ///< Likewise, without the rounding; zero for a centred sphere.
  double half_thickness = 0;  ///< Of the thinnest piece, and never zero.
  Vec3 symmetry_axis{0};      ///< Zero unless the shape is round about an axis through the origin.
  Vec3 reach_from_axes{0};    ///< How far the core lies from each axis of the body.
  bool has_discs = false;
  Aabb aabb;
  std::vector<Convex> pieces;
  Meshes meshes;
  AabbTree tree;  ///< Over `pieces`.
};

}  // namespace impactlab::robust::detail
