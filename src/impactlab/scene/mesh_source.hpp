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
  std::string node;
  std::optional<glm::dvec3> scale;
  std::optional<UpAxis> up;
  std::optional<Decomposition> decompose;
  std::optional<Terrain> terrain;

  /// Whether the vertices and triangles come from elsewhere than the scene's own keys for them.
  bool makes_triangles() const { return !file.empty() || terrain; }

  bool operator==(const MeshSource&) const = default;
};

/// What loading learnt from a mesh's file.
struct MeshFacts {
  double unit = 1;  ///< Its scale where none is stated.
  std::size_t nodes = 0;
  bool has_colliders = false;  ///< It has collision meshes, and so was made for one use:
  bool moving = false;         ///< for a body that moves or breaks, or for one that does not.
  bool made_parts = false;
  std::vector<std::string> warnings;
};

}  // namespace impactlab::scene
