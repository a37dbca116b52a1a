#include "impactlab/render/flash.hpp"

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace impactlab::render {
namespace {

constexpr float speed_of_shock = 400;  // m/s
constexpr float widest_shake = 0.02F;  // rad

}  // namespace

float fireball_radius(const frame::Blast& blast) {
  return 0.4F * std::sqrt(std::max(blast.radius, 1e-3F)) * std::min(1.0F, std::sqrt(blast.radius));
}

float flash_strength(float age) {
  if (age < 0) return 0;
  return std::max(0.0F, 7 * std::exp(-age / 0.012F) + 3 * std::exp(-age / 0.13F) - 0.08F);
}

Flash flash_of(const frame::Frame& frame) {
  Flash flash;
  float brightest = 0;
  for (const frame::Blast& blast : frame.blasts) {
    const float strength = flash_strength(static_cast<float>(frame.time - blast.time));
    const float size = fireball_radius(blast);
    if (strength * size <= brightest) continue;
    brightest = strength * size;
    flash = {blast.position + glm::vec3(0, 0.03F * size, 0), 1.3F * size,
             glm::vec3(1.9F, 0.8F, 0.24F) * strength};
  }
  return flash;
}

Camera shaken(const Camera& camera, const frame::Frame& frame, float strength) {
  glm::vec2 turn{0};
  for (const frame::Blast& blast : frame.blasts) {
    const float distance = glm::distance(camera.eye, blast.position);
    const float age = static_cast<float>(frame.time - blast.time) - distance / speed_of_shock;
    if (age <= 0 || age > 1) continue;
    const float size = fireball_radius(blast);
    const float phase = static_cast<float>(blast.seed % 628) / 100;
    const float envelope = (1 - std::exp(-age / 0.008F)) * std::exp(-age / 0.17F) * (1 - age);
    turn += std::min(2.5F * size / distance, 1.0F) * envelope *
            glm::vec2(0.5F * std::sin(61 * age + phase) + 0.25F * std::sin(139 * age),
                      0.8F * std::sin(83 * age) + 0.3F * std::sin(173 * age + phase));
  }
  if (turn == glm::vec2(0) || strength == 0) return camera;
  turn = glm::clamp(turn, -1.0F, 1.0F) * (widest_shake * strength * camera.distance());
  return {camera.eye, camera.target + turn.x * camera.right() + turn.y * camera.up(), camera.fov};
}

FlashShadows::FlashShadows(int size) : size_(size) {
  gl::bind(gl::Unit::flash_map, cube_, GL_TEXTURE_CUBE_MAP);
  for (GLenum face = 0; face < 6; ++face) {
    glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_DEPTH_COMPONENT32F, size, size, 0,
                 GL_DEPTH_COMPONENT, GL_FLOAT, nullptr);
  }
  glTexParameteri(GL_TEXTURE_CUBE_MAP, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_CUBE_MAP, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_CUBE_MAP, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_CUBE_MAP, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
}

void FlashShadows::update(const Flash& flash,
                          const std::function<void(const glm::mat4&)>& draw_casters) const {
  if (flash.size > 0) {
    // Forward and up for each face, as OpenGL lays a cube out.
    constexpr std::array<std::array<glm::vec3, 2>, 6> faces{{{{{1, 0, 0}, {0, -1, 0}}},
                                                             {{{-1, 0, 0}, {0, -1, 0}}},
                                                             {{{0, 1, 0}, {0, 0, 1}}},
                                                             {{{0, -1, 0}, {0, 0, -1}}},
                                                             {{{0, 0, 1}, {0, -1, 0}}},
                                                             {{{0, 0, -1}, {0, -1, 0}}}}};
    // shaders/lighting.glsl assumes this projection.
    const glm::mat4 projection =
        glm::infinitePerspective(glm::half_pi<float>(), 1.0F, 0.01F * flash.size);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
    glViewport(0, 0, size_, size_);
    for (GLenum face = 0; face < 6; ++face) {
      glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT,
                             GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, cube_, 0);
      glClear(GL_DEPTH_BUFFER_BIT);
      const auto& [forward, up] = faces.at(face);
      draw_casters(projection * glm::lookAt(flash.position, flash.position + forward, up));
    }
  }
  gl::bind(gl::Unit::flash_map, cube_, GL_TEXTURE_CUBE_MAP);
}

}  // namespace impactlab::render
