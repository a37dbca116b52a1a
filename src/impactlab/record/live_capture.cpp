#include "impactlab/record/live_capture.hpp"

#include <algorithm>
#include <cmath>

namespace impactlab::record {

LiveCapture::LiveCapture(const Output& output)
    : output_(output),
      encoder_(std::make_unique<Encoder>(open_sink(output))),
      canvas_(output.size) {
  glBindBuffer(GL_PIXEL_PACK_BUFFER, pixels_);
  glBufferData(GL_PIXEL_PACK_BUFFER, GLsizeiptr{4} * output.size.x * output.size.y, nullptr,
               GL_STREAM_READ);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

void LiveCapture::deliver(std::int64_t until_frame) {
  render::Image image{output_.size.x, output_.size.y, {}};
  const GLsizeiptr row = GLsizeiptr{4} * image.width;
  image.bytes.resize(row * image.height);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, pixels_);
  if (const void* mapped = glMapBuffer(GL_PIXEL_PACK_BUFFER, GL_READ_ONLY)) {
    for (int y = 0; y < image.height; ++y) {
      std::copy_n(static_cast<const std::uint8_t*>(mapped) + row * y, row,
                  image.at(0, image.height - 1 - y));
    }
    glUnmapBuffer(GL_PIXEL_PACK_BUFFER);
  }
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  encoder_->add(std::move(image), static_cast<int>(until_frame - frames_));
  frames_ = until_frame;
}

void LiveCapture::grab(const render::Viewport& area, double seconds) {
  if (area.width <= 0 || area.height <= 0) return;
  if (holding_) {
    const std::int64_t due = std::llround(seconds * output_.fps);
    if (due <= frames_ || !encoder_->has_room()) return;
    deliver(due);
  }
  render::Viewport source = area;
  const glm::ivec2 size{area.width, area.height};
  const glm::ivec2 spare = size - output_.size;
  // An odd last row or column is left out rather than everything blurred by scaling.
  if (spare != glm::clamp(spare, 0, 1)) {
    const glm::vec2 scales = glm::vec2(output_.size) / glm::vec2(size);
    const glm::ivec2 fitted = glm::round(glm::vec2(size) * std::min(scales.x, scales.y));
    const glm::ivec2 low = (output_.size - fitted) / 2;
    constexpr glm::vec4 black{0, 0, 0, 1};
    source = canvas_.viewport();
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, source.framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, area.framebuffer);
    glClearBufferfv(GL_COLOR, 0, &black.r);
    glBlitFramebuffer(area.x, area.y, area.x + size.x, area.y + size.y, low.x, low.y,
                      low.x + fitted.x, low.y + fitted.y, GL_COLOR_BUFFER_BIT, GL_LINEAR);
  }
  glBindFramebuffer(GL_READ_FRAMEBUFFER, source.framebuffer);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, pixels_);
  glReadPixels(source.x, source.y, output_.size.x, output_.size.y, GL_RGBA, GL_UNSIGNED_BYTE,
               nullptr);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  glBindFramebuffer(GL_FRAMEBUFFER, area.framebuffer);
  holding_ = true;
}

std::unique_ptr<Encoder> LiveCapture::stop(double seconds) {
  if (holding_) deliver(std::max<std::int64_t>(frames_ + 1, std::llround(seconds * output_.fps)));
  holding_ = false;
  return std::move(encoder_);
}

}  // namespace impactlab::record
