#pragma once

#include "impactlab/render/gl.hpp"

namespace impactlab::render {

/// The tiling texture that all materials, clouds and smoke are made from. One fetch from it costs
/// a software driver far less than the noise would. shaders/surface.glsl lists its channels.
gl::Texture make_noise_texture();

}  // namespace impactlab::render
