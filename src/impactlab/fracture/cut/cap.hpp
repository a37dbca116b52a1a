#pragma once

#include "impactlab/fracture/cut/solid.hpp"

namespace impactlab::fracture::detail {

struct Segment {
  Vec3 from{0};
  Vec3 to{0};
};

/// Closes a solid that a plane has cut open. `rim` runs anticlockwise around the opening, in any
/// order; there may be several openings, with holes in them.
void add_cap(Solid& solid, std::span<const Segment> rim, const Plane& plane);

}  // namespace impactlab::fracture::detail
