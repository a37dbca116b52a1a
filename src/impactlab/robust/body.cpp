#include "impactlab/robust/body.hpp"

#include <BulletCollision/CollisionShapes/btCompoundShape.h>

#include <cmath>
#include <stdexcept>

namespace impactlab::robust {
namespace {

btRigidBody::btRigidBodyConstructionInfo checked(const BodyDefinition& definition) {
  if (definition.shape == nullptr) throw std::invalid_argument("a body needs a shape");
  if (!std::isfinite(definition.mass) || definition.mass < 0) {
    throw std::invalid_argument("a body's mass must be finite and not negative");
  }
  return {definition.mass, nullptr, definition.shape};
}

/// Rounding leaves a centred shape's frame a hair off, which is not worth a compound.
bool is_identity(const btTransform& frame, const btCollisionShape& shape) {
  constexpr btScalar tolerance = 1e-6F;
  btVector3 center;
  btScalar radius = 0;
  shape.getBoundingSphere(center, radius);
  const btQuaternion turn = frame.getRotation();
  return frame.getOrigin().length() <= tolerance * radius &&
         btVector3(turn.x(), turn.y(), turn.z()).length() <= tolerance;
}

}  // namespace

Body::Body(const BodyDefinition& definition, const Fixes& fixes)
    : btRigidBody(checked(definition)) {
  if (definition.mass > 0) {
    btTransform frame = btTransform::getIdentity();
    btVector3 inertia(0, 0, 0);
    if (fixes.exact_mass) {
      const MassProperties exact =
          definition.solid ? *definition.solid : mass_properties(*definition.shape);
      frame = exact.principal_frame;
      inertia = exact.inertia_per_kg * definition.mass;
    } else {
      definition.shape->calculateLocalInertia(definition.mass, inertia);
    }
    frame.getOrigin() += definition.center_shift;
    if (!is_identity(frame, *definition.shape)) {
      shape_in_body_ = frame.inverse();
      wrapper_ = std::make_unique<btCompoundShape>(false, 1);
      wrapper_->addChildShape(shape_in_body_, definition.shape);
      btRigidBody::setCollisionShape(wrapper_.get());
    }
    setMassProps(definition.mass, inertia);
  }
  set_shape_pose(definition.pose);
  if (definition.motion_state != nullptr) {
    definition.motion_state->setWorldTransform(getWorldTransform());
    setMotionState(definition.motion_state);
  }
}

Body::~Body() = default;

void Body::set_shape_pose(const btTransform& pose) {
  const btTransform frame = wrapper_ ? pose * shape_in_body_.inverse() : pose;
  setWorldTransform(frame);
  setCenterOfMassTransform(frame);
  if (getMotionState() != nullptr) getMotionState()->setWorldTransform(frame);
}

}  // namespace impactlab::robust
