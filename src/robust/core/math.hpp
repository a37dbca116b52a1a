#pragma once

#include <LinearMath/btTransform.h>
#include <glm/gtc/quaternion.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace impactlab::robust::detail {

// Double precision costs nothing in scalar code, and lets a coin rest on a floor a kilometre wide.
using Vec3 = glm::dvec3;
using Mat3 = glm::dmat3;
using Quat = glm::dquat;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline double square(double x) {
  return x * x;
}

inline double square(const Vec3& v) {
  return dot(v, v);
}

inline Vec3 direction_or(const Vec3& v, const Vec3& fallback) {
  const double squared = square(v);
  return squared > 1e-24 ? v * (1 / std::sqrt(squared)) : fallback;
}

/// The part of `v` at right angles to the unit vector `axis`.
inline Vec3 across(const Vec3& v, const Vec3& axis) {
  return v - axis * dot(v, axis);
}

inline Vec3 perpendicular(const Vec3& unit) {
  return normalize(std::abs(unit.x) > 0.6 ? Vec3(unit.y, -unit.x, 0) : Vec3(0, unit.z, -unit.y));
}

/// The cosine of half an angle, and the sine of that half over the whole angle. A series, because
/// the C library's sine differs between processors.
inline std::pair<double, double> half_turn(double angle_squared) {
  constexpr int most_halvings = 60;
  double x = angle_squared / 4;
  double scale = 0.5;
  int halvings = 0;
  for (; x > 0.25 && halvings < most_halvings; ++halvings) {
    x /= 4;
    scale /= 2;
  }
  // Terms go in pairs, which the processor can work on at once.
  const double xx = x * x;
  double cosine =
      (1 - x / 2) + xx * ((1.0 / 24 - x * (1.0 / 720)) + xx * (1.0 / 40320 - x * (1.0 / 3628800)));
  scale *= (1 - x * (1.0 / 6)) + xx * ((1.0 / 120 - x * (1.0 / 5040)) + xx * (1.0 / 362880));
  for (; halvings > 0; --halvings) {
    scale *= 2 * cosine;
    cosine = 2 * cosine * cosine - 1;
  }
  return {cosine, scale};
}

/// The rotation about a vector by its length.
inline Quat turn(const Vec3& rotation) {
  const auto [cosine, scale] = half_turn(square(rotation));
  return {cosine, rotation * scale};
}

/// The inverse of `turn`, by the shorter way round.
inline Vec3 rotation_vector(Quat q) {
  constexpr int halvings = 4;
  if (q.w < 0) q = -q;
  for (int i = 0; i < halvings; ++i) q = normalize(Quat(q.w + 1, q.x, q.y, q.z));
  const Vec3 sine(q.x, q.y, q.z);
  const double x = square(sine);
  return sine * ((2 << halvings) * (1 + x * (1.0 / 6 + x * (3.0 / 40 + x * (15.0 / 336)))));
}

struct Pose {
  Mat3 basis{1};
  Vec3 origin{0};

  Vec3 operator()(const Vec3& point) const { return basis * point + origin; }
  Vec3 to_local(const Vec3& point) const { return (point - origin) * basis; }
  Pose operator*(const Pose& inner) const { return {basis * inner.basis, (*this)(inner.origin)}; }
  Pose seen_from(const Pose& frame) const {
    return {transpose(frame.basis) * basis, frame.to_local(origin)};
  }
};

/// A linear and an angular part: a velocity, a small displacement or an impulse.
struct Twist {
  Vec3 linear{0};
  Vec3 angular{0};

  Vec3 at(const Vec3& arm) const { return linear + cross(angular, arm); }
  Twist operator*(double factor) const { return {linear * factor, angular * factor}; }
  Twist& operator+=(const Twist& other) {
    linear += other.linear;
    angular += other.angular;
    return *this;
  }
};

inline double power(const Twist& impulse, const Twist& velocity) {
  return dot(impulse.linear, velocity.linear) + dot(impulse.angular, velocity.angular);
}

/// Axis-aligned, and empty by default.
struct Box {
  Vec3 low{1e30};
  Vec3 high{-1e30};

  Vec3 center() const { return (low + high) * 0.5; }
  Box grown(double margin) const { return {low - margin, high + margin}; }
  Box joined(const Box& other) const { return {min(low, other.low), max(high, other.high)}; }
  Box joined(const Vec3& point) const { return {min(low, point), max(high, point)}; }
  Box swept(const Vec3& move) const { return {low + min(move, 0.0), high + max(move, 0.0)}; }
  Box placed(const Pose& pose) const {
    const Vec3 middle = pose(center());
    const Mat3& m = pose.basis;
    const Vec3 half = Mat3(abs(m[0]), abs(m[1]), abs(m[2])) * ((high - low) * 0.5);
    return {middle - half, middle + half};
  }
  bool overlaps(const Box& other) const {
    const Vec3 gap = max(low - other.high, other.low - high);
    return std::max(std::max(gap.x, gap.y), gap.z) <= 0;
  }
  bool contains(const Box& other) const {
    const Vec3 excess = max(low - other.low, other.high - high);
    return std::max(std::max(excess.x, excess.y), excess.z) <= 0;
  }
};

inline Vec3 from_bullet(const btVector3& v) {
  return {v.x(), v.y(), v.z()};
}

inline Pose from_bullet(const btTransform& transform) {
  const btMatrix3x3& m = transform.getBasis();
  return {transpose(Mat3(from_bullet(m[0]), from_bullet(m[1]), from_bullet(m[2]))),
          from_bullet(transform.getOrigin())};
}

inline btVector3 to_bullet(const Vec3& v) {
  return {static_cast<btScalar>(v.x), static_cast<btScalar>(v.y), static_cast<btScalar>(v.z)};
}

inline btTransform to_bullet(const Pose& pose) {
  const Mat3 rows = transpose(pose.basis);
  return btTransform(btMatrix3x3(to_bullet(rows[0]), to_bullet(rows[1]), to_bullet(rows[2])),
                     to_bullet(pose.origin));
}

}  // namespace impactlab::robust::detail
