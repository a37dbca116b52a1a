#include "impactlab/render/surfaces.hpp"

namespace impactlab::render {

Surfaces::Surfaces(glm::ivec2 picture_size, Quality picture_quality)
    : size(picture_size),
      quality(picture_quality),
      color(gl::make_target(GL_RGBA8, size)),
      depth(gl::make_target(GL_DEPTH_COMPONENT32F, size)),
      with_depth(gl::make_framebuffer(color, depth)),
      without_depth(gl::make_framebuffer(color, 0)) {
  if (const int samples = preset(quality).samples; samples > 0) {
    multisampled = Multisampled{};
    glBindFramebuffer(GL_FRAMEBUFFER, multisampled->framebuffer);
    const auto attach = [&](GLuint buffer, GLenum format, GLenum place) {
      glBindRenderbuffer(GL_RENDERBUFFER, buffer);
      glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, size.x, size.y);
      glFramebufferRenderbuffer(GL_FRAMEBUFFER, place, GL_RENDERBUFFER, buffer);
    };
    attach(multisampled->color, GL_RGBA8, GL_COLOR_ATTACHMENT0);
    attach(multisampled->depth, GL_DEPTH_COMPONENT32F, GL_DEPTH_ATTACHMENT);
    gl::require_complete_framebuffer();
  }
  if (preset(quality).passes > 1) {
    gl::Texture total = gl::make_target(GL_RGBA16F, size);
    gl::Framebuffer framebuffer = gl::make_framebuffer(total, 0);
    sum = Sum{std::move(total), std::move(framebuffer)};
  }
}

void Surfaces::bind_scene() const {
  glBindFramebuffer(GL_FRAMEBUFFER, multisampled ? multisampled->framebuffer : with_depth);
  glViewport(0, 0, size.x, size.y);
}

void Surfaces::bind_effects() const {
  if (multisampled) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, multisampled->framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, with_depth);
    glBlitFramebuffer(0, 0, size.x, size.y, 0, 0, size.x, size.y,
                      GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT, GL_NEAREST);
  }
  glBindFramebuffer(GL_FRAMEBUFFER, without_depth);
  gl::bind(gl::Unit::depths, depth);
}

}  // namespace impactlab::render
