#pragma once

#include <optional>

#include "impactlab/render/gl.hpp"
#include "impactlab/render/quality.hpp"

namespace impactlab::render {

/// The buffers in which one view's picture is made.
struct Surfaces {
  Surfaces(glm::ivec2 picture_size, Quality picture_quality);

  /// Binds the framebuffer that bodies are drawn into.
  void bind_scene() const;
  /// Gathers any samples into `color` and `depth`, and binds the colour alone, so that shaders may
  /// read the depth while they draw.
  void bind_effects() const;

  struct Multisampled {
    gl::Renderbuffer color;
    gl::Renderbuffer depth;
    gl::Framebuffer framebuffer;
  };
  struct Sum {
    gl::Texture color;
    gl::Framebuffer framebuffer;
  };

  glm::ivec2 size;
  Quality quality;
  gl::Texture color;
  gl::Texture depth;
  gl::Framebuffer with_depth;
  gl::Framebuffer without_depth;
  std::optional<Multisampled> multisampled;
  std::optional<Sum> sum;  ///< Of the passes, where several are averaged.
};

}  // namespace impactlab::render
