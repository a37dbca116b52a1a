#include "impactlab/fracture/substance.hpp"

#include <algorithm>

namespace impactlab::fracture {

Substance Substance::with(const Strengths& others) const {
  Substance changed = *this;
  changed.strengths = others;
  changed.cross_grain_strength =
      std::max(std::min(cross_grain_strength, others.tensile),
               cross_grain_strength * others.tensile / strengths.tensile);
  return changed;
}

}  // namespace impactlab::fracture
