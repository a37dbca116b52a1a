#include "impactlab/capture/constraints.hpp"

#include <btBulletDynamicsCommon.h>

#include "impactlab/capture/bullet_access.hpp"

namespace impactlab::capture::detail {
namespace {

constexpr int about = 3;  // where the angular axes begin

class ConstraintReader {
 public:
  ConstraintReader(Constraint& joint, const btTypedConstraint& source, float unit,
                   float step_length)
      : joint_(joint), source_(source), unit_(unit), step_length_(step_length) {}

  void point(const btPoint2PointConstraint& point) {
    const btMatrix3x3& upright = btMatrix3x3::getIdentity();
    frames(btTransform(upright, point.getPivotInA()), btTransform(upright, point.getPivotInB()));
    for (int axis = about; axis < 6; ++axis) range(axis, 1, -1);
    if (point.m_setting.m_impulseClamp > 0) joint_.flags |= Constraint::clamped;
  }

  void hinge(btHingeConstraint& hinge) {
    frames(hinge.getAFrame(), hinge.getBFrame());
    range(about + 2, 1, -1);
    if (hinge.hasLimit()) {
      // Each of Bullet's two limits comes wrapped to within half a turn.
      const btScalar low = hinge.getLowerLimit();
      const btScalar high = hinge.getUpperLimit();
      range(about + 2, low, high > low ? high : high + SIMD_2_PI);
    } else if (hinge.getLowerLimit() == hinge.getUpperLimit()) {
      range(about + 2, hinge.getLowerLimit(), hinge.getUpperLimit());
    }
    if (hinge.getUseReferenceFrameA()) joint_.flags |= Constraint::reference_a;
    if (hinge.getAngularOnly()) joint_.flags |= Constraint::angular_only;
    if (!hinge.getEnableAngularMotor()) return;
    motor(about + 2);
    joint_.motor_speed = to_float(hinge.getMotorTargetVelocity());
    joint_.motor_force = to_float(hinge.getMaxMotorImpulse(), unit_ * unit_ / step_length_);
  }

  void slider(btSliderConstraint& slider) {
    frames(slider.getFrameOffsetA(), slider.getFrameOffsetB());
    range(0, slider.getLowerLinLimit(), slider.getUpperLinLimit());
    range(about, slider.getLowerAngLimit(), slider.getUpperAngLimit());
    if (slider.getUseLinearReferenceFrameA()) joint_.flags |= Constraint::reference_a;
    if (slider.getPoweredAngMotor()) motor(about);
    if (!slider.getPoweredLinMotor()) return;
    motor(0);
    joint_.motor_speed = to_float(slider.getTargetLinMotorVelocity(), unit_);
    joint_.motor_force = to_float(slider.getMaxLinMotorForce(), unit_);
  }

  void cone(const btConeTwistConstraint& cone) {
    frames(cone.getAFrame(), cone.getBFrame());
    range(about, -cone.getTwistSpan(), cone.getTwistSpan());
    range(about + 1, -cone.getSwingSpan2(), cone.getSwingSpan2());
    range(about + 2, -cone.getSwingSpan1(), cone.getSwingSpan1());
    if (cone.getAngularOnly()) joint_.flags |= Constraint::angular_only;
    if (cone.isMotorEnabled()) motor(about);
  }

  template <class SixDof>
  void six_dof(SixDof& six) {
    frames(six.getFrameOffsetA(), six.getFrameOffsetB());
    const auto& along = *six.getTranslationalLimitMotor();
    for (int axis = 0; axis < 3; ++axis) {
      const auto& turning = *six.getRotationalLimitMotor(axis);
      range(axis, along.m_lowerLimit[axis], along.m_upperLimit[axis]);
      range(about + axis, turning.m_loLimit, turning.m_hiLimit);
      if (along.m_enableMotor[axis]) motor(axis);
      if (turning.m_enableMotor) motor(about + axis);
    }
  }

  void springs(btGeneric6DofSpring2Constraint& six) {
    const btTranslationalLimitMotor2& along = *six.getTranslationalLimitMotor();
    for (int axis = 0; axis < 3; ++axis) {
      const btRotationalLimitMotor2& turning = *six.getRotationalLimitMotor(axis);
      if (along.m_enableSpring[axis])
        spring(axis, along.m_springStiffness[axis], along.m_springDamping[axis]);
      if (turning.m_enableSpring)
        spring(about + axis, turning.m_springStiffness, turning.m_springDamping);
    }
  }

 private:
  void frames(const btTransform& a, const btTransform& b) {
    joint_.frame_a =
        to_pose(joint_.a == no_id ? source_.getRigidBodyA().getWorldTransform() * a : a, unit_);
    joint_.frame_b =
        to_pose(joint_.b == no_id ? source_.getRigidBodyB().getWorldTransform() * b : b, unit_);
  }

  void range(int axis, btScalar low, btScalar high) {
    joint_.low[axis] = to_float(low, axis < about ? unit_ : 1);
    joint_.high[axis] = to_float(high, axis < about ? unit_ : 1);
  }

  void spring(int axis, btScalar stiffness, btScalar damping) {
    joint_.stiffness[axis] = to_float(stiffness, axis < about ? 1 : unit_ * unit_);
    joint_.damping[axis] = to_float(damping, axis < about ? 1 : unit_ * unit_);
  }

  void motor(int axis) { joint_.motors |= 1U << static_cast<unsigned>(axis); }

  Constraint& joint_;
  const btTypedConstraint& source_;
  float unit_;
  float step_length_;
};

}  // namespace

Constraint describe(btTypedConstraint& source, Id a, Id b, float unit, float step_length) {
  Constraint joint{.bullet_type = source.getConstraintType(),
                   .a = a,
                   .b = b,
                   .flags = source.isEnabled() ? 0U : Constraint::disabled,
                   .breaking_impulse = to_float(
                       btMin(source.getBreakingImpulseThreshold(), btScalar{1e30F}), unit)};
  ConstraintReader reader(joint, source, unit, step_length);
  switch (source.getConstraintType()) {
    case POINT2POINT_CONSTRAINT_TYPE:
      reader.point(static_cast<btPoint2PointConstraint&>(source));
      break;
    case HINGE_CONSTRAINT_TYPE:
      reader.hinge(static_cast<btHingeConstraint&>(source));
      break;
    case SLIDER_CONSTRAINT_TYPE:
      reader.slider(static_cast<btSliderConstraint&>(source));
      break;
    case CONETWIST_CONSTRAINT_TYPE:
      reader.cone(static_cast<btConeTwistConstraint&>(source));
      break;
    case D6_CONSTRAINT_TYPE:
    case D6_SPRING_CONSTRAINT_TYPE:
      reader.six_dof(static_cast<btGeneric6DofConstraint&>(source));
      break;
    case D6_SPRING_2_CONSTRAINT_TYPE:
      reader.six_dof(static_cast<btGeneric6DofSpring2Constraint&>(source));
      reader.springs(static_cast<btGeneric6DofSpring2Constraint&>(source));
      break;
    default:  // Gears, and the game's own kinds, hold nothing that we know of.
      joint.low.fill(1);
      joint.high.fill(-1);
  }
  return joint;
}

}  // namespace impactlab::capture::detail
