#pragma once

#include <BulletDynamics/Dynamics/btRigidBody.h>

#include <memory>
#include <optional>

#include "impactlab/robust/fixes.hpp"

class btCompoundShape;

namespace impactlab::robust {

/// A shape's mass properties as a solid of even density. Margins add nothing, and the parts of a
/// compound count in full where they overlap.
struct MassProperties {
  double volume = 0;  ///< Zero for a shape that encloses nothing, such as a plane.
  /// In the shape's frame: the centre of mass, and the principal axes.
  btTransform principal_frame = btTransform::getIdentity();
  btVector3 inertia_per_kg{0, 0, 0};  ///< About those axes.
};

MassProperties mass_properties(const btCollisionShape& shape);

struct BodyDefinition {
  btCollisionShape* shape = nullptr;  ///< Left unchanged; it must outlive the body.
  btScalar mass = 0;                  ///< Zero makes a static body, whose frame is the shape's.
  btTransform pose = btTransform::getIdentity();  ///< Of the shape's own frame.
  /// Moves the centre of mass, in the shape's frame, as in a loaded die. The moments stay.
  btVector3 center_shift{0, 0, 0};
  btMotionState* motion_state = nullptr;  ///< Sees the body's frame; it is set to match `pose`.
  /// In place of the shape's own, as for convex pieces that only approximate a mesh.
  std::optional<MassProperties> solid = std::nullopt;
};

/// A rigid body with the exact centre of mass and inertia of its shape.
///
/// Bullet puts a body's frame at its centre of mass, along its principal axes. Where the shape's
/// frame differs, the body holds a compound that places the shape: draw it at `shape_pose()`.
class Body : public btRigidBody {
 public:
  /// Throws std::invalid_argument without a shape, or if the mass is negative or not finite.
  explicit Body(const BodyDefinition& definition, const Fixes& fixes = {});
  ~Body() override;
  Body(const Body&) = delete;
  Body& operator=(const Body&) = delete;

  /// The shape's frame as seen from the body's.
  const btTransform& shape_in_body() const { return shape_in_body_; }
  btTransform shape_pose() const { return getWorldTransform() * shape_in_body_; }
  void set_shape_pose(const btTransform& pose);

 private:
  btTransform shape_in_body_ = btTransform::getIdentity();
  std::unique_ptr<btCompoundShape> wrapper_;
};

}  // namespace impactlab::robust
