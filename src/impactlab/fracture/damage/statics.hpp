#pragma once

#include "impactlab/fracture/damage/structure.hpp"

namespace impactlab::fracture::detail {

/// Loads a structure with its weight, its spin and the mean of what has pressed on it, and opens
/// the bonds that fail. Returns the point of the world at which the first did, if any.
std::optional<Vec3> judge_lasting_loads(Structure& structure, const Vec3& gravity);

}  // namespace impactlab::fracture::detail
