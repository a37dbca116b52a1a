#pragma once

#include <BulletDynamics/ConstraintSolver/btTypedConstraint.h>

#include <memory>

#include "impactlab/scene/joint.hpp"

namespace impactlab::sim {

/// The joint's frame in the world at the start, with its axis along X.
btTransform joint_frame(const scene::Joint& joint, const glm::dvec3& position_of_a);

/// One end of a joint: a Bullet body, and the joint's frame in that body's.
struct JointEnd {
  btRigidBody& body;
  btTransform frame;
};

/// The Bullet constraint for a joint, with its limits. Bullet measures most joints from their first
/// body, so that is the scene's `b`, except for a hinge and a cone.
std::unique_ptr<btTypedConstraint> make_constraint(const scene::Joint& joint, const JointEnd& a,
                                                   const JointEnd& b);

/// Sets the motor and the springs. A hinge's motor takes an impulse, so it needs the step's length.
void drive_constraint(btTypedConstraint& constraint, const scene::Joint& joint, double step_length);

/// Bullet's one breaking threshold for a force and a torque, as someone would tune it at 60 Hz.
btScalar breaking_impulse(const std::optional<double>& force, const std::optional<double>& torque);

}  // namespace impactlab::sim
