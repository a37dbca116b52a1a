#include "impactlab/fracture/world/joints.hpp"

#include <btBulletDynamicsCommon.h>

#include <array>

namespace impactlab::fracture::detail {
namespace {

using Frames = std::array<btTransform, 2>;

/// Calls `visit` with the joint as its own class.
template <class Visit>
void as_own_class(btTypedConstraint& joint, const Visit& visit) {
  switch (joint.getConstraintType()) {
    case POINT2POINT_CONSTRAINT_TYPE:
      return visit(static_cast<btPoint2PointConstraint&>(joint));
    case HINGE_CONSTRAINT_TYPE:
      return visit(static_cast<btHingeConstraint&>(joint));
    case CONETWIST_CONSTRAINT_TYPE:
      return visit(static_cast<btConeTwistConstraint&>(joint));
    case D6_CONSTRAINT_TYPE:
      return visit(static_cast<btGeneric6DofConstraint&>(joint));
    case D6_SPRING_CONSTRAINT_TYPE:
      return visit(static_cast<btGeneric6DofSpringConstraint&>(joint));
    case SLIDER_CONSTRAINT_TYPE:
      return visit(static_cast<btSliderConstraint&>(joint));
    case GEAR_CONSTRAINT_TYPE:
      return visit(static_cast<btGearConstraint&>(joint));
    case FIXED_CONSTRAINT_TYPE:
    case D6_SPRING_2_CONSTRAINT_TYPE:
      return visit(static_cast<btGeneric6DofSpring2Constraint&>(joint));
    default:
      return;
  }
}

template <class Joint>
Frames frames_of(Joint& joint) {
  if constexpr (requires { joint.getPivotInA(); }) {
    const btQuaternion none = btQuaternion::getIdentity();
    return {btTransform(none, joint.getPivotInA()), btTransform(none, joint.getPivotInB())};
  } else if constexpr (requires { joint.getRatio(); }) {
    return {btTransform(shortestArcQuat({1, 0, 0}, joint.getAxisA().normalized())),
            btTransform(shortestArcQuat({1, 0, 0}, joint.getAxisB().normalized()))};
  } else {
    return {joint.getFrameOffsetA(), joint.getFrameOffsetB()};
  }
}

template <class Joint>
void set_frames(Joint& joint, const Frames& frames) {
  if constexpr (requires { joint.getPivotInA(); }) {
    joint.setPivotA(frames[0].getOrigin());
    joint.setPivotB(frames[1].getOrigin());
  } else if constexpr (requires { joint.getRatio(); }) {
    btVector3 axis = frames[0].getBasis().getColumn(0);
    joint.setAxisA(axis);
    axis = frames[1].getBasis().getColumn(0);
    joint.setAxisB(axis);
  } else {
    joint.setFrames(frames[0], frames[1]);
  }
}

template <class Joint>
void copy_motors(Joint& from, Joint& to) {
  *to.getTranslationalLimitMotor() = *from.getTranslationalLimitMotor();
  for (int axis = 0; axis < 3; ++axis)
    *to.getRotationalLimitMotor(axis) = *from.getRotationalLimitMotor(axis);
}

struct Copier {
  btRigidBody& a;
  btRigidBody& b;
  std::unique_ptr<btTypedConstraint>& copy;

  template <class Joint, class... Arguments>
  Joint& make(const Arguments&... arguments) const {
    copy = std::make_unique<Joint>(a, b, arguments...);
    return static_cast<Joint&>(*copy);
  }
  template <class Joint, class... Arguments>
  Joint& make_like(Joint& joint, const Arguments&... arguments) const {
    return make<Joint>(joint.getFrameOffsetA(), joint.getFrameOffsetB(), arguments...);
  }

  void operator()(btPoint2PointConstraint& point) const {
    make<btPoint2PointConstraint>(point.getPivotInA(), point.getPivotInB()).m_setting =
        point.m_setting;
  }
  void operator()(btGearConstraint& gear) const {
    make<btGearConstraint>(gear.getAxisA(), gear.getAxisB(), gear.getRatio());
  }
  void operator()(btHingeConstraint& hinge) const {
    btHingeConstraint& made = make_like(hinge, hinge.getUseReferenceFrameA());
    if (hinge.hasLimit() || hinge.getLowerLimit() == hinge.getUpperLimit()) {
      made.setLimit(hinge.getLowerLimit(), hinge.getUpperLimit(), hinge.getLimitSoftness(),
                    hinge.getLimitBiasFactor(), hinge.getLimitRelaxationFactor());
    }
    made.enableAngularMotor(hinge.getEnableAngularMotor(), hinge.getMotorTargetVelocity(),
                            hinge.getMaxMotorImpulse());
    made.setAngularOnly(hinge.getAngularOnly());
  }
  void operator()(btConeTwistConstraint& cone) const {
    btConeTwistConstraint& made = make_like(cone);
    made.setLimit(cone.getSwingSpan1(), cone.getSwingSpan2(), cone.getTwistSpan(),
                  cone.getLimitSoftness(), cone.getBiasFactor(), cone.getRelaxationFactor());
    made.setDamping(cone.getDamping());
    made.enableMotor(cone.isMotorEnabled());
    made.setMaxMotorImpulse(cone.getMaxMotorImpulse());
    made.setMotorTargetInConstraintSpace(cone.getMotorTarget());
  }
  void operator()(btSliderConstraint& slider) const {
    btSliderConstraint& made = make_like(slider, slider.getUseLinearReferenceFrameA());
    made.setLowerLinLimit(slider.getLowerLinLimit());
    made.setUpperLinLimit(slider.getUpperLinLimit());
    made.setLowerAngLimit(slider.getLowerAngLimit());
    made.setUpperAngLimit(slider.getUpperAngLimit());
    made.setPoweredLinMotor(slider.getPoweredLinMotor());
    made.setTargetLinMotorVelocity(slider.getTargetLinMotorVelocity());
    made.setMaxLinMotorForce(slider.getMaxLinMotorForce());
    made.setPoweredAngMotor(slider.getPoweredAngMotor());
    made.setTargetAngMotorVelocity(slider.getTargetAngMotorVelocity());
    made.setMaxAngMotorForce(slider.getMaxAngMotorForce());
  }
  void operator()(btGeneric6DofConstraint& six) const {
    copy_motors(six, make_like(six, six.getUseLinearReferenceFrameA()));
  }
  void operator()(btGeneric6DofSpringConstraint& six) const {
    btGeneric6DofSpringConstraint& made = make_like(six, six.getUseLinearReferenceFrameA());
    for (int axis = 0; axis < 6; ++axis) {
      made.enableSpring(axis, six.isSpringEnabled(axis));
      made.setStiffness(axis, six.getStiffness(axis));
      made.setDamping(axis, six.getDamping(axis));
      made.setEquilibriumPoint(axis, six.getEquilibriumPoint(axis));
    }
    copy_motors(six, made);
  }
  void operator()(btGeneric6DofSpring2Constraint& six) const {
    copy_motors(six, make_like(six, six.getRotationOrder()));
  }
};

}  // namespace

std::unique_ptr<btJointFeedback> zero_feedback() {
  auto feedback = std::make_unique<btJointFeedback>();
  for (btVector3* part : {&feedback->m_appliedForceBodyA, &feedback->m_appliedTorqueBodyA,
                          &feedback->m_appliedForceBodyB, &feedback->m_appliedTorqueBodyB})
    part->setZero();
  return feedback;
}

btRigidBody& body_on(btTypedConstraint& joint, int side) {
  return side == 0 ? joint.getRigidBodyA() : joint.getRigidBodyB();
}

btVector3 pivot_on(const btTypedConstraint& joint, int side) {
  btVector3 pivot(0, 0, 0);
  // Some of Bullet's getters are not constant.
  as_own_class(const_cast<btTypedConstraint&>(joint),
               [&](auto& own) { pivot = frames_of(own)[side].getOrigin(); });
  return pivot;
}

void reframe(btTypedConstraint& joint, int side, const btTransform& change) {
  as_own_class(joint, [&](auto& own) {
    Frames frames = frames_of(own);
    frames[side] = change * frames[side];
    set_frames(own, frames);
  });
}

std::unique_ptr<btTypedConstraint> copy_between(btTypedConstraint& joint, btRigidBody& a,
                                                btRigidBody& b) {
  std::unique_ptr<btTypedConstraint> copy;
  as_own_class(joint, Copier{a, b, copy});
  if (!copy) return nullptr;
  copy->setEnabled(joint.isEnabled());
  copy->setBreakingImpulseThreshold(joint.getBreakingImpulseThreshold());
  copy->setOverrideNumSolverIterations(joint.getOverrideNumSolverIterations());
  copy->setJointFeedback(joint.getJointFeedback());
  copy->setUserConstraintType(joint.getUserConstraintType());
  copy->setUserConstraintPtr(joint.getUserConstraintPtr());
  return copy;
}

}  // namespace impactlab::fracture::detail
