#pragma once

#include <map>
#include <memory>

#include "impactlab/render/body_buffers.hpp"
#include "impactlab/render/gpu.hpp"

namespace impactlab::render {

/// Draws bodies in their materials, and holds the textures of those from mesh files.
class Coats {
 public:
  /// Floors are drawn apart, after whatever may hide them.
  enum class Layer : std::uint8_t { solid, floor, translucent };

  Coats();

  void draw(const BodyBuffers& bodies, Layer layer, Gpu& gpu);
  /// Draws the depths of what is not translucent.
  void draw_casters(const BodyBuffers& bodies, Bodies which, const glm::mat4& to_map, Gpu& gpu);
  /// Frees the textures of images that nothing else holds any longer.
  void forget_unused();

 private:
  void use_art(const frame::PbrMaterial& art, GLuint program);
  void bind(gl::Unit unit, const frame::Texture& texture, bool srgb, GLuint otherwise);

  /// Nothing for an image that cannot be read.
  std::map<std::pair<std::shared_ptr<const frame::Image>, bool>, std::optional<gl::Texture>>
      images_;
  gl::Texture white_;
  gl::Texture flat_;
};

}  // namespace impactlab::render
