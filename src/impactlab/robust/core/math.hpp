#pragma once

#include <glm/gtc/quaternion.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace impactlab::robust::detail {

// Double precision costs nothing in scalar code, and lets a coin rest on a floor a kilometre wide.
using Vec2 = glm::dvec2;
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

template <class Vector>
Vector no_longer_than(const Vector& v, double limit) {
  return dot(v, v) > square(limit) ? v * (limit / length(v)) : v;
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

/// One of `count` unit vectors that a golden spiral spreads evenly.
inline Vec3 spiral_direction(int index, int count) {
  const double golden_angle = std::numbers::pi * (3 - std::sqrt(5.0));
  const double y = 1 - 2.0 * index / (count - 1);
  return turn({0, golden_angle * index, 0}) * Vec3(std::sqrt(1 - y * y), y, 0);
}

/// The angle of the point (x, y), from -pi to pi. A series, for the same reason.
inline double arc_tangent(double y, double x) {
  constexpr double pi = std::numbers::pi;
  const double larger = std::max(std::abs(x), std::abs(y));
  if (larger == 0) return 0;
  const double ratio = std::min(std::abs(x), std::abs(y)) / larger;
  // Measured from the nearest multiple of 45 degrees, so that the series is short.
  const bool is_steep = ratio > std::numbers::sqrt2 - 1;
  const double t = is_steep ? (ratio - 1) / (ratio + 1) : ratio;
  double series = 0;
  for (const double term : {1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11, 1.0 / 9, 1.0 / 7,
                            1.0 / 5, 1.0 / 3, 1.0}) {
    series = term - series * (t * t);
  }
  double angle = series * t + (is_steep ? pi / 4 : 0);
  if (std::abs(y) > std::abs(x)) angle = pi / 2 - angle;
  if (x < 0) angle = pi - angle;
  return y < 0 ? -angle : angle;
}

/// The inverse of `turn`, by the shorter way round.
inline Vec3 rotation_vector(Quat q) {
  if (q.w < 0) q = -q;
  const Vec3 axis(q.x, q.y, q.z);
  // Most turns within a step are small, and the series of atan(t) / t then needs no root.
  if (const double tt = square(axis) / square(q.w); tt < 0.01) {
    const double fourth = tt * tt;
    return axis * (((1 - tt * (1.0 / 3)) +
                    fourth * ((1.0 / 5 - tt * (1.0 / 7)) + fourth * (1.0 / 9 - tt * (1.0 / 11)))) *
                   (2 / q.w));
  }
  const double sine = length(axis);
  return sine > 0 ? axis * (2 * arc_tangent(sine, q.w) / sine) : Vec3(0);
}

struct Pose {
  Mat3 basis{1};
  Vec3 origin{0};

  Vec3 operator()(const Vec3& point) const { return basis * point + origin; }
  Vec3 to_local(const Vec3& point) const { return (point - origin) * basis; }
  Pose operator*(const Pose& inner) const { return {basis * inner.basis, (*this)(inner.origin)}; }
  bool operator==(const Pose&) const = default;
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
  Twist operator+(const Twist& other) const {
    return {linear + other.linear, angular + other.angular};
  }
  Twist operator-(const Twist& other) const {
    return {linear - other.linear, angular - other.angular};
  }
  Twist& operator+=(const Twist& other) {
    linear += other.linear;
    angular += other.angular;
    return *this;
  }
};

inline double power(const Twist& impulse, const Twist& velocity) {
  return dot(impulse.linear, velocity.linear) + dot(impulse.angular, velocity.angular);
}

/// An axis-aligned bounding box, empty by default.
struct Aabb {
  Vec3 low{1e30};
  Vec3 high{-1e30};

  bool is_empty() const { return low.x > high.x; }
  Vec3 center() const { return (low + high) * 0.5; }
  Aabb grown(double margin) const { return {low - margin, high + margin}; }
  Aabb joined(const Aabb& other) const { return {min(low, other.low), max(high, other.high)}; }
  Aabb joined(const Vec3& point) const { return {min(low, point), max(high, point)}; }
  Aabb swept(const Vec3& move) const { return {low + min(move, 0.0), high + max(move, 0.0)}; }
  Aabb placed(const Pose& pose) const;
  bool overlaps(const Aabb& other) const {
    const Vec3 gap = max(low - other.high, other.low - high);
    return std::max(std::max(gap.x, gap.y), gap.z) <= 0;
  }
  bool contains(const Aabb& other) const {
    const Vec3 excess = max(low - other.low, other.high - high);
    return std::max(std::max(excess.x, excess.y), excess.z) <= 0;
  }
};

/// Does `Aabb::placed` for many boxes and one pose.
struct AabbPlacer {
  explicit AabbPlacer(const Pose& given)
      : pose(given), spread(abs(given.basis[0]), abs(given.basis[1]), abs(given.basis[2])) {}

  Aabb operator()(const Aabb& aabb, double margin) const {
    const Vec3 middle = pose(aabb.center());
    const Vec3 half = spread * ((aabb.high - aabb.low) * 0.5) + margin;
    return {middle - half, middle + half};
  }

  Pose pose;
  Mat3 spread;
};

inline Aabb Aabb::placed(const Pose& pose) const {
  return AabbPlacer(pose)(*this, 0);
}

}  // namespace impactlab::robust::detail
