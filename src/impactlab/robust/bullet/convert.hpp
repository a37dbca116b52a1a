#pragma once

#include <LinearMath/btTransform.h>

#include "impactlab/robust/core/math.hpp"

namespace impactlab::robust::detail {

// The engine works in metres. `unit` is what one of the game's units is in ours: `length_unit` for
// a length, speed or force, and its square for a torque.

inline Vec3 from_bullet(const btVector3& v, double unit = 1) {
  return Vec3(v.x(), v.y(), v.z()) * unit;
}

inline Pose from_bullet(const btTransform& transform, double unit) {
  const btMatrix3x3& m = transform.getBasis();
  return {transpose(Mat3(from_bullet(m[0]), from_bullet(m[1]), from_bullet(m[2]))),
          from_bullet(transform.getOrigin(), unit)};
}

inline btScalar to_bullet(double x, double unit = 1) {
  return static_cast<btScalar>(x / unit);
}

inline btVector3 to_bullet(const Vec3& v, double unit = 1) {
  const Vec3 own = v * (1 / unit);
  return {to_bullet(own.x), to_bullet(own.y), to_bullet(own.z)};
}

inline btTransform to_bullet(const Pose& pose, double unit) {
  const Mat3 rows = transpose(pose.basis);
  btTransform transform;
  for (int i = 0; i < 3; ++i) transform.getBasis()[i] = to_bullet(rows[i]);
  transform.setOrigin(to_bullet(pose.origin, unit));
  return transform;
}

/// A speed that Bullet gives a default in m/s. A game in other units may not have changed it.
inline double speed_setting(btScalar value, btScalar usual, double unit) {
  return value == usual ? value : value * unit;
}

}  // namespace impactlab::robust::detail
