#pragma once

#include <vector>

#include "impactlab/robust/collision/box_tree.hpp"
#include "impactlab/robust/collision/convex.hpp"

class btCollisionShape;
class btConcaveShape;

namespace impactlab::robust::detail {

/// Enough about a shape to notice that it was replaced, scaled or edited.
struct ShapeSignature {
  const btCollisionShape* shape = nullptr;
  int type = 0;
  int revision = 0;
  btVector3 low{0, 0, 0};
  btVector3 high{0, 0, 0};

  static ShapeSignature of(const btCollisionShape& shape);
  bool operator==(const ShapeSignature&) const = default;
};

/// A Bullet shape as convex pieces and triangle meshes, all in the frame of its body.
struct Collider {
  struct Mesh {
    const btConcaveShape* shape;
    Pose pose;
  };

  /// A dynamic body's meshes become pieces, so that they collide with other meshes too.
  Collider(const btCollisionShape& shape, bool dynamic, bool exact_surfaces);

  bool is_convex() const { return pieces.size() == 1 && meshes.empty(); }
  bool has_edges() const { return core_radius == radius && !has_discs; }
  Box box_at(const Pose& pose) const;
  /// Replaces the contents of `triangles`.
  void find_triangles(const Box& region, std::vector<Triangle>& triangles) const;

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
  Box box;
  std::vector<Convex> pieces;
  std::vector<Mesh> meshes;
  BoxTree tree;  ///< Over `pieces`.
};

}  // namespace impactlab::robust::detail
