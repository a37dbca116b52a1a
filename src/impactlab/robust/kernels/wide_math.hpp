#pragma once

#include "impactlab/robust/kernels/lanes.hpp"

// Vectors and matrices of `Wide` numbers, which must have been defined.

namespace impactlab::robust::detail::KERNEL_SET {

inline Wide operator-(const Wide& a) {
  return a * -1.0F;
}
inline Wide magnitude(const Wide& a) {
  return larger(a, -a);
}
inline Wide inverse_or_zero(const Wide& a) {
  constexpr float tiny = 1e-30F;
  return if_greater(a, tiny, 1.0F / larger(a, tiny), 0);
}

struct Wide3 {
  Wide x, y, z;

  Wide3() = default;
  Wide3(const Wide& first, const Wide& second, const Wide& third) : x(first), y(second), z(third) {}
  Wide3(const Lanes3& lanes) : x(lanes.x), y(lanes.y), z(lanes.z) {}
  static Wide3 zero() { return {0, 0, 0}; }
};

inline Wide3 operator+(const Wide3& a, const Wide3& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
inline Wide3 operator-(const Wide3& a, const Wide3& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
inline Wide3 operator*(const Wide3& a, const Wide& b) {
  return {a.x * b, a.y * b, a.z * b};
}
inline Wide3 operator*(const Wide3& a, const Wide3& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}
inline Wide3 operator*(const LanesMatrix& m, const Wide3& v) {
  return {m.xx * v.x + m.xy * v.y + m.xz * v.z, m.xy * v.x + m.yy * v.y + m.yz * v.z,
          m.xz * v.x + m.yz * v.y + m.zz * v.z};
}
inline Wide dot(const Wide3& a, const Wide3& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
inline Wide3 cross(const Wide3& a, const Wide3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline Wide3 if_greater(const Wide& a, const Wide& b, const Wide3& yes, const Wide3& no) {
  return {if_greater(a, b, yes.x, no.x), if_greater(a, b, yes.y, no.y),
          if_greater(a, b, yes.z, no.z)};
}
inline Wide3 flattened(const Wide3& v, const Wide3& normal) {
  return v - normal * dot(v, normal);
}
inline Wide3 no_longer_than(const Wide3& v, const Wide& limit) {
  return v * smaller(1, limit * inverse_or_zero(root(dot(v, v))));
}

struct Twists {
  Wide3 linear, angular;
};

inline Twists gather_twists(const PackedTwist* bodies, const LaneIndices& indices) {
  const WideRecord v = gather(bodies, indices);
  return {{v[0], v[1], v[2]}, {v[4], v[5], v[6]}};
}

inline void scatter_twists(const Twists& twists, PackedTwist* bodies, const LaneIndices& indices) {
  const auto& [l, a] = twists;
  scatter({l.x, l.y, l.z, 0, a.x, a.y, a.z, 0}, bodies, indices);
}

}  // namespace impactlab::robust::detail::KERNEL_SET
