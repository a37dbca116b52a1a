#pragma once

#include <memory>
#include <optional>

#include "impactlab/fracture/asset.hpp"
#include "impactlab/scene/profile.hpp"
#include "impactlab/sim/entity.hpp"

namespace impactlab::robust {
struct MassProperties;
}

namespace impactlab::sim {

class PartPainter;

/// What bodies of one kind are made from.
struct Blueprint {
  const scene::Body* source = nullptr;
  std::shared_ptr<const scene::Shape> shape;
  std::shared_ptr<const Collider> collider;
  std::shared_ptr<const frame::Model> model;
  std::shared_ptr<const frame::Model> unpainted;  ///< See Entity.
  frame::Pose pattern;                            ///< See frame::Look.
  double mass = 0;                                ///< 0 unless it is dynamic.
  glm::dvec3 origin{0};  ///< The point of the shape that is the collider's origin.
  /// Set where the shape lies on its principal axes already, and the moments are known.
  std::optional<glm::dvec3> inertia;
  bool splinter = false;
  std::optional<fracture::Asset> asset;        ///< Only for a bonded body.
  std::shared_ptr<const PartPainter> painter;  ///< Only for one that has a mesh.
  /// Set where the mass is spread otherwise than over the collider.
  std::shared_ptr<const robust::MassProperties> solid;
};

/// Moments of inertia as frames have them.
glm::vec3 ascending(const btVector3& moments);

/// The stated mass, or the one that follows from the density.
double mass_of(const scene::Body& body);

/// Null unless the shape is, or has, a closed mesh that its collider only approximates.
std::shared_ptr<const robust::MassProperties> own_solid(const scene::Shape& shape);

/// The direction of the grain in the shape's frame.
glm::dvec3 grain_of(const scene::Body& body, const frame::Model& model);

/// The point of its shape that a plain Bullet body, without `exact_mass`, gets as its origin.
glm::dvec3 bullet_origin(const scene::Body& body, const scene::Fixes& fixes);

Blueprint make_blueprint(const scene::Body& source, const scene::Fixes& fixes,
                         const std::shared_ptr<const frame::Model>& model, std::uint32_t seed);

/// Gives an entity a new Bullet body, not yet in any world, and the facts about it.
void build_body(Entity& entity, std::string name, const Blueprint& blueprint,
                const scene::Fixes& fixes, const btTransform& pose);

}  // namespace impactlab::sim
