#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <optional>
#include <string>

#include "impactlab/frame/joint.hpp"

namespace impactlab::scene {

struct Fields;
struct Problem;

using frame::JointType;

struct Motor {
  double speed = 0;
  double max_force = 100;
};

struct Spring {
  double stiffness = 100;
  double damping = 1;
  double angular_stiffness = 0;
  double angular_damping = 0;
};

/// A `[joint.NAME]` table. Its `describe` function documents each member.
struct Joint {
  std::string name;
  JointType type = JointType::fixed;
  std::string a;
  std::string b;
  std::optional<glm::dvec3> anchor;
  glm::dvec3 axis{0, 1, 0};
  std::optional<glm::dvec3> up;
  std::optional<glm::dvec2> limits;
  glm::dvec3 linear_low{0};
  glm::dvec3 linear_high{0};
  glm::dvec3 angular_low{0};
  glm::dvec3 angular_high{0};
  std::optional<Motor> motor;
  std::optional<Spring> spring;
  std::optional<double> break_force;
  std::optional<double> break_torque;
};

void describe(Motor& motor, Fields& fields);
void describe(Spring& spring, Fields& fields);
void describe(Joint& joint, Fields& fields);
std::optional<Problem> find_problem(const Joint& joint);

}  // namespace impactlab::scene
