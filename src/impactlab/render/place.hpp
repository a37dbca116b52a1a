#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "impactlab/frame/scenery.hpp"
#include "impactlab/render/aftermath.hpp"

namespace impactlab::render {

/// The files of shaders/materials that scenery may use, in the order of drawing: grounds last.
inline constexpr auto finishes = std::to_array<std::string_view>(
    {"bulb", "wood", "paint", "window", "ribbed", "plaster", "brick", "foliage", "concrete",
     "paving", "asphalt", "meadow"});
inline constexpr std::size_t first_ground = 8;

/// As shaders/scenery.vert reads it.
struct SceneryVertex {
  glm::vec3 position;
  float layer;  ///< Of the flat ground, which is drawn that many hairs higher.
  glm::vec3 normal;
  float chance;  ///< A random number of its part.
  glm::vec3 pattern;
  float size;
  glm::vec3 pattern_normal;
  glm::vec3 color;  ///< Linear.
};

/// A building, a tree or the like. It is hidden whole where it would block the view.
struct Prop {
  Bounds bounds;
  std::array<std::vector<std::uint32_t>, finishes.size()> indices;
};

/// The scenery of a file of assets/places, whose format docs/look.md gives.
struct Place {
  std::vector<SceneryVertex> vertices;
  std::vector<Prop> props;
  std::vector<frame::Lamp> lamps;  ///< The nearest to the origin first.
  float skyline = 0;               ///< The sine of the angle up to which it hides the sky.
};

/// Without `detail`, parts that look small from the origin are left out, and round ones are
/// coarser.
Place build_place(frame::Scenery::Place place, float floor_level, bool detail);

/// The stated place, or else the richest that the site has room for.
frame::Scenery::Place place_for(const frame::Scenery& scenery, const Site& site);

}  // namespace impactlab::render
