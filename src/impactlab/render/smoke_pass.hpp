#pragma once

#include "impactlab/render/gpu.hpp"
#include "impactlab/render/particles.hpp"
#include "impactlab/render/surfaces.hpp"

namespace impactlab::render {

/// Draws puffs and glares over the picture, which must be bound with its depths readable. They
/// overlap many times over, so the lower qualities gather them in a smaller picture first.
void draw_smoke(const Particles& particles, const Camera& camera, const Surfaces& surfaces,
                Gpu& gpu);

}  // namespace impactlab::render
