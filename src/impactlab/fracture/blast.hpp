#pragma once

#include <LinearMath/btVector3.h>

#include <functional>

class btCollisionObject;
class btCollisionWorld;

namespace impactlab::fracture {

/// The Kingery-Bulmash fit for the reflected impulse on a surface that faces a surface burst of
/// `tnt` kilograms at `distance` metres, in N s/m². The scaled distance is clamped at 0.06, and
/// beyond 40 the impulse is zero.
double reflected_impulse(double tnt, double distance);

/// The distance in metres at which that impulse ends.
double blast_reach(double tnt);

struct Blast {
  /// That of `tnt` kilograms. Throws std::invalid_argument unless that is positive and finite.
  static Blast of_charge(const btVector3& position, double tnt);

  btVector3 position{0, 0, 0};
  /// In N s for each square metre projected towards the blast, by the distance in metres.
  std::function<double(double)> impulse;
  double radius = 0;       ///< In metres: nothing further away is touched.
  double max_speed = 340;  ///< In m/s: no body gains more, however light.
  /// The bomb itself, if it is still in the world: it is not pushed and shields nothing.
  const btCollisionObject* casing = nullptr;
  /// Whether bodies that are no parts of a breakable are pushed too. They shield in any case.
  bool pushes_all = true;
};

/// The greatest impulse per area, in N s/m², that gets past what stands between and reaches
/// `target`.
double peak_impulse(const btCollisionWorld& world, const Blast& blast,
                    const btCollisionObject& target, double length_unit = 1);

}  // namespace impactlab::fracture
