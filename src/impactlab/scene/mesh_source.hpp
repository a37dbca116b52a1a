#pragma once

#include <glm/vec3.hpp>

#include <optional>
#include <string>

#include "impactlab/scene/mesh_file.hpp"
#include "impactlab/scene/terrain.hpp"

namespace impactlab::scene {

struct Decomposition {
  int pieces = 16;

  bool operator==(const Decomposition&) const = default;
};

/// The keys from which loading makes a mesh's vertices, triangles and parts.
struct MeshSource {
  std::string file;
  glm::dvec3 scale{1};
  std::optional<UpAxis> up;
  std::optional<Decomposition> decompose;
  std::optional<Terrain> terrain;

  /// Whether the vertices and triangles come from elsewhere than the scene's own keys for them.
  bool makes_triangles() const { return !file.empty() || terrain; }

  bool operator==(const MeshSource&) const = default;
};

}  // namespace impactlab::scene
