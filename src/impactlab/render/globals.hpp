#pragma once

#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

namespace impactlab::render {

/// Towards the sun: high, and over the left shoulder of a camera that looks along -Z.
inline constexpr glm::vec3 sun_direction{-0.56F, 0.66F, 0.5008F};

/// The uniform block of shaders/globals.glsl, which describes the fields.
struct Globals {
  glm::mat4 view_projection;
  glm::mat4 to_shadow;
  glm::vec3 eye;
  float haze_distance;
  glm::vec3 right;
  float half_width;
  glm::vec3 up;
  float half_height;
  glm::vec3 forward;
  float focus_distance;
  glm::vec3 sun;
  float shadow_texel;
  glm::vec2 picture_size;
  float near_plane;
  float far_plane;
  glm::vec3 flash_position;
  float flash_size;
  glm::vec3 flash_color;
  float noise_phase;
};
static_assert(sizeof(Globals) == 16 * sizeof(glm::vec4));

}  // namespace impactlab::render
