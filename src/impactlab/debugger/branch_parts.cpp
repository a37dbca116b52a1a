#include "impactlab/debugger/branch_parts.hpp"

#include <BulletDynamics/ConstraintSolver/btTypedConstraint.h>

#include <algorithm>
#include <utility>

#include "impactlab/debugger/joints.hpp"

namespace impactlab::debugger {
namespace {

using exchange::bullet_file::tidy;
using frame::JointType;

constexpr float slight_turn = 0.02F;  // rad

glm::dvec3 to_micro(const glm::dvec3& vector) {
  return tidy(glm::round(vector * 1e6) / 1e6);
}

/// Of `frame_a` against `frame_b`, as an axis times an angle.
glm::vec3 turn_of(const frame::Joint& joint) {
  glm::quat turn = glm::conjugate(joint.frame_b.orientation) * joint.frame_a.orientation;
  if (turn.w < 0) turn = -turn;
  return glm::axis(turn) * glm::angle(turn);
}

/// A free or a locked axis stays so.
glm::dvec2 range_from(double now, double low, double high) {
  if (low > high) return {1, -1};
  return low == high ? glm::dvec2(0) : glm::dvec2(to_micro({low - now, high - now, 0}));
}

void convert_axial(const frame::Joint& joint, scene::Joint& made, const Note& note) {
  const bool slides = joint.type == JointType::slider;
  const double low = slides ? joint.linear_low.x : glm::degrees(joint.angular_low.x);
  const double high = slides ? joint.linear_high.x : glm::degrees(joint.angular_high.x);
  const double middle = (low + high) / 2;
  const double now =
      slides ? joint.coordinate : middle + std::remainder(joint.coordinate - middle, 360.0);
  if (low <= high) made.limits = range_from(now, low, high);
  if (slides && joint.angular_low.x != joint.angular_high.x)
    note("it no longer turns about its axis");
}

void convert_cone(const frame::Joint& joint, scene::Joint& made, const Note& note) {
  const auto span = [&](int axis) {
    const double degrees = glm::degrees(joint.angular_high[axis]);
    return degrees < 0 || degrees > 180 ? 180 : std::round(degrees * 1e3) / 1e3;
  };
  made.limits = {std::max(span(1), span(2)), span(0)};
  if (span(1) != span(2)) note("its oval cone became a round one, of the wider span");
  if (glm::length(turn_of(joint)) > slight_turn) note("its cone is now centred on this pose");
}

void convert_six_dof(const frame::Joint& joint, const capture::Constraint& source,
                     scene::Joint& made, const Note& note) {
  made.up = to_micro(joint.frame_b.orientation * glm::vec3(0, 1, 0));
  const glm::vec3 travel = joint.frame_b.to_local(joint.frame_a.position);
  const glm::vec3 turn = turn_of(joint);
  scene::Spring spring{0, 0};
  int turning = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const glm::dvec2 along =
        range_from(travel[axis], joint.linear_low[axis], joint.linear_high[axis]);
    const glm::dvec2 about =
        range_from(glm::degrees(turn[axis]), glm::degrees(joint.angular_low[axis]),
                   glm::degrees(joint.angular_high[axis]));
    made.linear_low[axis] = along.x;
    made.linear_high[axis] = along.y;
    made.angular_low[axis] = std::clamp(about.x, -180.0, 180.0);
    made.angular_high[axis] = std::clamp(about.y, -180.0, 180.0);
    turning += about.x != about.y ? 1 : 0;
    spring.stiffness = std::max(spring.stiffness, tidy(source.stiffness[axis]));
    spring.damping = std::max(spring.damping, tidy(source.damping[axis]));
    spring.angular_stiffness = std::max(spring.angular_stiffness, tidy(source.stiffness[3 + axis]));
    spring.angular_damping = std::max(spring.angular_damping, tidy(source.damping[3 + axis]));
  }
  if (turning > 1 && glm::length(turn) > slight_turn)
    note("it is turned at this moment, so its angular limits are approximate");
  if (source.bullet_type == D6_SPRING_CONSTRAINT_TYPE)
    note("its springs, of Bullet's older kind, were left out");
  if (spring.stiffness == 0 && spring.angular_stiffness == 0) return;
  made.spring = spring;
  note("its springs are now alike, and at rest in this pose");
}

/// The angles of a turn that are nearest to those of the one before.
glm::dvec3 angles_near(const glm::dquat& turn, const glm::dvec3& before) {
  const glm::dmat3 matrix = glm::mat3_cast(turn);
  const double level = std::hypot(matrix[0][0], matrix[0][1]);
  glm::dvec3 usual = glm::degrees(glm::dvec3(std::atan2(matrix[1][2], matrix[2][2]),
                                             std::atan2(-matrix[0][2], level),
                                             std::atan2(matrix[0][1], matrix[0][0])));
  // A quarter turn about Y leaves only the sum or the difference of the other two.
  if (level < 1e-4) {
    usual.z = before.z;
    usual.x = glm::degrees(std::atan2(-matrix[2][1], matrix[1][1])) +
              (usual.y > 0 ? before.z : -before.z);
  }
  const auto unwrapped = [&](const glm::dvec3& angles) {
    return angles - 360.0 * glm::round((angles - before) / 360.0);
  };
  const glm::dvec3 first = unwrapped(usual);
  const glm::dvec3 second = unwrapped({usual.x + 180, 180 - usual.y, usual.z + 180});
  return glm::distance(first, before) <= glm::distance(second, before) ? first : second;
}

}  // namespace

scene::Joint scene_joint(frame::Joint& joint, const capture::Constraint& source, double step_hz,
                         const Note& note) {
  constexpr float unbreakable = 1e10F;
  const bool is_reversed = joint.a == no_id;
  if (is_reversed) joint = reversed(joint);
  scene::Joint made{.type = joint.type, .anchor = to_micro(joint.frame_a.position)};
  if (joint.type != JointType::point && joint.type != JointType::fixed)
    made.axis = to_micro(joint.frame_b.orientation * glm::vec3(1, 0, 0));
  const bool is_axial = joint.type == JointType::hinge || joint.type == JointType::slider;
  if (is_axial) convert_axial(joint, made, note);
  if (joint.type == JointType::cone_twist) convert_cone(joint, made, note);
  if (joint.type == JointType::six_dof) convert_six_dof(joint, source, made, note);

  if (is_axial && source.motor_force > 0) {
    made.motor = {tidy(is_reversed ? -source.motor_speed : source.motor_speed),
                  tidy(source.motor_force)};
  } else if (source.motors != 0) {
    note("its motor was left out");
  }
  if (source.breaking_impulse < unbreakable)
    made.break_force = made.break_torque = tidy(source.breaking_impulse * step_hz);
  if ((source.flags & capture::Constraint::angular_only) != 0)
    note("it now holds the bodies' positions as well as their axes");
  if (glm::length(gap_of(joint)) > 0.01F) note("it was open, and now counts as shut in this pose");
  return made;
}

std::vector<scene::Keyframe> keyframes_of(const std::vector<TimedPose>& path) {
  constexpr double move_tolerance = 2e-4;  // m
  constexpr double turn_tolerance = 0.01;  // degrees
  const Transform& first = path.front().pose;
  std::vector<scene::Keyframe> all;
  all.reserve(path.size());
  glm::dvec3 angles(0);
  for (const auto& [time, pose] : path) {
    angles = angles_near(pose.rotation * glm::conjugate(first.rotation), angles);
    all.push_back({tidy(time),
                   {to_micro(pose.position - first.position), glm::round(angles * 1e3) / 1e3 + 0.0},
                   scene::Keyframe::Easing::linear});
  }
  const auto is_straight = [&](std::size_t from, std::size_t to) {
    return std::all_of(&all[from], &all[to], [&](const scene::Keyframe& key) {
      const double share = (key.at - all[from].at) / (all[to].at - all[from].at);
      const scene::Offset& a = all[from].offset;
      const scene::Offset& b = all[to].offset;
      return glm::distance(glm::mix(a.move, b.move, share), key.offset.move) < move_tolerance &&
             glm::distance(glm::mix(a.turn, b.turn, share), key.offset.turn) < turn_tolerance;
    });
  };
  std::vector<scene::Keyframe> kept{all.front()};
  for (std::size_t from = 0, to = 1; to < all.size(); ++to) {
    if (to + 1 < all.size() && is_straight(from, to + 1)) continue;
    kept.push_back(all[to]);
    from = to;
  }
  return kept;
}

}  // namespace impactlab::debugger
