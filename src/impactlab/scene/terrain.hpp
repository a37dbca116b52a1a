#pragma once

#include <glm/vec2.hpp>

#include <cstdint>

#include "impactlab/geometry/mesh.hpp"

namespace impactlab::scene {

struct Fields;

/// A mesh's `terrain` table. Its `describe` function documents each member.
struct Terrain {
  glm::dvec2 size{100};
  glm::ivec2 cells{100};
  double height = 2;
  double wavelength = 25;
  std::uint32_t seed = 0;  ///< No key: loading copies the scene's, so that a new one is a change.

  std::size_t triangle_count() const { return std::size_t{2} * cells.x * cells.y; }

  bool operator==(const Terrain&) const = default;
};

void describe(Terrain& terrain, Fields& fields);

/// Centred on the origin. Scenes and replays store only the keys, so their meaning must not change.
geometry::TriangleMesh mesh_of(const Terrain& terrain);

}  // namespace impactlab::scene
