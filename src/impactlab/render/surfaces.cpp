#include "impactlab/render/surfaces.hpp"

#include <algorithm>
#include <cmath>

namespace impactlab::render {

glm::ivec2 Surfaces::size_for(glm::ivec2 viewport, Quality picture_quality) {
  if (picture_quality != Quality::low) return viewport;
  constexpr double pixel_budget = 960 * 540;
  const double scale = std::clamp(std::sqrt(pixel_budget / viewport.x / viewport.y), 0.75, 1.0);
  return glm::dvec2(viewport) * scale + 0.5;
}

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
  const QualityPreset& needs = preset(quality);
  if (needs.passes > 1) sum.emplace(GL_RGBA16F, size, 1);
  if (needs.effects.coarseness > 1) smoke.emplace(GL_RGBA8, size, needs.effects.coarseness);
  while ((needs.ambient_occlusion || needs.depth_of_field) && halves.size() < 2)
    halves.emplace_back(GL_RGBA8, size, 2);
  while (needs.bloom && bloom.size() < 4) bloom.emplace_back(GL_RGBA16F, size, 4 << bloom.size());
}

Surfaces::Layer::Layer(GLenum format, glm::ivec2 full_size, int coarseness)
    : size((full_size + coarseness - 1) / coarseness),
      color(gl::make_target(format, size)),
      framebuffer(gl::make_framebuffer(color, 0)) {}

void Surfaces::Layer::bind() const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glViewport(0, 0, size.x, size.y);
}

void Surfaces::bind_scene() const {
  glBindFramebuffer(GL_FRAMEBUFFER, multisampled ? multisampled->framebuffer : with_depth);
  glViewport(0, 0, size.x, size.y);
}

void Surfaces::resolve() const {
  if (multisampled) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, multisampled->framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, with_depth);
    glBlitFramebuffer(0, 0, size.x, size.y, 0, 0, size.x, size.y,
                      GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT, GL_NEAREST);
  }
  bind_picture();
}

void Surfaces::bind_picture() const {
  glBindFramebuffer(GL_FRAMEBUFFER, without_depth);
  glViewport(0, 0, size.x, size.y);
  gl::bind(gl::Unit::depths, depth);
}

}  // namespace impactlab::render
