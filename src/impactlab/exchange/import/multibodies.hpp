#pragma once

#include "impactlab/exchange/import/shapes.hpp"
#include "impactlab/scene/body.hpp"
#include "impactlab/scene/joint.hpp"

namespace impactlab::exchange::bullet_file {

/// The base or a link of a btMultiBody, as a rigid body in the world.
struct Link {
  std::string name;
  std::uint64_t collider = 0;  ///< Its address, if there is one. A base's is 0.
  Transform transform;
  glm::dvec3 velocity{0};
  glm::dvec3 spin{0};
  double mass = 0;
  glm::dvec3 inertia{0};

  std::size_t parent = 0;             ///< Among the links.
  std::optional<scene::Joint> joint;  ///< To the parent, without its bodies. The base has none.
};

/// The base, and then each link after its parent. `axes` leads from the file's axes to the scene's.
std::vector<Link> read_links(const Record& multibody, const glm::dquat& axes);

/// The address of each multibody's base collider, by that of the multibody. Bullet has a pointer
/// for this, but saves it unset.
std::map<std::uint64_t, std::uint64_t> base_colliders(const File& file);

/// For a link without a shape: a ball with about its inertia, which collides with nothing.
void make_phantom(const Link& link, scene::Body& body);

/// Stops the bodies from `first` up to `last` from colliding with each other, by giving them a
/// group of their own, and changes the others' masks to match. Returns false if no group is free.
bool keep_apart(std::vector<scene::Body>& bodies, std::size_t first, std::size_t last);

}  // namespace impactlab::exchange::bullet_file
