#pragma once

#include <LinearMath/btTransform.h>

#include "impactlab/fracture/mesh.hpp"
#include "impactlab/frame/body.hpp"

namespace impactlab::sim {

/// The model of some of a bonded body's pieces, in a frame of its own within the asset's.
std::shared_ptr<const frame::Model> part_model(const fracture::Mesh& mesh,
                                               const btTransform& frame_in_asset);

}  // namespace impactlab::sim
