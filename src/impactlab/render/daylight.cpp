#include "impactlab/render/daylight.hpp"

#include <array>
#include <cmath>

#include "impactlab/render/palette.hpp"

namespace impactlab::render {
namespace {

struct Weather {
  float azimuth;  // degrees
  float elevation;
  glm::vec3 sun;  // its greatest part is its strength
  glm::vec3 zenith;
  glm::vec3 horizon;
  glm::vec3 glow;
  glm::vec3 shade;
  float clouds;
  float fog;
  float lamps_on;
};

/// In the order of frame::Scenery::Preset.
// clang-format off
constexpr std::array<Weather, 7> weathers{{
  //          sun                   zenith                   horizon                glow                   shade
  {-48, 27, {2.9F, 2.2F, 1.42F} ,  {0.025F, 0.17F, 0.52F},  {0.54F, 0.71F, 0.84F}, {0.9F, 0.55F, 0.12F},  {0.23F, 0.33F, 0.47F},  0.47F, 1,    0},
  {-48, 58, {1.7F, 1.56F, 1.3F} ,  {0.035F, 0.16F, 0.6F},   {0.6F, 0.76F, 0.98F},  {0.25F, 0.2F, 0.12F},  {0.22F, 0.3F, 0.44F},  0.36F, 0.7F, 0},
  {-46, 14, {3.3F, 1.85F, 0.72F},  {0.05F, 0.1F, 0.27F},    {0.5F, 0.37F, 0.38F},  {1.9F, 0.7F, 0.03F},   {0.25F, 0.32F, 0.48F},  0.5F,  1.2F, 0.25F},
  {-48, 50, {0.3F, 0.29F, 0.27F},  {0.4F, 0.45F, 0.52F},    {0.62F, 0.66F, 0.7F},  {0.2F, 0.19F, 0.16F},  {0.8F, 0.86F, 0.95F},   1,     2.5F, 0},
  {-60, 7,  {0.6F, 0.24F, 0.13F},  {0.014F, 0.05F, 0.19F},  {0.13F, 0.19F, 0.36F}, {0.8F, 0.24F, 0},      {0.15F, 0.24F, 0.46F},  0.45F, 1.3F, 0.8F},
  {-48, 38, {0.15F, 0.22F, 0.36F}, {0.004F, 0.009F, 0.03F}, {0.025F, 0.04F, 0.08F}, {0.01F, 0.015F, 0.03F}, {0.04F, 0.06F, 0.11F}, 0.4F,  1.5F, 1},
  {-48, 41, {1.45F, 1.36F, 1.2F},  {0.09F, 0.24F, 0.66F},   {0.66F, 0.78F, 0.96F}, {0, 0, 0},             {0.4F, 0.46F, 0.58F},   0,     1.5F, 0},
}};
// clang-format on

float or_else(const std::optional<double>& stated, float otherwise) {
  return static_cast<float>(stated.value_or(otherwise));
}

}  // namespace

Daylight daylight_of(const frame::Scenery& scenery) {
  Weather weather = weathers.at(static_cast<std::size_t>(scenery.preset));
  const bool plain = scenery.preset == frame::Scenery::Preset::plain;
  const float azimuth = glm::radians(or_else(scenery.sun_azimuth, weather.azimuth));
  // Not quite overhead, where the shadow maps would have no up.
  const float elevation =
      glm::radians(std::min(or_else(scenery.sun_elevation, weather.elevation), 89.9F));
  const glm::vec3 sun{std::sin(azimuth) * std::cos(elevation), std::sin(elevation),
                      std::cos(azimuth) * std::cos(elevation)};
  const float strength = std::max({weather.sun.r, weather.sun.g, weather.sun.b});
  const glm::vec3 hue = scenery.sun_color ? to_linear(*scenery.sun_color) : weather.sun / strength;
  const glm::vec3 sun_color = hue * or_else(scenery.sun_strength, strength);
  if (scenery.sky_color) {
    weather.zenith = to_linear(*scenery.sky_color);
    const float grey = glm::dot(weather.zenith, glm::vec3(1.0F / 3));
    weather.horizon = 0.6F * weather.zenith + 1.6F * grey;
    weather.shade = 0.6F * weather.zenith + 0.8F * grey;
  }
  const glm::vec3 ground_albedo{0.24F, 0.22F, 0.19F};
  return {.sun = sun,
          .sun_color = sun_color,
          .zenith_color = weather.zenith,
          .horizon_color = weather.horizon,
          .glow_color = weather.glow * sun_color / weather.sun,
          .sky_light = weather.shade,
          .ground_light = ground_albedo * (weather.shade + sun_color * sun.y * 0.8F),
          .clouds = or_else(scenery.clouds, weather.clouds),
          .fog = or_else(scenery.fog, weather.fog),
          .lamps_on = weather.lamps_on,
          .exposure = static_cast<float>(std::exp2(scenery.exposure)),
          .depth_of_field = or_else(scenery.depth_of_field, plain ? 0 : 1),
          .shake = or_else(scenery.shake, plain ? 0 : 1),
          .effects = scenery.effects.value_or(!plain),
          .plain = plain};
}

}  // namespace impactlab::render
