#include "impactlab/fracture/blast.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "impactlab/fracture/world/exposure.hpp"

namespace impactlab::fracture {

double reflected_impulse(double tnt, double distance) {
  if (!(tnt > 0) || distance > blast_reach(tnt)) return 0;
  const double scale = std::cbrt(tnt);
  const double u = std::log(std::max(distance / scale, 0.06));
  return scale * std::exp(6.7853 + u * (-1.3466 + u * (0.101 - 0.01123 * u)));
}

double blast_reach(double tnt) {
  return 40 * std::cbrt(tnt);
}

Blast Blast::of_charge(const btVector3& position, double tnt) {
  if (!(tnt > 0) || !std::isfinite(tnt))
    throw std::invalid_argument("a charge must be positive and finite");
  return {position, [tnt](double distance) { return reflected_impulse(tnt, distance); },
          blast_reach(tnt)};
}

double peak_impulse(const btCollisionWorld& world, const Blast& blast,
                    const btCollisionObject& target, double length_unit) {
  return detail::BlastWave(world, blast, length_unit).on_object(target).peak;
}

}  // namespace impactlab::fracture
