#pragma once

#include <BulletDynamics/Dynamics/btRigidBody.h>
#include <LinearMath/btDefaultMotionState.h>

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "impactlab/frame/body.hpp"
#include "impactlab/scene/body.hpp"

namespace impactlab::sim {

class Collider;
class Drive;
struct Bonding;

/// One rigid body of a running scene.
struct Entity {
  static constexpr std::int64_t never_disturbed = std::numeric_limits<std::int64_t>::min();

  frame::BodyId id = frame::no_body;
  /// What it was made from, with the live changes. For a splinter, the body that shattered.
  const scene::Body* source = nullptr;
  std::shared_ptr<const frame::BodyInfo> info;
  /// Its geometry in its own frame. A splinter has its own; otherwise it is the source's.
  std::shared_ptr<const scene::Shape> shape;
  std::shared_ptr<const Collider> collider;
  /// A splinter's model before its faces were cut for textures, which must not change its physics.
  std::shared_ptr<const frame::Model> unpainted;
  std::unique_ptr<btDefaultMotionState> motion_state;  ///< Only on a kinematic body.
  const Drive* drive = nullptr;                        ///< Likewise.
  std::shared_ptr<btRigidBody> body;
  std::shared_ptr<Bonding> bonding;  ///< Only on a part of a bonded body.
  /// The shape's frame as seen from the Bullet body's, which is at the centre of mass in use.
  btTransform shape_in_body = btTransform::getIdentity();
  /// The Bullet body's transform when the last step began.
  btTransform previous = btTransform::getIdentity();
  double created_at = 0;
  frame::History history{.bounces = 0};
  std::int64_t disturbed_at = never_disturbed;  ///< The step; see Activity.

  /// Requests, which take effect when the behaviours settle. Explosives and breakables honour them.
  bool wants_to_explode = false;
  std::optional<glm::dvec3> wants_to_shatter_at;

  const std::string& name() const { return info->name; }
  bool is_dynamic() const { return info->type == frame::BodyType::dynamic; }

  /// Whether an impulse moves it: it is dynamic, and no anchor holds it.
  bool is_free() const { return is_dynamic() && !info->held; }

  /// The transform of the shape's own origin.
  btTransform pose() const { return body->getWorldTransform() * shape_in_body; }
};

/// The entity that a Bullet object of a World belongs to.
inline Entity& entity_of(const btCollisionObject& object) {
  return *static_cast<Entity*>(object.getUserPointer());
}

}  // namespace impactlab::sim
