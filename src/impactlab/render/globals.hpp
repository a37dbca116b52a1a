#pragma once

#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <array>

#include "impactlab/frame/scenery.hpp"

namespace impactlab::render {

/// A lamp as shaders read it. Its beam at an angle `a` from its axis is
/// `(cos(a) + widening) * sharpness`, within 0 and 1.
struct LampRecord {
  glm::vec3 position{0};
  float unused = 0;
  glm::vec3 color{0};
  float widening = 1;
  glm::vec3 axis{0};
  float sharpness = 1;
};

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
  glm::vec3 sun_color;
  float clouds;
  glm::vec3 zenith_color;
  float floor_level;
  glm::vec3 horizon_color;
  float lamps_on;
  glm::vec3 glow_color;
  float skyline;
  glm::vec3 sky_light;
  float time;
  glm::vec3 ground_light;
  float exposure;
  std::array<LampRecord, frame::Lamp::most> lamps;
};
static_assert(sizeof(Globals) == (22 + 24) * sizeof(glm::vec4));

}  // namespace impactlab::render
