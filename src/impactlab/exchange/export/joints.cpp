#include <BulletDynamics/ConstraintSolver/btConeTwistConstraint.h>
#include <BulletDynamics/ConstraintSolver/btGeneric6DofSpring2Constraint.h>
#include <BulletDynamics/ConstraintSolver/btHingeConstraint.h>
#include <BulletDynamics/ConstraintSolver/btPoint2PointConstraint.h>
#include <BulletDynamics/ConstraintSolver/btSliderConstraint.h>

#include "impactlab/exchange/export/breaking.hpp"
#include "impactlab/sim/convert.hpp"

namespace impactlab::exchange::cpp {
namespace {

using scene::JointType;
using sim::to_bullet;

class JointWriter {
 public:
  /// `bodies` are the first two arguments of the constructor.
  JointWriter(Code& code, const std::string& stem, std::string bodies)
      : code_(code), stem_(stem), variable_(stem + "_joint"), bodies_(std::move(bodies)) {}

  void write(const btPoint2PointConstraint& point) {
    code_.make(variable_, "btPoint2PointConstraint",
               fmt::format("{}, {}, {}", bodies_, literal(point.getPivotInA()),
                           literal(point.getPivotInB())));
  }

  void write(btHingeConstraint& hinge, const scene::Joint& joint) {
    make("btHingeConstraint", hinge.getAFrame(), hinge.getBFrame());
    // Bullet keeps a middle and a half range, which do not give these back exactly.
    if (joint.limits)
      call("setLimit", to_bullet(glm::radians(joint.limits->x)),
           to_bullet(glm::radians(joint.limits->y)));
    if (!hinge.getEnableAngularMotor()) return;
    code_.line("// The last argument is an impulse: {:g} N m for one step.",
               joint.motor->max_force);
    call("enableAngularMotor", true, hinge.getMotorTargetVelocity(), hinge.getMaxMotorImpulse());
  }

  void write(btSliderConstraint& slider) {
    make("btSliderConstraint", slider.getFrameOffsetA(), slider.getFrameOffsetB(),
         slider.getUseLinearReferenceFrameA() ? ", true" : ", false");
    if (slider.getLowerLinLimit() <= slider.getUpperLinLimit()) {
      call("setLowerLinLimit", slider.getLowerLinLimit());
      call("setUpperLinLimit", slider.getUpperLinLimit());
    }
    if (!slider.getPoweredLinMotor()) return;
    call("setPoweredLinMotor", true);
    call("setTargetLinMotorVelocity", slider.getTargetLinMotorVelocity());
    call("setMaxLinMotorForce", slider.getMaxLinMotorForce());
  }

  void write(const btConeTwistConstraint& cone, const scene::Joint& joint) {
    make("btConeTwistConstraint", cone.getAFrame(), cone.getBFrame());
    if (joint.limits)
      call("setLimit", cone.getSwingSpan1(), cone.getSwingSpan2(), cone.getTwistSpan());
  }

  void write(btGeneric6DofSpring2Constraint& six, bool fixed) {
    make(fixed ? "btFixedConstraint" : "btGeneric6DofSpring2Constraint", six.getFrameOffsetA(),
         six.getFrameOffsetB());
    if (fixed) return;
    const btTranslationalLimitMotor2& linear = *six.getTranslationalLimitMotor();
    call("setLinearLowerLimit", linear.m_lowerLimit);
    call("setLinearUpperLimit", linear.m_upperLimit);
    btVector3 limit(0, 0, 0);
    six.getAngularLowerLimit(limit);
    call("setAngularLowerLimit", limit);
    six.getAngularUpperLimit(limit);
    call("setAngularUpperLimit", limit);
    for (int axis = 0; axis < 3; ++axis) {
      if (linear.m_enableSpring[axis])
        spring(axis, linear.m_springStiffness[axis], linear.m_springDamping[axis]);
      const btRotationalLimitMotor2& turn = *six.getRotationalLimitMotor(axis);
      if (turn.m_enableSpring) spring(axis + 3, turn.m_springStiffness, turn.m_springDamping);
      if (!turn.m_enableMotor) continue;
      call("enableMotor", axis + 3, true);
      call("setTargetVelocity", axis + 3, turn.m_targetVelocity);
      call("setMaxMotorForce", axis + 3, turn.m_maxMotorForce);
    }
  }

 private:
  void make(std::string_view type, const btTransform& in_a, const btTransform& in_b,
            std::string_view more = {}) {
    code_.line("const btTransform {}_in_a = {};", stem_, literal(in_a));
    code_.line("const btTransform {}_in_b = {};", stem_, literal(in_b));
    code_.make(variable_, type, fmt::format("{0}, {1}_in_a, {1}_in_b{2}", bodies_, stem_, more));
  }

  template <class... Values>
  void call(std::string_view method, const Values&... values) {
    std::string arguments;
    const auto add = [&]<class T>(const T& value) {
      if (!arguments.empty()) arguments += ", ";
      if constexpr (std::is_integral_v<T>) {
        arguments += fmt::format("{}", value);
      } else {
        arguments += literal(value);
      }
    };
    (add(values), ...);
    code_.line("{}->{}({});", variable_, method, arguments);
  }

  void spring(int axis, btScalar stiffness, btScalar damping) {
    call("enableSpring", axis, true);
    call("setStiffness", axis, stiffness);
    call("setDamping", axis, damping);
  }

  Code& code_;
  std::string stem_;
  std::string variable_;
  std::string bodies_;
};

}  // namespace

void Setup::write_joint(const scene::Joint& joint) {
  btTypedConstraint& constraint = *constraint_of(joint);
  const std::string& stem = joint_stems.of(joint.name);
  if (joint.b.empty()) {
    code.line("// A body of no mass, never added, stands for the world.");
    code.make(stem + "_ground", "btRigidBody", "btScalar(0), nullptr, nullptr");
  }
  const std::string a = "*" + body_stems.of(joint.a) + "_body";
  const std::string b =
      joint.b.empty() ? "*" + stem + "_ground" : "*" + body_stems.of(joint.b) + "_body";
  const bool a_is_first = &constraint.getRigidBodyA() == world().find(joint.a)->body.get();
  JointWriter writer(code, stem, a_is_first ? a + ", " + b : b + ", " + a);
  switch (joint.type) {
    case JointType::point:
      writer.write(static_cast<btPoint2PointConstraint&>(constraint));
      break;
    case JointType::hinge:
      writer.write(static_cast<btHingeConstraint&>(constraint), joint);
      break;
    case JointType::slider:
      writer.write(static_cast<btSliderConstraint&>(constraint));
      break;
    case JointType::cone_twist:
      writer.write(static_cast<btConeTwistConstraint&>(constraint), joint);
      break;
    case JointType::fixed:
    case JointType::six_dof:
      writer.write(static_cast<btGeneric6DofSpring2Constraint&>(constraint),
                   joint.type == JointType::fixed);
  }
  code.line("world->addConstraint({}_joint, true);  // true: its bodies do not collide", stem);

  if (!joint.break_force && !joint.break_torque) return;
  if (!world().has(scene::Fix::force_breaking)) {
    code.line("// An impulse, so the force that breaks it grows with the step rate.");
    code.line("{}_joint->setBreakingImpulseThreshold({});", stem,
              literal(constraint.getBreakingImpulseThreshold()));
    return;
  }
  code.line("impactlab::robust::Strength {}_strength;", stem);
  if (joint.break_force)
    code.line("{}_strength.force = {};", stem, literal(to_bullet(*joint.break_force)));
  if (joint.break_torque)
    code.line("{}_strength.torque = {};", stem, literal(to_bullet(*joint.break_torque)));
  code.line("world->set_strength(*{0}_joint, {0}_strength);", stem);
  if (code.is_project() && breaks(scene())) {
    code.line(
        "stage.renewals[{0}_joint] = [=](auto& joint) {{ world->set_strength(joint, {0}_strength); "
        "}};",
        stem);
  }
}

}  // namespace impactlab::exchange::cpp
