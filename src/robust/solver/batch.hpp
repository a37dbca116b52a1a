#pragma once

#include <array>
#include <cstddef>

namespace impactlab::robust::detail {

/// Contacts are solved this many at a time, on any processor, so that results never depend on it.
inline constexpr int lane_count = 8;
using Lanes = float __attribute__((vector_size(lane_count * sizeof(float))));

struct Lanes3 {
  Lanes x, y, z;
};

/// A symmetric matrix.
struct LanesMatrix {
  Lanes xx, xy, xz, yy, yz, zz;
};

/// A body's velocity, or its displacement so far: linear in elements 0 to 2, angular in 4 to 6.
struct alignas(sizeof(Lanes)) PackedTwist {
  Lanes values{};
};

/// Eight manifolds that share no dynamic body, under the law of `contact_law.hpp`. Unused lanes and
/// points are all zero.
struct alignas(sizeof(Lanes)) Batch {
  struct Point {
    Lanes3 arm;  ///< From B's centre.
    Lanes present;
    Lanes separation;
    Lanes impulse;
    Lanes steady_force;
    Lanes total;
    // Derived:
    Lanes3 lever_a, lever_b;
    Lanes3 spin_a, spin_b;  ///< What a unit impulse adds.
    Lanes mass;
    Lanes free_speed;  ///< At which it may approach and still not touch within the substep.
  };

  std::array<int, lane_count> a, b;
  /// The same, but -1 for bodies that cannot be pushed.
  std::array<int, lane_count> store_a, store_b;
  int point_count;
  bool rolls;

  Lanes3 normal;
  Lanes3 between;  ///< From A's centre to B's.
  Lanes3 inverse_mass_a, inverse_mass_b;
  LanesMatrix inverse_inertia_a, inverse_inertia_b;
  Lanes3 center;  ///< Of friction, from B's centre.
  Lanes3 drift;   ///< B's velocity, seen from A, at the start.
  Lanes slop;     ///< An overlap that is left alone.
  Lanes friction, twist_friction, rolling_friction;
  Lanes3 slide_impulse, roll_impulse;
  Lanes twist_impulse;
  Lanes slide_mass, twist_mass, roll_mass, greatest_shift;  // Derived.
  Lanes3 center_a;  ///< Of friction, from A's centre, in this substep.
  std::array<Point, 4> points;
};

enum class Pass {
  prepare,     ///< Fills in what is derived.
  warm_start,  ///< Applies the last kick's forces again.
  solve,       ///< Stops approach, and applies friction.
  finish,      ///< The same, as the last of a kick.
  separate,    ///< Moves bodies out of overlaps and leaves their velocities alone.
};

struct PassContext {
  PackedTwist* velocities;
  PackedTwist* displacements;
  float inverse_substep;
  float duration;  ///< Of the kick.
  float growth;    ///< That, over the duration of the last.
  float lead;      ///< From the kick to the middle of the movement that follows it.
  bool is_last;
  float yield;                ///< The share of a force beyond the steady one that the kick drops.
  float greatest_separation;  ///< What one pass may do to one point, in metres.
};

/// `portable` keeps to the instructions that every processor of the family has.
void run_pass(Pass pass, Batch* batches, int count, const PassContext& context, bool portable);

}  // namespace impactlab::robust::detail
