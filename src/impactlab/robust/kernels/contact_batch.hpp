#pragma once

#include "impactlab/robust/kernels/lanes.hpp"

namespace impactlab::robust::detail {

/// The share of an old overlap that one step removes. A sliver that is turned right out of one
/// overlap swings into the next, and back, for ever.
inline constexpr float depenetration_share = 0.4F;

/// The most that the centre of friction follows B once their gap is closed, over its arm on A, for
/// which its effective mass was found.
inline constexpr float greatest_friction_shift = 0.15F;

/// The speed at which a contact that is left out may approach.
inline constexpr float any_speed = 1e9F;

/// Eight manifolds that share no dynamic body, under the law of `contact_law.hpp`. Unused lanes and
/// points are all zero.
struct ContactBatch {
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

  /// What a `Surface` adds.
  struct Surfaces {
    Lanes3 velocity, grain;
    Lanes friction_across, spring_rate, compliance;
  };

  LaneIndices a, b;
  /// The same, but -1 for bodies that cannot be pushed.
  LaneIndices store_a, store_b;
  int point_count;
  bool rolls;
  bool has_surfaces;  ///< Otherwise `surfaces` holds nothing.

  Lanes3 normal;
  Lanes3 between;  ///< From A's centre to B's.
  Lanes3 inverse_mass_a, inverse_mass_b;
  LanesMatrix inverse_inertia_a, inverse_inertia_b;
  Lanes3 center;  ///< Of friction, from B's centre.
  Lanes3 drift;   ///< Its `carried_velocity` at the start.
  Lanes gap;      ///< Of the nearest point, or zero.
  Lanes slop;     ///< An overlap that is left alone.
  Lanes friction, twist_friction, rolling_friction;
  Lanes3 slide_impulse, roll_impulse;
  Lanes twist_impulse;
  Lanes slide_mass, twist_mass, roll_mass, greatest_shift;  // Derived.
  Lanes3 center_a;  ///< Of friction, from A's centre, in this substep.
  std::array<Point, 4> points;
  Surfaces surfaces;
};

}  // namespace impactlab::robust::detail
