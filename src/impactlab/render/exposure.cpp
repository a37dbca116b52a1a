#include "impactlab/render/exposure.hpp"

#include <glm/ext/matrix_transform.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "impactlab/render/flash.hpp"

namespace impactlab::render {
namespace {

constexpr int most_exposures = 12;
constexpr float pixels_per_exposure = 2;

/// The furthest that a body in the picture, or the background, moves while the shutter is open.
float longest_streak(const View& view, glm::vec2 size) {
  const Camera& opening = view.opening_camera ? *view.opening_camera : view.camera;
  const auto streak = [&](const glm::vec3& point, const glm::vec3& velocity) {
    const auto to = view.camera.project(point, size);
    const auto from = opening.project(point - velocity * view.shutter, size);
    const bool seen = to && from && *to == glm::clamp(*to, glm::vec2(0), size);
    return seen ? glm::distance(*from, *to) : 0;
  };
  float longest = streak(view.camera.target, glm::vec3(0));
  for (const frame::Body& body : view.frame->bodies.own()) {
    if (!body.asleep) longest = std::max(longest, streak(body.center_of_mass(), body.velocity));
  }
  return longest;
}

/// Point `i` of `count` in a pixel, no two in one row or column. Four make the rotated grid.
glm::vec2 shift_within_pixel(int i, int count) {
  constexpr std::array<glm::vec2, 4> rotated_grid{{{-3, -1}, {3, 1}, {1, -3}, {-1, 3}}};
  const int rounds = (count + 3) / 4;
  const int round = i / 4;
  const float slide = (static_cast<float>(round) + 0.5F) / static_cast<float>(rounds) * 2 - 1;
  return (rotated_grid.at(i % 4) + slide) / 8.0F;
}

}  // namespace

std::vector<Exposure> plan_exposures(const View& view, glm::vec2 size) {
  const QualityPreset& quality = preset(view.quality);
  if (quality.passes == 1) return {{view.camera}};
  const bool blurred = quality.motion_blur && view.shutter > 0;
  int count = quality.passes;
  const float streak = blurred ? longest_streak(view, size) : 0;
  while (count < most_exposures && streak > pixels_per_exposure * static_cast<float>(count))
    count += quality.passes;

  std::vector<Exposure> exposures;
  for (int i = count - 1; i >= 0; --i) {
    const float share = static_cast<float>(i) / static_cast<float>(count);
    exposures.push_back({blurred && view.opening_camera
                             ? blend(view.camera, *view.opening_camera, share)
                             : view.camera,
                         shift_within_pixel(i, count), blurred ? share * view.shutter : 0, share});
  }
  return exposures;
}

Globals globals_for(const Exposure& exposure, const frame::Frame& frame, const Daylight& daylight,
                    glm::vec2 size) {
  const Camera& camera = exposure.camera;
  const float half_height = std::tan(glm::radians(camera.fov) / 2);
  const Flash flash = flash_of(frame);
  const float gain = daylight.exposure;
  const glm::mat4 shift = glm::translate(glm::mat4(1), glm::vec3(2.0F * exposure.shift / size, 0));
  return {.view_projection = shift * camera.projection(size.x / size.y) * camera.view(),
          .eye = camera.eye,
          .haze_distance = (380 + 25 * camera.distance()) / std::max(daylight.fog, 1e-6F),
          .right = camera.right(),
          .half_width = half_height * size.x / size.y,
          .up = camera.up(),
          .half_height = half_height,
          .forward = camera.forward(),
          .focus_distance = camera.distance(),
          .sun = daylight.sun,
          .picture_size = size,
          .near_plane = camera.near_plane(),
          .far_plane = camera.far_plane(),
          .flash_position = flash.position,
          .flash_size = flash.size,
          .flash_color = flash.color * gain,
          .noise_phase = exposure.noise_phase,
          .sun_color = daylight.sun_color * gain,
          .clouds = daylight.clouds,
          .zenith_color = daylight.zenith_color * gain,
          .horizon_color = daylight.horizon_color * gain,
          .lamps_on = daylight.lamps_on * gain,
          .glow_color = daylight.glow_color * gain,
          .sky_light = daylight.sky_light * gain,
          .time = static_cast<float>(frame.time),
          .ground_light = daylight.ground_light * gain,
          .exposure = gain};
}

}  // namespace impactlab::render
