#pragma once

#include "impactlab/render/body_buffers.hpp"
#include "impactlab/render/daylight.hpp"
#include "impactlab/render/gpu.hpp"
#include "impactlab/render/surfaces.hpp"

namespace impactlab::render {

/// Darkens creases and corners, by the depths. The picture stays bound.
void shade_corners(const Surfaces& surfaces, Gpu& gpu);

/// Copies the picture into a viewport through what the quality has of a lens: smooth edges, depth
/// of field, bloom and a vignette.
void present(const Surfaces& surfaces, const Daylight& daylight, const BodyBuffers& bodies,
             const Viewport& viewport, Gpu& gpu);

}  // namespace impactlab::render
