#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "impactlab/robust/core/math.hpp"

namespace impactlab::robust::detail {

using Triangle = std::array<Vec3, 3>;

/// Which of a shape's triangles, or with no part which of its children, in the game's numbering.
struct ShapeFeature {
  int part = -1;
  int index = -1;

  bool operator==(const ShapeFeature&) const = default;
};

/// A triangle of a mesh.
struct Facet {
  Triangle corners;
  ShapeFeature feature;

  bool operator==(const Facet&) const = default;
};

/// A convex solid: all points within `radius` of a core. The core is the hull of `vertices`, so a
/// sphere has one and a capsule two; a cylinder's is its axis, widened by a disc.
struct Convex {
  /// Trying every edge of a larger hull costs more than a search.
  static constexpr std::size_t few_vertices = 32;

  struct Face {
    Vec3 normal;
    double offset;
    int first;  ///< In `corners`, anticlockwise from outside.
    int count;
  };

  std::vector<Vec3> vertices;
  std::vector<Face> faces;
  std::vector<int> corners;
  std::vector<std::array<std::uint8_t, 2>> edges;  ///< Only of a solid with few vertices.
  double radius = 0;
  double disc_radius = 0;
  bool is_box =
      false;  ///< The bits of a vertex's number say on which side it lies along each axis.
  ShapeFeature feature;
  Vec3 axis{0};  ///< Of a capsule or cylinder, from its first vertex to its second.
  Vec3 center{0};
  Aabb aabb;
  double half_thickness = 0;
  double flatness = 0;  ///< How far a face's corners may lie from its plane.

  int support_vertex(const Vec3& direction) const {
    if (is_box) {
      const double base = dot(vertices[0], direction);
      const auto side = [&](int bit) { return dot(vertices[bit], direction) > base ? bit : 0; };
      return side(1) | side(2) | side(4);
    }
    int best = 0;
    double farthest = -infinity;
    const int count = static_cast<int>(vertices.size());
    for (int i = 0; i < count; ++i) {
      const double height = dot(vertices[i], direction);
      best = height > farthest ? i : best;
      farthest = std::max(height, farthest);
    }
    return best;
  }

  /// From the axis of a cylinder to its rim.
  Vec3 rim(const Vec3& direction) const {
    return across(direction_or(across(direction, axis), Vec3(0)), axis) * disc_radius;
  }

  /// The core's farthest point in a direction.
  Vec3 support(const Vec3& direction) const {
    const Vec3& vertex = vertices[support_vertex(direction)];
    return disc_radius > 0 ? vertex + rim(direction) : vertex;
  }

  /// How far the core reaches along a unit direction.
  double extent(const Vec3& direction) const {
    if (is_box) {
      const double base = dot(vertices[0], direction);
      const auto side = [&](int bit) { return std::max(dot(vertices[bit], direction), base); };
      return side(1) + side(2) + side(4) - 2 * base;
    }
    double farthest = -infinity;
    for (const Vec3& vertex : vertices) farthest = std::max(farthest, dot(vertex, direction));
    return disc_radius > 0 ? farthest + disc_radius * length(across(direction, axis)) : farthest;
  }

  /// Reuses the storage, since a mesh's triangles pass through one by one.
  void assign(const Triangle& triangle);
};

/// The points may be flat, in a line or all the same.
Convex make_hull(std::span<const Vec3> points, double radius);
Convex make_box(const Pose& pose, const Vec3& half_size, double radius);
Convex make_sphere(const Vec3& center, double radius);
/// A capsule has only a `radius`, a cylinder only a `disc_radius`.
Convex make_rod(const Vec3& from, const Vec3& to, double radius, double disc_radius);

}  // namespace impactlab::robust::detail
