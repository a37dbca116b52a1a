#pragma once

#include "impactlab/fracture/damage/structure.hpp"
#include "impactlab/fracture/world/exposure.hpp"

namespace impactlab::fracture::detail {

/// Splits the pieces and opens the bonds that a blast overloads, and leaves its impulses in the
/// structure's `kicks`. It changes no body. Returns where in the world the blast is strongest, if
/// it reaches the structure at all.
std::optional<Vec3> take_blast(Structure& structure, const BlastWave& wave);

}  // namespace impactlab::fracture::detail
