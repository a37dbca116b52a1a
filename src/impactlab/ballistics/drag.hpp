#pragma once

#include <cstdint>

#include "impactlab/ballistics/air.hpp"

namespace impactlab::ballistics {

enum class DragModel : std::uint8_t { none, linear, quadratic, g1, g7 };

/// How the air slows a projectile. Each model reads only its own members.
struct Drag {
  DragModel model = DragModel::none;
  double k = 0.1;          ///< Linear: deceleration over airspeed, 1/s, whatever the air's density.
  double cd = 0.47;        ///< Quadratic: the drag coefficient; the default is a sphere's.
  double diameter = 0.01;  ///< Quadratic: m.
  double bc = 0.25;        ///< G1 and G7: the ballistic coefficient as makers print it, lb/in².

  /// Deceleration over airspeed, in 1/s, for a projectile of `mass` kg.
  double rate(double airspeed, double mass, const Air& air) const;
  bool operator==(const Drag&) const = default;
};

/// The drag coefficients of the two standard projectiles: flat-based, and long with a boat tail.
/// They are linear between the tables' entries, and constant beyond Mach 5.
double g1_coefficient(double mach);
double g7_coefficient(double mach);

}  // namespace impactlab::ballistics
