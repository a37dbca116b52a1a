#pragma once

#include <glm/gtc/quaternion.hpp>

#include "impactlab/scene/mesh_file.hpp"

namespace impactlab::scene::mesh {

using NodeList = std::vector<const MeshNode*>;

/// A node, with the collision meshes that their names give to it. It points into its file.
struct Object {
  std::string name;  ///< Fit to name a body, and unlike the others of its file.
  const MeshNode* node = nullptr;
  bool drawn = true;
  NodeList convex;   ///< It collides as the hulls of these,
  NodeList concave;  ///< and as the triangles of these; with neither, as itself.

  bool has_colliders() const { return !convex.empty() || !concave.empty(); }
};

std::vector<Object> objects_of(const MeshFile& file);

/// From a file's coordinates to a shape's.
struct Fitting {
  UpAxis up = UpAxis::y;
  bool upside_down = false;
  glm::dvec3 scale{1};
  // The frame of a node that is taken alone.
  bool in_node = false;
  glm::dvec3 origin{0};
  glm::dquat rotation{1, 0, 0, 0};

  glm::dvec3 point(const glm::dvec3& point) const;
  glm::vec3 normal(const glm::vec3& normal) const;
  bool mirrors() const { return scale.x * scale.y * scale.z < 0; }

  /// The same, but into the frame of that object.
  Fitting within(const Object& object, const MeshFile& file) const;
};

}  // namespace impactlab::scene::mesh
