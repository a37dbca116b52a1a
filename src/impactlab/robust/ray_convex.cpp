#include "impactlab/robust/ray_convex.hpp"

#include <BulletCollision/CollisionShapes/btBoxShape.h>
#include <BulletCollision/CollisionShapes/btCapsuleShape.h>
#include <BulletCollision/CollisionShapes/btConvexHullShape.h>
#include <BulletCollision/CollisionShapes/btCylinderShape.h>
#include <BulletCollision/CollisionShapes/btSphereShape.h>
#include <BulletCollision/CollisionShapes/btUniformScalingShape.h>
#include <glm/geometric.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace impactlab::robust::rays {
namespace {

using glm::dvec3;

dvec3 unit_axis(int axis) {
  dvec3 unit{0};
  unit[axis] = 1;
  return unit;
}

/// A ball about the origin. It starts from the line's nearest point, which keeps the digits of a
/// small ball that is far away.
std::optional<Passage> through_ball(const Line& line, double radius) {
  const double squared = glm::dot(line.direction, line.direction);
  if (squared == 0) {
    return glm::length(line.origin) <= radius ? std::optional(Passage{}) : std::nullopt;
  }
  const double middle = -glm::dot(line.origin, line.direction) / squared;
  const dvec3 nearest = line.origin + middle * line.direction;
  const double room = radius * radius - glm::dot(nearest, nearest);
  if (room < 0 || radius <= 0) return std::nullopt;
  const double half = std::sqrt(room / squared);
  return Passage{middle - half, middle + half, (nearest - half * line.direction) / radius};
}

std::optional<Passage> through_box(const Line& line, const dvec3& half) {
  Passage passage;
  for (int axis = 0; axis < 3; ++axis) {
    const dvec3 unit = unit_axis(axis);
    if (!passage.clip(line, unit, half[axis]) || !passage.clip(line, -unit, half[axis])) return {};
  }
  return passage;
}

std::optional<Passage> through_cylinder(const Line& line, int axis, double radius, double half) {
  Line flat = line;
  flat.origin[axis] = flat.direction[axis] = 0;
  std::optional<Passage> passage = through_ball(flat, radius);
  const dvec3 unit = unit_axis(axis);
  if (!passage || !passage->clip(line, unit, half) || !passage->clip(line, -unit, half)) return {};
  return passage;
}

std::optional<Passage> through_capsule(const Line& line, int axis, double radius, double half) {
  std::optional<Passage> whole = through_cylinder(line, axis, radius, half);
  for (const double end : {-half, half}) {
    const auto cap = through_ball({line.origin - end * unit_axis(axis), line.direction}, radius);
    if (!cap) continue;
    const double exit = whole ? std::max(whole->exit, cap->exit) : cap->exit;
    if (!whole || cap->entry <= whole->entry) whole = cap;
    whole->exit = exit;
  }
  return whole;
}

/// The drawn surface's farthest point in a direction.
dvec3 support(const btConvexShape& shape, const dvec3& direction, bool is_rounded) {
  if (is_rounded) return widen(shape.localGetSupportingVertex(narrow(direction)));
  if (shape.getShapeType() == CONVEX_HULL_SHAPE_PROXYTYPE) {
    const auto& hull = static_cast<const btConvexHullShape&>(shape);
    const dvec3 scale = widen(hull.getLocalScaling());
    const dvec3 scaled = direction * scale;
    dvec3 best{0};
    double farthest = -std::numeric_limits<double>::infinity();
    for (int index = 0; index < hull.getNumPoints(); ++index) {
      const dvec3 point = widen(hull.getUnscaledPoints()[index]);
      const double distance = glm::dot(point, scaled);
      if (distance > farthest) {
        farthest = distance;
        best = point;
      }
    }
    return best * scale;
  }
  const bool margin_is_outside =
      shape.isPolyhedral() || shape.getShapeType() == CONE_SHAPE_PROXYTYPE;
  return widen(margin_is_outside ? shape.localGetSupportingVertexWithoutMargin(narrow(direction))
                                 : shape.localGetSupportingVertex(narrow(direction)));
}

struct Face {
  double depth;  ///< Along the line, in metres from `center`.
  dvec3 normal;
};

/// The face by which the line through `center` along the unit vector `ahead` enters a solid.
///
/// This is the simplex method. A triangle that the line passes through starts far behind the solid.
/// Each turn swaps a corner for the solid's point that lies farthest in front of the triangle,
/// until there is none. For a polyhedron the triangle then lies in the face itself.
std::optional<Face> entry_face(const btConvexShape& shape, const dvec3& center, const dvec3& ahead,
                               double size, bool is_rounded) {
  constexpr int most_turns = 100;
  constexpr double far_behind = 1e6;
  const double tolerance = size * (shape.isPolyhedral() && !is_rounded ? 1e-11 : 1e-7);
  const dvec3 u = glm::normalize(glm::cross(ahead, unit_axis(std::abs(ahead.x) < 0.7 ? 0 : 1)));
  const dvec3 v = glm::cross(ahead, u);

  // Corners are (u, v, depth), anticlockwise. The starting ones are uneven, so that symmetric
  // shapes give no ties.
  std::array<dvec3, 3> corners{size * dvec3(1.13, 0.17, far_behind),
                               size * dvec3(-0.71, 0.97, far_behind),
                               size * dvec3(-0.43, -1.07, far_behind)};
  // Twice the area that a point spans with the side opposite each corner.
  const auto areas = [&](const dvec3& point) {
    dvec3 result;
    for (int corner = 0; corner < 3; ++corner) {
      result[corner] =
          glm::cross(corners[(corner + 1) % 3] - point, corners[(corner + 2) % 3] - point).z;
    }
    return result;
  };
  dvec3 weights;
  dvec3 normal;
  for (int turn = 0;; ++turn) {
    weights = areas(dvec3(0));
    const dvec3 out = glm::normalize(glm::cross(corners[2] - corners[0], corners[1] - corners[0]));
    normal = out.x * u + out.y * v + out.z * ahead;
    const dvec3 offset = support(shape, normal, is_rounded) - center;
    const dvec3 point(glm::dot(offset, u), glm::dot(offset, v), glm::dot(offset, ahead));
    if (glm::dot(offset, normal) < -tolerance - size * std::abs(out.z)) return std::nullopt;
    const dvec3& nearest = *std::ranges::min_element(corners, {}, [](auto& c) { return c.z; });
    if (!(glm::dot(point - nearest, out) > tolerance) || turn == most_turns) break;

    const dvec3 shares = areas(point);
    const double least_share = 1e-12 * (shares.x + shares.y + shares.z);
    int leaving = -1;
    for (int corner = 0; corner < 3; ++corner) {
      if (shares[corner] <= least_share) continue;
      if (leaving < 0 || weights[corner] * shares[leaving] < weights[leaving] * shares[corner]) {
        leaving = corner;
      }
    }
    if (leaving < 0) break;
    corners[leaving] = point;
  }
  if (std::ranges::any_of(corners, [&](const dvec3& corner) { return corner.z > 2 * size; })) {
    return std::nullopt;
  }
  const dvec3 depths(corners[0].z, corners[1].z, corners[2].z);
  return Face{glm::dot(weights, depths) / (weights.x + weights.y + weights.z), normal};
}

std::optional<Passage> through_any(const btConvexShape& shape, const Line& line, bool is_rounded) {
  btVector3 low;
  btVector3 high;
  shape.getAabb(btTransform::getIdentity(), low, high);
  const dvec3 middle = widen(low + high) / 2.0;
  const double size = glm::length(widen(high - low));
  const double speed = glm::length(line.direction);
  const dvec3 ahead = line.direction / speed;
  const double to_center = glm::dot(middle - line.origin, ahead);
  const dvec3 center = line.origin + to_center * ahead;
  if (!(glm::distance(center, middle) < size / 2)) return std::nullopt;

  const std::optional<Face> front = entry_face(shape, center, ahead, size, is_rounded);
  if (!front) return std::nullopt;
  const std::optional<Face> back = entry_face(shape, center, -ahead, size, is_rounded);
  const double exit = back ? std::max(front->depth, -back->depth) : front->depth;
  return Passage{(to_center + front->depth) / speed, (to_center + exit) / speed, front->normal};
}

}  // namespace

bool Passage::clip(const Line& line, const dvec3& outward, double offset) {
  const double height = glm::dot(outward, line.origin) - offset;
  const double climb = glm::dot(outward, line.direction);
  if (climb == 0) return height <= 0;
  const double crossing = -height / climb;
  if (climb > 0) {
    exit = std::min(exit, crossing);
  } else if (crossing > entry) {
    entry = crossing;
    normal = outward;
  }
  return entry <= exit;
}

std::optional<Passage> pass_through(const btConvexShape& shape, const Line& line,
                                    double ignored_margin) {
  switch (shape.getShapeType()) {
    case SPHERE_SHAPE_PROXYTYPE:
      return through_ball(line, static_cast<const btSphereShape&>(shape).getRadius());
    case BOX_SHAPE_PROXYTYPE:
      return through_box(line,
                         widen(static_cast<const btBoxShape&>(shape).getHalfExtentsWithMargin()));
    case CAPSULE_SHAPE_PROXYTYPE: {
      const auto& capsule = static_cast<const btCapsuleShape&>(shape);
      return through_capsule(line, capsule.getUpAxis(), capsule.getRadius(),
                             capsule.getHalfHeight());
    }
    case CYLINDER_SHAPE_PROXYTYPE: {
      const auto& cylinder = static_cast<const btCylinderShape&>(shape);
      const int axis = cylinder.getUpAxis();
      return through_cylinder(line, axis, cylinder.getRadius(),
                              cylinder.getHalfExtentsWithMargin()[axis]);
    }
    case UNIFORM_SCALING_SHAPE_PROXYTYPE: {
      const auto& scaled = static_cast<const btUniformScalingShape&>(shape);
      const double factor = scaled.getUniformScalingFactor();
      return pass_through(*scaled.getChildShape(), {line.origin / factor, line.direction / factor},
                          ignored_margin);
    }
    default:
      return through_any(shape, line, shape.getMargin() > ignored_margin * (1 + 1e-6));
  }
}

}  // namespace impactlab::robust::rays
