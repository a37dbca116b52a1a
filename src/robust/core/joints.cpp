#include "impactlab/robust/core/joints.hpp"

#include <BulletDynamics/ConstraintSolver/btTypedConstraint.h>

#include "impactlab/robust/core/sleep.hpp"

namespace impactlab::robust::detail {
namespace {

/// Bullet's rule: a step's impulse against a threshold that was tuned at 60 Hz.
bool exceeds_impulse(const Joint& joint) {
  const Strength strength = joint.effective_strength();
  const btRigidBody& body = joint.constraint->getRigidBodyA();
  const Mat3 basis = from_bullet(body.getWorldTransform()).basis;
  const Twist& impulse = joint.impulse_on_a;
  const Vec3 torque =
      impulse.angular - cross(basis * anchor_in_a(*joint.constraint), impulse.linear);
  return length(impulse.linear) * tuning_rate > strength.force ||
         length(torque) * tuning_rate > strength.torque;
}

}  // namespace

void read_joints(State& state) {
  for (const auto& joint : state.joints) {
    btTypedConstraint& constraint = *joint->constraint;
    const int a = state.slot_of(constraint.getRigidBodyA());
    const int b = state.slot_of(constraint.getRigidBodyB());
    const bool is_active = constraint.isEnabled() && (a != b || a < 0);
    const double drive = drive_of(constraint);
    const auto was_moved = [&](int slot) { return slot >= 0 && state.objects[slot].changed; };
    const bool changed = is_active != joint->is_active || drive != joint->drive || a != joint->a ||
                         b != joint->b || was_moved(a) || was_moved(b);
    if (changed && state.fixes.careful_sleep) {
      wake(state, a);
      wake(state, b);
    }
    joint->a = a;
    joint->b = b;
    joint->is_active = is_active;
    joint->is_broken = false;
    joint->drive = drive;
    joint->impulse_on_a = joint->impulse_on_b = {};
  }
}

std::vector<Joint*> write_joints(State& state) {
  std::vector<Joint*> broken;
  const auto moves = [&](int slot) { return slot >= 0 && state.objects[slot].is_moving_body(); };
  for (const auto& joint : state.joints) {
    if (!joint->is_active || !(moves(joint->a) || moves(joint->b))) continue;
    btTypedConstraint& constraint = *joint->constraint;
    constraint.internalSetAppliedImpulse(static_cast<btScalar>(length(joint->impulse_on_a.linear)));
    if (btJointFeedback* feedback = constraint.getJointFeedback()) {
      feedback->m_appliedForceBodyA = to_bullet(joint->impulse_on_a.linear / state.step);
      feedback->m_appliedTorqueBodyA = to_bullet(joint->impulse_on_a.angular / state.step);
      feedback->m_appliedForceBodyB = to_bullet(joint->impulse_on_b.linear / state.step);
      feedback->m_appliedTorqueBodyB = to_bullet(joint->impulse_on_b.angular / state.step);
    }
    if (state.fixes.force_breaking ? joint->is_broken : exceeds_impulse(*joint)) {
      constraint.setEnabled(false);
      broken.push_back(joint.get());
    }
  }
  return broken;
}

}  // namespace impactlab::robust::detail
