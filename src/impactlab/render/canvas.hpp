#pragma once

#include <cstdint>
#include <vector>

#include "impactlab/render/gl.hpp"
#include "impactlab/render/view.hpp"

namespace impactlab::render {

/// sRGB pixels of four bytes (red, green, blue and one unused), in rows from the top.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> bytes;

  std::uint8_t* at(int x, int y) { return &bytes[4 * (static_cast<std::size_t>(y) * width + x)]; }
  const std::uint8_t* at(int x, int y) const {
    return &bytes[4 * (static_cast<std::size_t>(y) * width + x)];
  }
  bool operator==(const Image&) const = default;
};

Image read_pixels(const Viewport& viewport);

/// A picture to draw into off screen, of any size that the driver allows.
class Canvas {
 public:
  explicit Canvas(glm::ivec2 size)
      : size_(size),
        color_(gl::make_target(GL_RGBA8, size)),
        framebuffer_(gl::make_framebuffer(color_, 0)) {}

  Viewport viewport() const { return {framebuffer_, 0, 0, size_.x, size_.y}; }
  Image read() const { return read_pixels(viewport()); }

 private:
  glm::ivec2 size_;
  gl::Texture color_;
  gl::Framebuffer framebuffer_;
};

}  // namespace impactlab::render
