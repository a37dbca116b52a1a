#pragma once

#include <LinearMath/btTransform.h>

#include "impactlab/fracture/cut/solid.hpp"

// Within the library everything is in SI and double precision. `unit` is in metres.

namespace impactlab::fracture::detail {

inline Vec3 to_si(const btVector3& vector, double unit = 1) {
  return Vec3(vector.x(), vector.y(), vector.z()) * unit;
}

inline Pose to_si(const btTransform& transform, double unit) {
  const btMatrix3x3& basis = transform.getBasis();
  return {{to_si(basis.getColumn(0)), to_si(basis.getColumn(1)), to_si(basis.getColumn(2))},
          to_si(transform.getOrigin(), unit)};
}

inline btVector3 to_game(const Vec3& vector, double unit = 1) {
  return {static_cast<btScalar>(vector.x / unit), static_cast<btScalar>(vector.y / unit),
          static_cast<btScalar>(vector.z / unit)};
}

inline btTransform to_game(const Pose& pose, double unit) {
  btMatrix3x3 basis;
  for (int row = 0; row < 3; ++row) basis[row] = to_game(transpose(pose.basis)[row]);
  return btTransform(basis, to_game(pose.origin, unit));
}

/// A linear and an angular velocity.
struct Twist {
  Vec3 linear{0};
  Vec3 angular{0};

  Vec3 at(const Vec3& arm) const { return linear + cross(angular, arm); }
};

}  // namespace impactlab::fracture::detail
