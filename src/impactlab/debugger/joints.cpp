#include "impactlab/debugger/joints.hpp"

#include <BulletDynamics/ConstraintSolver/btTypedConstraint.h>

#include <algorithm>
#include <utility>

namespace impactlab::debugger {
namespace {

std::optional<frame::Pose> in_world(const capture::State& state, Id id, const capture::Pose& own) {
  if (!is_sound(own)) return std::nullopt;
  const frame::Pose local = to_pose(own);
  if (id == no_id) return local;
  const capture::Body* body = state.find(id);
  if (body == nullptr || !is_sound(body->motion)) return std::nullopt;
  const frame::Pose pose = to_pose(body->motion.pose);
  return frame::Pose{pose.to_world(local.position), pose.orientation * local.orientation};
}

void swap_ends(frame::Joint& joint) {
  std::swap(joint.a, joint.b);
  std::swap(joint.frame_a, joint.frame_b);
}

/// The ranges as seen from the other end.
void reverse(glm::vec3& low, glm::vec3& high) {
  low = -std::exchange(high, -low);
}

}  // namespace

std::optional<frame::Joint> placed_joint(const capture::State& state,
                                         const capture::Constraint& constraint) {
  const auto a = in_world(state, constraint.a, constraint.frame_a);
  const auto b = in_world(state, constraint.b, constraint.frame_b);
  if (!a || !b) return std::nullopt;
  const auto three = [](const capture::Constraint::Axes& axes, int first) {
    glm::vec3 some(0);
    for (int i = 0; i < 3; ++i)
      some[i] = std::isnan(axes[first + i]) ? 0 : std::clamp(axes[first + i], -1e6F, 1e6F);
    return some;
  };
  frame::Joint joint{.a = constraint.a,
                     .b = constraint.b,
                     .frame_a = *a,
                     .frame_b = *b,
                     .linear_low = three(constraint.low, 0),
                     .linear_high = three(constraint.high, 0),
                     .angular_low = three(constraint.low, 3),
                     .angular_high = three(constraint.high, 3),
                     .broken = (constraint.flags & capture::Constraint::disabled) != 0};
  const bool reference_a = (constraint.flags & capture::Constraint::reference_a) != 0;
  switch (constraint.bullet_type) {
    case POINT2POINT_CONSTRAINT_TYPE:
      joint.type = frame::JointType::point;
      break;
    case CONETWIST_CONSTRAINT_TYPE:
      joint.type = frame::JointType::cone_twist;
      break;
    case HINGE_CONSTRAINT_TYPE: {
      joint.type = frame::JointType::hinge;
      const glm::quat x_to_z(glm::vec3(1, 0, 0), glm::vec3(0, 0, 1));
      joint.frame_a.orientation *= x_to_z;
      joint.frame_b.orientation *= x_to_z;
      joint.angular_low = {joint.angular_low.z, 0, 0};
      joint.angular_high = {joint.angular_high.z, 0, 0};
      if (reference_a) swap_ends(joint);
      break;
    }
    case SLIDER_CONSTRAINT_TYPE:
      joint.type = frame::JointType::slider;
      swap_ends(joint);
      break;
    case D6_CONSTRAINT_TYPE:
    case D6_SPRING_CONSTRAINT_TYPE:
    case D6_SPRING_2_CONSTRAINT_TYPE:
      // Bullet measures B's travel along A's axes, but A's turn against B.
      joint.type = frame::JointType::six_dof;
      swap_ends(joint);
      reverse(joint.angular_low, joint.angular_high);
      if (joint.linear_low == joint.linear_high && joint.angular_low == joint.angular_high &&
          joint.linear_low == glm::vec3(0))
        joint.type = frame::JointType::fixed;
      break;
    default:
      return std::nullopt;
  }
  if ((constraint.flags & capture::Constraint::angular_only) != 0) {
    joint.linear_low = glm::vec3(1);
    joint.linear_high = glm::vec3(-1);
  }

  const glm::quat turn = glm::conjugate(joint.frame_b.orientation) * joint.frame_a.orientation;
  joint.coordinate = joint.type == frame::JointType::slider
                         ? joint.frame_b.to_local(joint.frame_a.position).x
                         : std::remainder(glm::degrees(2 * std::atan2(turn.x, turn.w)), 360.0F);
  return joint;
}

frame::Joint reversed(frame::Joint joint) {
  swap_ends(joint);
  reverse(joint.linear_low, joint.linear_high);
  reverse(joint.angular_low, joint.angular_high);
  joint.coordinate = -joint.coordinate;
  return joint;
}

glm::vec3 gap_of(const frame::Joint& joint) {
  glm::vec3 gap = joint.frame_b.to_local(joint.frame_a.position);
  for (int axis = 0; axis < 3; ++axis) {
    const float low = joint.linear_low[axis];
    const float high = joint.linear_high[axis];
    gap[axis] = low > high ? 0 : gap[axis] - std::clamp(gap[axis], low, high);
  }
  return joint.frame_b.orientation * gap;
}

}  // namespace impactlab::debugger
