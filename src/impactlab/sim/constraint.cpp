#include "impactlab/sim/constraint.hpp"

#include <BulletDynamics/ConstraintSolver/btConeTwistConstraint.h>
#include <BulletDynamics/ConstraintSolver/btFixedConstraint.h>
#include <BulletDynamics/ConstraintSolver/btHingeConstraint.h>
#include <BulletDynamics/ConstraintSolver/btPoint2PointConstraint.h>
#include <BulletDynamics/ConstraintSolver/btSliderConstraint.h>

#include "impactlab/sim/convert.hpp"

namespace impactlab::sim {
namespace {

using scene::JointType;

constexpr double tuning_rate = 60;

/// The index of turning about X among a six-degree-of-freedom joint's axes.
constexpr int first_angular_axis = 3;

btScalar radians(double degrees) {
  return to_bullet(glm::radians(degrees));
}

std::unique_ptr<btTypedConstraint> make_hinge(const scene::Joint& joint, const JointEnd& a,
                                              const JointEnd& b) {
  // Bullet's hinge turns about its frames' Z.
  const btTransform z_along_x(btMatrix3x3(0, 0, 1, 1, 0, 0, 0, 1, 0));
  auto hinge =
      std::make_unique<btHingeConstraint>(a.body, b.body, a.frame * z_along_x, b.frame * z_along_x);
  if (joint.limits) hinge->setLimit(radians(joint.limits->x), radians(joint.limits->y));
  return hinge;
}

std::unique_ptr<btTypedConstraint> make_slider(const scene::Joint& joint, const JointEnd& a,
                                               const JointEnd& b) {
  auto slider = std::make_unique<btSliderConstraint>(b.body, a.body, b.frame, a.frame, true);
  if (joint.limits) {
    slider->setLowerLinLimit(to_bullet(joint.limits->x));
    slider->setUpperLinLimit(to_bullet(joint.limits->y));
  }
  return slider;
}

std::unique_ptr<btTypedConstraint> make_cone_twist(const scene::Joint& joint, const JointEnd& a,
                                                   const JointEnd& b) {
  auto cone = std::make_unique<btConeTwistConstraint>(a.body, b.body, a.frame, b.frame);
  if (joint.limits)
    cone->setLimit(radians(joint.limits->x), radians(joint.limits->x), radians(joint.limits->y));
  return cone;
}

std::unique_ptr<btTypedConstraint> make_six_dof(const scene::Joint& joint, const JointEnd& a,
                                                const JointEnd& b) {
  auto six = std::make_unique<btGeneric6DofSpring2Constraint>(b.body, a.body, b.frame, a.frame);
  six->setLinearLowerLimit(to_bullet(joint.linear_low));
  six->setLinearUpperLimit(to_bullet(joint.linear_high));
  // Bullet's angles count clockwise.
  six->setAngularLowerLimit(to_bullet(-glm::radians(joint.angular_high)));
  six->setAngularUpperLimit(to_bullet(-glm::radians(joint.angular_low)));
  return six;
}

void drive_six_dof(btGeneric6DofSpring2Constraint& six, const scene::Joint& joint) {
  if (joint.motor) {
    six.enableMotor(first_angular_axis, true);
    six.setTargetVelocity(first_angular_axis, to_bullet(-joint.motor->speed));
    six.setMaxMotorForce(first_angular_axis, to_bullet(joint.motor->max_force));
  }
  for (int axis = 0; joint.spring && axis < 6; ++axis) {
    const bool angular = axis >= first_angular_axis;
    const bool locked = angular ? joint.angular_low[axis % 3] == joint.angular_high[axis % 3]
                                : joint.linear_low[axis] == joint.linear_high[axis];
    const double stiffness = angular ? joint.spring->angular_stiffness : joint.spring->stiffness;
    const double damping = angular ? joint.spring->angular_damping : joint.spring->damping;
    six.enableSpring(axis, !locked && stiffness + damping > 0);
    six.setStiffness(axis, to_bullet(stiffness));
    six.setDamping(axis, to_bullet(damping));
  }
}

}  // namespace

btTransform joint_frame(const scene::Joint& joint, const glm::dvec3& position_of_a) {
  const glm::dvec3 anchor = joint.anchor.value_or(position_of_a);
  const glm::dvec3 x = glm::normalize(joint.axis);
  if (!joint.up) return to_bullet(anchor, glm::dquat(glm::dvec3(1, 0, 0), x));
  const glm::dvec3 z = glm::normalize(glm::cross(x, *joint.up));
  return to_bullet(anchor, glm::quat_cast(glm::dmat3(x, glm::cross(z, x), z)));
}

std::unique_ptr<btTypedConstraint> make_constraint(const scene::Joint& joint, const JointEnd& a,
                                                   const JointEnd& b) {
  switch (joint.type) {
    case JointType::point:
      return std::make_unique<btPoint2PointConstraint>(b.body, a.body, b.frame.getOrigin(),
                                                       a.frame.getOrigin());
    case JointType::hinge:
      return make_hinge(joint, a, b);
    case JointType::slider:
      return make_slider(joint, a, b);
    case JointType::cone_twist:
      return make_cone_twist(joint, a, b);
    case JointType::six_dof:
      return make_six_dof(joint, a, b);
    case JointType::fixed:
      break;
  }
  return std::make_unique<btFixedConstraint>(b.body, a.body, b.frame, a.frame);
}

void drive_constraint(btTypedConstraint& constraint, const scene::Joint& joint,
                      double step_length) {
  if (joint.type == JointType::six_dof) {
    drive_six_dof(static_cast<btGeneric6DofSpring2Constraint&>(constraint), joint);
  } else if (joint.motor && joint.type == JointType::hinge) {
    static_cast<btHingeConstraint&>(constraint)
        .enableAngularMotor(true, to_bullet(joint.motor->speed),
                            to_bullet(joint.motor->max_force * step_length));
  } else if (joint.motor && joint.type == JointType::slider) {
    auto& slider = static_cast<btSliderConstraint&>(constraint);
    slider.setPoweredLinMotor(true);
    slider.setTargetLinMotorVelocity(to_bullet(joint.motor->speed));
    slider.setMaxLinMotorForce(to_bullet(joint.motor->max_force));
  }
}

btScalar breaking_impulse(const std::optional<double>& force, const std::optional<double>& torque) {
  if (!force && !torque) return SIMD_INFINITY;
  return to_bullet(std::min(force.value_or(HUGE_VAL), torque.value_or(HUGE_VAL)) / tuning_rate);
}

}  // namespace impactlab::sim
