#include "impactlab/render/shadows.hpp"

#include <fmt/core.h>
#include <glm/ext/matrix_transform.hpp>

#include <algorithm>
#include <cmath>

namespace impactlab::render {
namespace {

constexpr float outer_scale = 8;   // the outer map's width over the inner one's
constexpr float depth_scale = 16;  // the maps' depth over the inner one's width

/// Whether a moving body may shade something beyond the inner map.
bool moves_outside(const ShadowFit& fit, const frame::Frame& frame) {
  return std::ranges::any_of(frame.bodies.own(), [&](const frame::Body& body) {
    const frame::BodyInfo& info = *body.info;
    if (body.asleep || info.type == frame::BodyType::fixed || info.model == nullptr) return false;
    const glm::vec4 at = glm::abs(fit.to_map * glm::vec4(body.pose.position, 1));
    const float reach = glm::length(glm::max(-info.model->low, info.model->high));
    return std::max(at.x, at.y) + reach / fit.radius > 0.9F;
  });
}

}  // namespace

ShadowFit::ShadowFit(const Camera& camera, float aspect, const glm::vec3& sun) {
  const float half_width = std::tan(glm::radians(camera.fov) / 2) * std::max(aspect, 1.3F);
  const float wanted = camera.distance() * std::clamp(half_width, 0.2F, 1.5F);
  radius = std::exp2(std::ceil(2 * std::log2(wanted)) / 2);
  const glm::mat4 from_sun = glm::lookAt(glm::vec3(0), -sun, glm::vec3(0, 1, 0));
  const float stride = radius / 4;  // a whole number of texels in both maps
  const glm::vec3 centre =
      glm::round(glm::vec3(from_sun * glm::vec4(camera.target, 1)) / stride) * stride;
  to_map = glm::translate(glm::scale(glm::mat4(1), glm::vec3(1, 1, -1 / depth_scale) / radius),
                          -centre) *
           from_sun;
}

Shadows::Maps::Maps(int size)
    : texture(gl::make_target(GL_DEPTH_COMPONENT32F, {2 * size, size})),
      framebuffer(gl::make_framebuffer(0, texture)) {}

Shadows::Shadows(int size) : size_(size), scenery_(size), resting_(size), all_(size) {
  glSamplerParameteri(comparing_, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
  glSamplerParameteri(comparing_, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glSamplerParameteri(comparing_, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glSamplerParameteri(comparing_, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

std::string Shadows::definitions(const QualityPreset& quality) {
  return fmt::format(
      "#define SHADOW_SIZE {}.0\n#define SHADOW_TAPS {}\n#define OUTER_SCALE {:.1f}\n"
      "#define DEPTH_SCALE {:.1f}\n",
      quality.shadow_size, quality.shadow_taps, outer_scale, depth_scale);
}

void Shadows::update(const ShadowFit& fit, const frame::Frame& frame, const BodyBuffers& bodies,
                     DrawStatistics& statistics,
                     const std::function<void(const glm::mat4&)>& scenery, const Casters& casters) {
  const auto select = [&](int map) {
    const float scale = map == 0 ? 1 : 1 / outer_scale;
    glViewport(map * size_, 0, size_, size_);
    return glm::scale(glm::mat4(1), {scale, scale, 1}) * fit.to_map;
  };
  const auto copy = [&](const Maps& from, const Maps& to, int width) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from.framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to.framebuffer);
    glBlitFramebuffer(0, 0, width, size_, 0, 0, width, size_, GL_DEPTH_BUFFER_BIT, GL_NEAREST);
  };
  const bool stale =
      drawn_fit_ != fit.to_map || resting_revision_ != bodies.revision(Bodies::resting);
  glEnable(GL_DEPTH_CLAMP);  // what lies sunward of the maps still casts
  if (drawn_fit_ != fit.to_map) {
    glBindFramebuffer(GL_FRAMEBUFFER, scenery_.framebuffer);
    glClear(GL_DEPTH_BUFFER_BIT);
    for (const int map : {0, 1}) scenery(select(map));
  }
  if (stale) {
    copy(scenery_, resting_, 2 * size_);
    for (const int map : {0, 1}) casters(Bodies::resting, select(map));
    statistics.redrew_resting_shadows = true;
  }
  if (stale || moving_revision_ != bodies.revision(Bodies::moving)) {
    const bool outside = moves_outside(fit, frame);
    copy(resting_, all_, stale || outside || moving_in_outer_ ? 2 * size_ : size_);
    casters(Bodies::moving, select(0));
    if (outside) casters(Bodies::moving, select(1));
    moving_in_outer_ = outside;
  }
  glDisable(GL_DEPTH_CLAMP);
  drawn_fit_ = fit.to_map;
  resting_revision_ = bodies.revision(Bodies::resting);
  moving_revision_ = bodies.revision(Bodies::moving);

  gl::bind(gl::Unit::shadow_depths, all_.texture);
  gl::bind(gl::Unit::shadow_map, all_.texture);
  glBindSampler(static_cast<GLuint>(gl::Unit::shadow_map), comparing_);
}

}  // namespace impactlab::render
