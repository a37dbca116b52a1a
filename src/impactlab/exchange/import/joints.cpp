#include "impactlab/exchange/import/joints.hpp"

#include <BulletDynamics/ConstraintSolver/btTypedConstraint.h>
#include <fmt/core.h>
#include <glm/gtc/constants.hpp>

namespace impactlab::exchange::bullet_file {
namespace {

using scene::JointType;

/// The file holds impulses and not the step that they were meant for.
constexpr double usual_step_hz = 60;
constexpr double unbreakable = 1e10;
constexpr double boundless = 1e6;
constexpr double slight_angle = 0.02;  // rad

/// Rounds away the noise of single precision.
double rounded(double value, double unit) {
  return tidy(std::round(value / unit) * unit);
}

/// Reads the kinds of joint that have a frame on each body.
class FramedJoint {
 public:
  /// `a_is_first`: whether the scene's `a` is Bullet's A, rather than its B.
  FramedJoint(const Record& record, const Anchorage& a, const Anchorage& b, bool a_is_first,
              const Note& note)
      : record_(record),
        note_(note),
        frame_a_(a.transform * record.transform("m_rbAFrame")),
        frame_b_(b.transform * record.transform("m_rbBFrame")),
        offset_(frame_a_.inverse() * frame_b_),
        sense_(a_is_first ? -1 : 1) {}

  void hinge(scene::Joint& joint) const {
    place(joint, JointType::hinge, {0, 0, 1});
    const glm::dvec3 turned = offset_.rotation * glm::dvec3(1, 0, 0);
    double angle = std::atan2(turned.y, turned.x);
    // Bullet measures A against B, unless it was told to use A as the reference.
    const double sign = record_.integer("m_useReferenceFrameA") != 0 ? 1 : -1;
    const glm::dvec2 range =
        sign * glm::dvec2(record_.bound("m_lowerLimit"), record_.bound("m_upperLimit"));
    if (sign * range.x <= sign * range.y) {
      const double middle = (range.x + range.y) / 2;
      angle = middle + std::remainder(angle - middle, glm::two_pi<double>());
      joint.limits = from_here(glm::degrees(range), glm::degrees(angle), 1e-3);
    }
    if (record_.integer("m_enableAngularMotor") != 0) {
      joint.motor = {tidy(sense_ * sign * record_.number("m_motorTargetVelocity")),
                     tidy(record_.number("m_maxMotorImpulse") * usual_step_hz)};
    }
    if (record_.integer("m_angularOnly") != 0)
      note_("it now holds the bodies' positions as well as their axes");
  }

  void slider(scene::Joint& joint) const {
    place(joint, JointType::slider, {1, 0, 0});
    const glm::dvec2 range(record_.bound("m_linearLowerLimit"),
                           record_.bound("m_linearUpperLimit"));
    if (range.x <= range.y) joint.limits = from_here(range, offset_.position.x, 1e-6);
    if (record_.bound("m_angularLowerLimit") != record_.bound("m_angularUpperLimit")) {
      note_("it no longer turns about its axis");
    }
  }

  void cone_twist(scene::Joint& joint) const {
    place(joint, JointType::cone_twist, {1, 0, 0});
    const auto span = [&](std::string_view member) {
      const double degrees = glm::degrees(record_.bound(member));
      return degrees < 0 || degrees > 180 ? 180 : rounded(degrees, 1e-3);
    };
    joint.limits = {std::max(span("m_swingSpan1"), span("m_swingSpan2")), span("m_twistSpan")};
    if (span("m_swingSpan1") != span("m_swingSpan2"))
      note_("its oval cone became a round one, of the wider span");
    if (glm::length(turn()) > slight_angle) note_("its cone is now centred on the saved pose");
  }

  void six_dof(scene::Joint& joint) const {
    place(joint, JointType::six_dof, {1, 0, 0});
    bool slides = false;
    int free_turns = 0;
    int limited_turns = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const glm::dvec2 travel = range_of("m_linear", axis, 1, offset_.position[axis]);
      // Bullet's angles are those of A against B.
      const glm::dvec2 swing =
          range_of("m_angular", axis, -glm::degrees(1.0), glm::degrees(turn()[axis]));
      joint.linear_low[axis] = travel.x;
      joint.linear_high[axis] = travel.y;
      joint.angular_low[axis] = std::clamp(swing.x, -180.0, 180.0);
      joint.angular_high[axis] = std::clamp(swing.y, -180.0, 180.0);
      slides |= travel.x != travel.y;
      free_turns += swing.x > swing.y ? 1 : 0;
      limited_turns += swing.x < swing.y ? 1 : 0;
    }
    if (!slides && free_turns + limited_turns == 0) {
      joint = {.type = JointType::fixed, .a = joint.a, .b = joint.b, .anchor = joint.anchor};
      return;
    }
    joint.up = denoised(frame_a_.rotation * glm::dvec3(0, 1, 0));
    if (limited_turns > 0 && free_turns + limited_turns > 1 && glm::length(turn()) > slight_angle) {
      note_("it was saved turned, so its angular limits are approximate");
    }
  }

 private:
  void place(scene::Joint& joint, JointType type, const glm::dvec3& axis) const {
    joint.type = type;
    joint.anchor = denoised(frame_b_.position);
    joint.axis = denoised(frame_a_.rotation * axis);
  }

  /// Of B against A, as an axis times an angle.
  glm::dvec3 turn() const {
    const glm::dquat shortest = offset_.rotation.w < 0 ? -offset_.rotation : offset_.rotation;
    return glm::axis(shortest) * glm::angle(shortest);
  }

  /// Turns a range of B against A into one of the scene's `a` against its `b`, from where it is.
  glm::dvec2 from_here(const glm::dvec2& range, double now, double unit) const {
    const double first = rounded(std::clamp(sense_ * (range.x - now), -boundless, boundless), unit);
    const double second =
        rounded(std::clamp(sense_ * (range.y - now), -boundless, boundless), unit);
    return {std::min(first, second), std::max(first, second)};
  }

  glm::dvec2 range_of(const std::string& prefix, int axis, double scale, double now) const {
    const double low = record_[prefix + "LowerLimit"].bound("m_floats", axis);
    const double high = record_[prefix + "UpperLimit"].bound("m_floats", axis);
    if (low == high) return {0, 0};
    if (low > high || (low < -boundless && high > boundless)) return {1, -1};
    return from_here(scale * glm::dvec2(low, high), now, scale == 1 ? 1e-6 : 1e-3);
  }

  const Record& record_;
  const Note& note_;
  Transform frame_a_;  ///< In the world.
  Transform frame_b_;
  Transform offset_;  ///< B's frame as seen from A's.
  double sense_;
};

/// A scene's joint has one spring for its free directions and one for its free turns.
void read_springs(const Record& record, scene::Joint& joint, const Note& note) {
  scene::Spring spring{0, 0};
  bool uneven = false;
  bool any = false;
  for (int index = 0; index < 6; ++index) {
    const int axis = index % 3;
    const bool linear = index < 3;
    if (linear ? joint.linear_low[axis] == joint.linear_high[axis]
               : joint.angular_low[axis] == joint.angular_high[axis])
      continue;
    const std::string prefix = linear ? "m_linear" : "m_angular";
    if (record.integer(prefix + "EnableMotor", axis) != 0) note("its motor was left out");
    const bool enabled = record.integer(prefix + "EnableSpring", axis) != 0;
    double& stiffness = linear ? spring.stiffness : spring.angular_stiffness;
    const double stated =
        enabled ? tidy(record[prefix + "SpringStiffness"].number("m_floats", axis)) : 0;
    uneven |= stiffness != 0 && stiffness != stated;
    if (!enabled) continue;
    any = true;
    stiffness = stated;
    (linear ? spring.damping : spring.angular_damping) =
        tidy(record[prefix + "SpringDamping"].number("m_floats", axis));
  }
  if (!any) return;
  joint.spring = spring;
  note(uneven ? "its springs are now all alike, and at rest in the saved pose"
              : "its springs are now at rest in the saved pose");
}

/// Those of btGeneric6DofSpringConstraint. Its "damping" is a motor's gain, and has no counterpart.
void read_old_springs(const Record& record, scene::Joint& joint, const Note& note) {
  scene::Spring spring{0, 0};
  for (int index = 0; index < 6; ++index) {
    if (record.integer("m_springEnabled", index) == 0) continue;
    double& stiffness = index < 3 ? spring.stiffness : spring.angular_stiffness;
    stiffness = std::max(stiffness, tidy(record.number("m_springStiffness", index)));
  }
  if (joint.type != JointType::six_dof || spring.stiffness + spring.angular_stiffness == 0) return;
  joint.spring = spring;
  note(
      "its springs, of Bullet's older kind, are now all alike, undamped, and at rest in the saved "
      "pose");
}

/// Before 2.80, Bullet saved neither a breaking threshold nor whether a joint is enabled.
bool has_state(const Record& base, int version) {
  return version >= 280 && base.has("m_isEnabled");
}

}  // namespace

glm::dvec3 denoised(const glm::dvec3& vector) {
  return {rounded(vector.x, 1e-6), rounded(vector.y, 1e-6), rounded(vector.z, 1e-6)};
}

bool is_enabled(const Record& base, int version) {
  return !has_state(base, version) || base.integer("m_isEnabled") != 0;
}

Record joint_base(const Record& constraint) {
  if (constraint.has("m_6dofData")) return constraint["m_6dofData"]["m_typeConstraintData"];
  return constraint.has("m_typeConstraintData") ? constraint["m_typeConstraintData"] : constraint;
}

std::optional<scene::Joint> read_joint(const Record& constraint, const Anchorage& a,
                                       const Anchorage& b, int version, const Note& note) {
  const Record base = joint_base(constraint);
  const int type = base.integer("m_objectType");
  const bool six_dof = type == D6_CONSTRAINT_TYPE || type == D6_SPRING_CONSTRAINT_TYPE ||
                       type == D6_SPRING_2_CONSTRAINT_TYPE;
  // Bullet lays a six-degree joint's axes on A, and a scene lays them on `b`.
  const bool a_is_first = six_dof ? b.name.empty() : a.is_dynamic;
  scene::Joint joint{.a = a_is_first ? a.name : b.name, .b = a_is_first ? b.name : a.name};
  const Record record = constraint.has("m_6dofData") ? constraint["m_6dofData"] : constraint;
  const auto framed = [&] { return FramedJoint(record, a, b, a_is_first, note); };

  if (type == POINT2POINT_CONSTRAINT_TYPE) {
    joint.type = JointType::point;
    joint.anchor = denoised((a.transform * Transform{record.vector("m_pivotInA")}).position);
  } else if (type == HINGE_CONSTRAINT_TYPE) {
    framed().hinge(joint);
  } else if (type == SLIDER_CONSTRAINT_TYPE) {
    framed().slider(joint);
  } else if (type == CONETWIST_CONSTRAINT_TYPE) {
    framed().cone_twist(joint);
  } else if (type == FIXED_CONSTRAINT_TYPE) {
    // Older versions of btFixedConstraint save no frames.
    const glm::dvec3& other = b.name.empty() ? a.transform.position : b.transform.position;
    joint.anchor = denoised(a.name.empty() ? other : (a.transform.position + other) / 2.0);
  } else if (six_dof) {
    framed().six_dof(joint);
  } else {
    note(type == GEAR_CONSTRAINT_TYPE
             ? "left out: a scene has no gear joints"
             : fmt::format("left out: a scene has no joint of Bullet's type {}", type));
    return std::nullopt;
  }
  if (type == D6_SPRING_CONSTRAINT_TYPE) read_old_springs(constraint, joint, note);
  if (type == D6_SPRING_2_CONSTRAINT_TYPE) read_springs(record, joint, note);

  if (has_state(base, version)) {
    const double threshold = base.bound("m_breakingImpulseThreshold");
    if (threshold < unbreakable)
      joint.break_force = joint.break_torque = tidy(threshold * usual_step_hz);
  }
  if (!joint.b.empty() && base.integer("m_disableCollisionsBetweenLinkedBodies") == 0) {
    note("its two bodies no longer collide with each other");
  }
  return joint;
}

}  // namespace impactlab::exchange::bullet_file
