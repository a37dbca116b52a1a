#pragma once

#include <optional>

#include "impactlab/geometry/mass.hpp"

namespace impactlab::geometry {

/// The solid that a mesh encloses, even if it is inside out, or has seams or T-junctions. Nothing
/// if it has holes, or encloses no volume.
std::optional<MassProperties> enclosed_mass(TriangleMesh mesh);

}  // namespace impactlab::geometry
