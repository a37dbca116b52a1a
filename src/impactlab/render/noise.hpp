#pragma once

#include "impactlab/render/gl.hpp"

namespace impactlab::render {

/// The tiling texture that all materials, clouds and smoke are made from, and its normal map. One
/// fetch costs a software driver far less than the noise would. shaders/surface.glsl lists the
/// channels.
class NoiseMaps {
 public:
  NoiseMaps();

  /// `smooth` blends between their sizes.
  void bind(bool smooth) const;

 private:
  gl::Texture noise_;
  gl::Texture relief_;
};

}  // namespace impactlab::render
