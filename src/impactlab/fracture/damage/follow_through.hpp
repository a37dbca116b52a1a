#pragma once

#include "impactlab/fracture/damage/hits.hpp"

namespace impactlab::fracture::detail {

/// For hits that have opened a structure's bonds: takes back the impulse that it did not bear, and
/// lets each hitter collide with the loose pieces before it. Momentum is kept, and no energy added.
void follow_through(Structure& structure, std::span<Hit* const> hits);

}  // namespace impactlab::fracture::detail
