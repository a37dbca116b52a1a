#pragma once

#include <glm/vec3.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace impactlab::frame {

/// A local light: the `[light.NAME]` table.
struct Lamp {
  static constexpr std::size_t most = 8;

  std::string name;
  glm::dvec3 position{0, 2.5, 0};
  glm::dvec3 color{1, 0.85, 0.65};  ///< sRGB.
  double strength = 5;              ///< The light on a surface 1 m away; daylight is about 2.
  std::optional<glm::dvec3> direction;
  double cone = 70;  ///< Degrees from side to side.
  std::string body;  ///< That carries it; then its position and direction are in that frame.
};

/// How a run is shown: the `[look]` table and the lights. It never changes the physics. What is
/// left out is the preset's.
struct Scenery {
  enum class Preset : std::uint8_t { afternoon, noon, sunset, overcast, dusk, night, plain };
  /// Each but the first is a file of assets/places.
  enum class Place : std::uint8_t { none, country, yard, square, range, airfield };

  Preset preset = Preset::afternoon;
  std::optional<Place> place;
  std::optional<double> sun_azimuth;
  std::optional<double> sun_elevation;
  std::optional<glm::dvec3> sun_color;
  std::optional<double> sun_strength;
  std::optional<glm::dvec3> sky_color;
  std::optional<double> clouds;
  std::optional<double> fog;
  double exposure = 0;
  std::optional<bool> effects;
  std::optional<double> depth_of_field;
  std::optional<double> shake;
  std::vector<Lamp> lamps;
};

}  // namespace impactlab::frame
