#pragma once

#include <glm/vec3.hpp>

#include <functional>
#include <limits>
#include <optional>

class btCollisionShape;
class btTransform;

namespace impactlab::robust {

/// Where a ray enters a convex solid or crosses a triangle.
struct RayHit {
  double fraction = 0;  ///< Of the way from the ray's start to its end.
  /// Where the ray's line leaves the solid again, which may be beyond its end. For a triangle it
  /// equals `fraction`.
  double exit = 0;
  glm::dvec3 normal{0};    ///< Of unit length, against the ray.
  bool back_face = false;  ///< It met a triangle from the side on which it is wound clockwise.
  int part = -1;           ///< Of a mesh.
  int index = -1;          ///< The mesh's triangle, or else the compound's child.
};

/// Is given hits in no particular order, and returns the greatest fraction that still matters.
using RayVisitor = std::function<double(const RayHit&)>;

/// Casts a ray, in the shape's own frame, against its surface as drawn: margins neither round a box
/// nor swell a hull. It works in double precision, and any number of threads may call it, except on
/// a GImpact shape. As in Bullet, a ray does not hit a solid that it starts in; one that starts on
/// the surface hits if it heads inwards.
void cast_ray(const btCollisionShape& shape, const glm::dvec3& from, const glm::dvec3& to,
              const RayVisitor& visit);

/// The nearest of those hits.
std::optional<RayHit> cast_ray(const btCollisionShape& shape, const glm::dvec3& from,
                               const glm::dvec3& to);

/// The same in the frame in which the shape has this pose. A hull's margin counts if it is greater
/// than `ignored_margin`.
void cast_ray(const btCollisionShape& shape, const btTransform& pose, const glm::dvec3& from,
              const glm::dvec3& to, const RayVisitor& visit,
              double ignored_margin = std::numeric_limits<double>::infinity());

}  // namespace impactlab::robust
