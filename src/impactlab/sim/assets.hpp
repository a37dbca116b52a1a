#pragma once

#include "impactlab/fracture/asset.hpp"
#include "impactlab/geometry/mending.hpp"
#include "impactlab/scene/body.hpp"

namespace impactlab::sim {

/// For a bonded body; `seed` is the scene's.
fracture::AssetDefinition definition_of(const scene::Body& body, std::uint32_t seed);

/// The surface that is cut, if the shape has a mesh in it: a mesh's own triangles, or those of all
/// a compound's parts, mended. Otherwise it has no triangles, and the Bullet shape is cut.
geometry::MendedMesh surface_to_cut(const scene::Shape& shape);

/// Throws files::InputError if the body cannot be cut.
fracture::Asset asset_of(const scene::Body& body, const geometry::TriangleMesh& surface,
                         std::uint32_t seed);

}  // namespace impactlab::sim
