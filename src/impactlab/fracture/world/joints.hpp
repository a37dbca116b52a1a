#pragma once

#include <BulletDynamics/ConstraintSolver/btTypedConstraint.h>

#include <memory>

namespace impactlab::fracture::detail {

/// Bullet's own starts with no values.
std::unique_ptr<btJointFeedback> zero_feedback();

/// Side 0 is the joint's body A.
btRigidBody& body_on(btTypedConstraint& joint, int side);

/// Where a joint holds the body of one side, in that body's frame.
btVector3 pivot_on(const btTypedConstraint& joint, int side);

/// Follows a change of one body's frame; `change` takes the old frame's points to the new one's.
void reframe(btTypedConstraint& joint, int side, const btTransform& change);

/// The same joint, with its frames, limits and motors, between other bodies. Null for a type that
/// is not one of Bullet's own.
std::unique_ptr<btTypedConstraint> copy_between(btTypedConstraint& joint, btRigidBody& a,
                                                btRigidBody& b);

}  // namespace impactlab::fracture::detail
