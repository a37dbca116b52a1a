#pragma once

#include <array>

// Constraints are solved eight at a time on any processor, by the same operations in the same
// order, so that results never depend on its instruction set. These are the types that hold them.

namespace impactlab::robust::detail {

inline constexpr int lane_count = 8;

struct alignas(lane_count * sizeof(float)) Lanes {
  std::array<float, lane_count> values;

  float& operator[](int lane) { return values[lane]; }
  float operator[](int lane) const { return values[lane]; }

  /// Takes a kernel's registers.
  template <class Wide>
    requires requires(const Wide& wide, float* to) { wide.store(to); }
  Lanes& operator=(const Wide& wide) {
    wide.store(values.data());
    return *this;
  }
};

struct Lanes3 {
  Lanes x, y, z;

  template <class Vector>
  void set(int lane, const Vector& v) {
    x[lane] = static_cast<float>(v.x);
    y[lane] = static_cast<float>(v.y);
    z[lane] = static_cast<float>(v.z);
  }
  template <class Vector>
  Vector get(int lane) const {
    return {x[lane], y[lane], z[lane]};
  }

  template <class Wide3>
    requires requires(const Wide3& wide, float* to) { wide.x.store(to); }
  Lanes3& operator=(const Wide3& wide) {
    x = wide.x;
    y = wide.y;
    z = wide.z;
    return *this;
  }
};

/// A symmetric matrix.
struct LanesMatrix {
  Lanes xx, xy, xz, yy, yz, zz;
};

using LaneIndices = std::array<int, lane_count>;

/// A body's velocity, or its displacement so far: linear in elements 0 to 2, angular in 4 to 6.
struct PackedTwist {
  Lanes values{};

  void add(const PackedTwist& other, float factor) {
    const Lanes copy = other.values;  // It cannot alias, so the loop takes vector instructions.
    for (int i = 0; i < lane_count; ++i) values[i] += copy[i] * factor;
  }
  void scale(const PackedTwist& factors) {
    const Lanes copy = factors.values;
    for (int i = 0; i < lane_count; ++i) values[i] *= copy[i];
  }
};

/// A limb's orientation (x, y, z, w), its inverse inertia about its own axes, and its inverse mass.
struct PackedLimb {
  Lanes values{};
};

enum class Pass : char {
  prepare,     ///< Fills in what is derived.
  warm_start,  ///< Applies the last kick's forces again.
  solve,
  finish,    ///< The same, as the last of a kick.
  separate,  ///< Removes errors of position, and leaves velocities alone.
};

struct PassContext {
  PackedTwist* velocities;
  PackedTwist* displacements;
  PackedLimb* limbs;
  float inverse_substep;
  float duration;  ///< Of the kick.
  float growth;    ///< That, over the duration of the last.
  float lead;      ///< From the kick to the middle of the movement that follows it.
  bool is_last;
  float yield;                ///< The share of a force beyond the steady one that the kick drops.
  float greatest_separation;  ///< What one pass may do to one point, in metres.
};

}  // namespace impactlab::robust::detail
