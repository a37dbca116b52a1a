#pragma once

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "impactlab/geometry/disjoint_sets.hpp"
#include "impactlab/geometry/mass.hpp"
#include "impactlab/geometry/polyhedron.hpp"

namespace impactlab::fracture::detail {

using Vec3 = glm::dvec3;
using Mat3 = glm::dmat3;
using geometry::DisjointSets;
using geometry::MassProperties;
using geometry::Plane;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline double square(const Vec3& v) {
  return dot(v, v);
}

/// A rigid transform.
struct Pose {
  Mat3 basis{1};
  Vec3 origin{0};

  Vec3 operator()(const Vec3& point) const { return basis * point + origin; }
  Pose operator*(const Pose& inner) const { return {basis * inner.basis, (*this)(inner.origin)}; }
  Pose inverse() const { return {transpose(basis), -(origin * basis)}; }
};

/// Some unit vector at right angles to a unit vector.
Vec3 perpendicular(const Vec3& unit);

struct Aabb {
  Vec3 low{infinity};
  Vec3 high{-infinity};

  void add(const Vec3& point) {
    low = min(low, point);
    high = max(high, point);
  }
  void add(const Aabb& other) {
    low = min(low, other.low);
    high = max(high, other.high);
  }
  Aabb placed(const Pose& pose) const;
  Vec3 size() const { return high - low; }
  Vec3 center() const { return (low + high) / 2.0; }
  int longest_axis() const;
  double distance_to(const Vec3& point) const { return distance(point, clamp(point, low, high)); }
  bool overlaps(const Aabb& other, double margin) const {
    return all(lessThanEqual(low, other.high + margin)) &&
           all(lessThanEqual(other.low, high + margin));
  }
};

struct Corner {
  Vec3 position;
  glm::vec3 normal;  ///< For shading.
};

inline constexpr int inner_face = -1;

/// A convex polygon, anticlockwise from outside.
struct Face {
  int first = 0;
  int count = 0;
  Plane plane;
  int triangle = inner_face;  ///< See `Vertex::triangle`.
};

/// A closed surface of convex polygons, which need not meet corner to corner.
struct Solid {
  std::vector<Corner> corners;
  std::vector<Face> faces;
  bool convex = false;

  std::span<const Corner> corners_of(const Face& face) const {
    return std::span(corners).subspan(face.first, face.count);
  }
  /// With flat shading.
  void add_face(std::span<const Vec3> points, const Plane& plane, int triangle);
  void copy_face(const Solid& other, const Face& face);
  void move(const Pose& pose);
  Aabb aabb() const;
};

double area_of(std::span<const Corner> polygon);
MassProperties measure(const Solid& solid);

/// The part of a convex polygon behind a plane.
void clip(std::vector<Vec3>& polygon, const Plane& plane);

/// The part of a solid behind a plane, closed by inner faces. It has no faces if there is none.
Solid clip(Solid solid, const Plane& plane);

inline Plane flipped(const Plane& plane) {
  return {-plane.normal, -plane.offset};
}

/// The solid's separate lumps. A cavity goes with the largest. Unless `conforming`, polygons also
/// count as joined where a corner of one lies on an edge of another.
std::vector<Solid> lumps(Solid solid, bool conforming);

/// A solid with what is often asked about it. Pieces share it, and it never changes.
struct Cell {
  explicit Cell(Solid shape);

  /// How far it reaches along a unit vector.
  double support(const Vec3& direction) const;
  /// Of a convex cell, the height over the nearest face; otherwise a rough one.
  double distance_to(const Vec3& point) const;

  Solid solid;
  MassProperties mass;  ///< At unit density.
  Aabb aabb;
  Mat3 axes;     ///< The principal axes, from the longest to the shortest.
  Vec3 lengths;  ///< Those of the box with the same inertia.
};

using Cells = std::vector<std::shared_ptr<const Cell>>;

}  // namespace impactlab::fracture::detail
