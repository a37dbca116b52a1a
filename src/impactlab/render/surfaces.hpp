#pragma once

#include <optional>
#include <vector>

#include "impactlab/render/gl.hpp"
#include "impactlab/render/quality.hpp"

namespace impactlab::render {

/// The buffers in which one view's picture is made.
struct Surfaces {
  Surfaces(glm::ivec2 picture_size, Quality picture_quality);

  /// The size at which a viewport's picture is made. Software OpenGL pays for each pixel, so at the
  /// lowest quality a large one is made smaller, and stretched.
  static glm::ivec2 size_for(glm::ivec2 viewport, Quality picture_quality);

  /// Binds the framebuffer that bodies are drawn into.
  void bind_scene() const;
  /// Gathers any samples into `color` and `depth`, and binds the picture.
  void resolve() const;
  /// Binds the colour alone, so that shaders may read the depth while they draw.
  void bind_picture() const;

  struct Multisampled {
    gl::Renderbuffer color;
    gl::Renderbuffer depth;
    gl::Framebuffer framebuffer;
  };
  /// A picture without depths, `coarseness` times smaller than the view's.
  struct Layer {
    Layer(GLenum format, glm::ivec2 full_size, int coarseness);
    void bind() const;

    glm::ivec2 size;
    gl::Texture color;
    gl::Framebuffer framebuffer;
  };

  glm::ivec2 size;
  Quality quality;
  gl::Texture color;
  gl::Texture depth;
  gl::Framebuffer with_depth;
  gl::Framebuffer without_depth;
  // Each of these is there if the quality needs it.
  std::optional<Multisampled> multisampled;
  std::optional<Layer> sum;  ///< Of the passes, where several are averaged.
  std::optional<Layer> smoke;
  std::vector<Layer> halves;  ///< Two, for ambient occlusion and depth of field.
  std::vector<Layer> bloom;   ///< Each half the size of the last.
};

}  // namespace impactlab::render
