#pragma once

#include <string_view>

#include "impactlab/geometry/random.hpp"
#include "impactlab/render/drawn_mesh.hpp"

namespace impactlab::render {

/// A part of scenery that fills `size` and stands on the origin: a `box`, a `roof` with its ridge
/// along X, a `cylinder`, a lumpy `blob`, a `pane` that faces +Z, or a flat `patch`. The top of a
/// cylinder is `taper` times as wide as its foot. Round ones have `sides` sides.
DrawnMesh solid_mesh(std::string_view shape, const glm::vec3& size, float taper, int sides,
                     geometry::Random& random);

}  // namespace impactlab::render
