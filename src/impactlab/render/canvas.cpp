#include "impactlab/render/canvas.hpp"

#include <algorithm>

namespace impactlab::render {

Image read_pixels(const Viewport& viewport) {
  Image image{viewport.width, viewport.height, {}};
  const std::size_t row = 4 * static_cast<std::size_t>(image.width);
  image.bytes.resize(row * image.height);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, viewport.framebuffer);
  glReadPixels(viewport.x, viewport.y, image.width, image.height, GL_RGBA, GL_UNSIGNED_BYTE,
               image.bytes.data());
  for (int y = 0; y < image.height / 2; ++y) {
    std::swap_ranges(image.at(0, y), image.at(0, y) + row, image.at(0, image.height - 1 - y));
  }
  return image;
}

}  // namespace impactlab::render
