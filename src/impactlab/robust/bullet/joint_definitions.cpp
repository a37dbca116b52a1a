#include "impactlab/robust/bullet/joint_definitions.hpp"

#include <BulletDynamics/ConstraintSolver/btConeTwistConstraint.h>
#include <BulletDynamics/ConstraintSolver/btGeneric6DofConstraint.h>
#include <BulletDynamics/ConstraintSolver/btGeneric6DofSpring2Constraint.h>
#include <BulletDynamics/ConstraintSolver/btHingeConstraint.h>
#include <BulletDynamics/ConstraintSolver/btPoint2PointConstraint.h>
#include <BulletDynamics/ConstraintSolver/btSliderConstraint.h>

#include "impactlab/robust/bullet/convert.hpp"

namespace impactlab::robust::detail {

// A hinge's getters wrap its limits into one turn, which loses a range of 360 degrees or more. An
// explicit instantiation is the one place where C++ lets the member that keeps it be named.
const btAngularLimit& limit_of(const btHingeConstraint& hinge);

template <btAngularLimit btHingeConstraint::* member>
struct HingeLimit {
  friend const btAngularLimit& limit_of(const btHingeConstraint& hinge) { return hinge.*member; }
};

template struct HingeLimit<&btHingeConstraint::m_limit>;

namespace {

using JointType = JointDefinition::Type;

template <class Constraint>
JointDefinition with_frames(Constraint& constraint, double unit) {
  return {.frame_a = from_bullet(constraint.getFrameOffsetA(), unit),
          .frame_b = from_bullet(constraint.getFrameOffsetB(), unit)};
}

/// Mixes settings into a number that changes when they do.
template <class... Values>
void digest(JointDefinition& definition, Values... values) {
  ((definition.digest = definition.digest * 0.37 + static_cast<double>(values)), ...);
}

JointDefinition define(btPoint2PointConstraint& point, double unit) {
  return {.type = JointType::point,
          .frame_a = {.origin = from_bullet(point.getPivotInA(), unit)},
          .frame_b = {.origin = from_bullet(point.getPivotInB(), unit)}};
}

JointDefinition define(btHingeConstraint& hinge, double unit) {
  JointDefinition definition = with_frames(hinge, unit);
  definition.type = JointType::hinge;
  definition.holds_anchor = !hinge.getAngularOnly();
  const double sign = hinge.getUseReferenceFrameA() ? -1 : 1;
  const btAngularLimit& limit = limit_of(hinge);
  if (const double half_range = limit.getHalfRange(); half_range >= 0) {
    const double middle = std::remainder(limit.getLow() + half_range, 2 * std::numbers::pi) * sign;
    // Within the rounding of Bullet's numbers, so that an angle at either stop reads as on its
    // side.
    const double reach = half_range * (1 - 1e-6);
    definition.lower = middle - reach;
    definition.upper = middle + reach;
  }
  if (hinge.getEnableAngularMotor()) {
    definition.motor_speed = hinge.getMotorTargetVelocity() * sign;
    definition.motor_impulse = hinge.getMaxMotorImpulse() * square(unit);
  }
  definition.is_limb = definition.upper < infinity && definition.motor_impulse == 0;
  return definition;
}

JointDefinition define(btConeTwistConstraint& cone, double unit) {
  JointDefinition definition = with_frames(cone, unit);
  // Under its threshold, Bullet makes a hinge or a weld of a cone.
  if (cone.isMotorEnabled() ||
      std::min(cone.getSwingSpan1(), cone.getSwingSpan2()) < cone.getFixThresh()) {
    const btQuaternion& target = cone.getMotorTarget();
    if (cone.isMotorEnabled()) digest(definition, target.x(), target.y(), target.z(), target.w());
    return definition;
  }
  definition.type = JointType::cone_twist;
  if (std::min(cone.getSwingSpan1(), cone.getSwingSpan2()) < SIMD_PI) {
    definition.swing_y = std::min(cone.getSwingSpan2(), SIMD_2_PI);
    definition.swing_z = std::min(cone.getSwingSpan1(), SIMD_2_PI);
  }
  if (cone.getTwistSpan() >= 0 && cone.getTwistSpan() < SIMD_PI) {
    definition.upper = cone.getTwistSpan();
    definition.lower = -definition.upper;
  }
  definition.is_limb = definition.swing_y < infinity;
  return definition;
}

JointDefinition define(btSliderConstraint& slider, double unit) {
  JointDefinition definition = with_frames(slider, unit);
  if (slider.getPoweredLinMotor()) digest(definition, 1, slider.getTargetLinMotorVelocity());
  if (slider.getPoweredAngMotor()) digest(definition, 2, slider.getTargetAngMotorVelocity());
  digest(definition, slider.getLowerLinLimit(), slider.getUpperLinLimit());
  return definition;
}

JointDefinition define(btGeneric6DofSpring2Constraint& six, double unit) {
  JointDefinition definition = with_frames(six, unit);
  const btTranslationalLimitMotor2& linear = *six.getTranslationalLimitMotor();
  bool is_weld = true;
  definition.is_limb = true;
  for (int axis = 0; axis < 3; ++axis) {
    const btRotationalLimitMotor2& angular = *six.getRotationalLimitMotor(axis);
    is_weld = is_weld && linear.m_lowerLimit[axis] == 0 && linear.m_upperLimit[axis] == 0 &&
              angular.m_loLimit == 0 && angular.m_hiLimit == 0;
    definition.is_limb &=
        angular.m_loLimit <= angular.m_hiLimit && !angular.m_enableMotor && !angular.m_enableSpring;
    if (linear.m_enableMotor[axis]) {
      digest(definition, 1, linear.m_targetVelocity[axis], linear.m_servoTarget[axis]);
    }
    if (angular.m_enableMotor)
      digest(definition, 2, angular.m_targetVelocity, angular.m_servoTarget);
  }
  if (is_weld) definition.type = JointType::weld;
  return definition;
}

JointDefinition define(btGeneric6DofConstraint& six, double unit) {
  JointDefinition definition = with_frames(six, unit);
  definition.is_limb = six.getConstraintType() == D6_CONSTRAINT_TYPE;
  const btTranslationalLimitMotor& linear = *six.getTranslationalLimitMotor();
  bool is_weld = linear.m_lowerLimit.isZero() && linear.m_upperLimit.isZero();
  for (int axis = 0; axis < 3; ++axis) {
    const btRotationalLimitMotor& angular = *six.getRotationalLimitMotor(axis);
    is_weld = is_weld && angular.m_loLimit == 0 && angular.m_hiLimit == 0;
    if (linear.m_enableMotor[axis]) digest(definition, 1, linear.m_targetVelocity[axis]);
    definition.is_limb &= angular.isLimited() && !angular.m_enableMotor;
    if (angular.m_enableMotor) digest(definition, 2, angular.m_targetVelocity);
  }
  if (is_weld) definition.type = JointType::weld;
  return definition;
}

JointDefinition define_in_bodies(btTypedConstraint& constraint, double unit) {
  switch (constraint.getConstraintType()) {
    case POINT2POINT_CONSTRAINT_TYPE:
      return define(static_cast<btPoint2PointConstraint&>(constraint), unit);
    case HINGE_CONSTRAINT_TYPE:
      return define(static_cast<btHingeConstraint&>(constraint), unit);
    case CONETWIST_CONSTRAINT_TYPE:
      return define(static_cast<btConeTwistConstraint&>(constraint), unit);
    case SLIDER_CONSTRAINT_TYPE:
      return define(static_cast<btSliderConstraint&>(constraint), unit);
    case D6_SPRING_2_CONSTRAINT_TYPE:
      return define(static_cast<btGeneric6DofSpring2Constraint&>(constraint), unit);
    case D6_CONSTRAINT_TYPE:
    case D6_SPRING_CONSTRAINT_TYPE:
      return define(static_cast<btGeneric6DofConstraint&>(constraint), unit);
    default:
      return {};
  }
}

}  // namespace

JointDefinition define_joint(btTypedConstraint& constraint, bool has_a, bool has_b, double unit) {
  JointDefinition definition = define_in_bodies(constraint, unit);
  const auto to_world = [&](const btRigidBody& body, Pose& frame) {
    frame = from_bullet(body.getWorldTransform(), unit) * frame;
  };
  if (!has_a) to_world(constraint.getRigidBodyA(), definition.frame_a);
  if (!has_b) to_world(constraint.getRigidBodyB(), definition.frame_b);
  return definition;
}

Softness softness_of(const btTypedConstraint& constraint) {
  struct Spring2 : btGeneric6DofSpring2Constraint {
    static auto flags() { return &Spring2::m_flags; }
  };
  // A constraint's flags say which of its ERPs and CFMs have been set.
  const auto tuned_if = [](int flags) { return flags != 0 ? Softness::tuned : Softness::none; };
  switch (constraint.getConstraintType()) {
    case POINT2POINT_CONSTRAINT_TYPE: {
      const auto& point = static_cast<const btPoint2PointConstraint&>(constraint);
      const bool yields = point.m_setting.m_impulseClamp > 0 || point.m_setting.m_damping < 1;
      return yields ? Softness::whole : tuned_if(point.getFlags());
    }
    case HINGE_CONSTRAINT_TYPE:
      return tuned_if(static_cast<const btHingeConstraint&>(constraint).getFlags());
    case CONETWIST_CONSTRAINT_TYPE: {
      const auto& cone = static_cast<const btConeTwistConstraint&>(constraint);
      return cone.isMotorEnabled() ? Softness::tuned : tuned_if(cone.getFlags());
    }
    case SLIDER_CONSTRAINT_TYPE:
      return tuned_if(static_cast<const btSliderConstraint&>(constraint).getFlags());
    case D6_SPRING_2_CONSTRAINT_TYPE:
      return tuned_if(static_cast<const btGeneric6DofSpring2Constraint&>(constraint).*
                      Spring2::flags());
    case D6_CONSTRAINT_TYPE:
    case D6_SPRING_CONSTRAINT_TYPE:
      return tuned_if(static_cast<const btGeneric6DofConstraint&>(constraint).getFlags());
    case GEAR_CONSTRAINT_TYPE:
      return Softness::none;
    default:
      return Softness::tuned;
  }
}

}  // namespace impactlab::robust::detail
