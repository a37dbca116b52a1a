#include "impactlab/scene/joint.hpp"

#include <glm/geometric.hpp>

#include <array>

#include "impactlab/scene/fields.hpp"

namespace impactlab::scene {
namespace {

using namespace std::string_view_literals;

constexpr std::array joint_type_names{"fixed"sv,  "point"sv,      "hinge"sv,
                                      "slider"sv, "cone_twist"sv, "six_dof"sv};

bool has_limits(JointType type) {
  return type == JointType::hinge || type == JointType::slider || type == JointType::cone_twist;
}

bool has_motor(JointType type) {
  return type == JointType::hinge || type == JointType::slider || type == JointType::six_dof;
}

}  // namespace

void describe(Motor& motor, Fields& fields) {
  fields.add(motor.speed,
             {.key = "speed",
              .unit = "rad/s or m/s",
              .help = "Of `a` relative to `b`: about the axis, or along it for a slider.",
              .range = {-1e4, 1e4},
              .slider = {-10, 10},
              .live = true});
  fields.add(motor.max_force, {.key = "max_force",
                               .unit = "N m or N",
                               .help = "The most torque that it gives, or force for a slider.",
                               .range = {0, 1e12},
                               .slider = {0.1, 5000},
                               .logarithmic = true,
                               .live = true});
}

void describe(Spring& spring, Fields& fields) {
  fields.add(spring.stiffness, {.key = "stiffness",
                                .unit = "N/m",
                                .help = "Along each axis that is not locked.",
                                .range = {0, 1e12},
                                .slider = {1, 1e4},
                                .logarithmic = true,
                                .live = true});
  fields.add(spring.damping, {.key = "damping",
                              .unit = "N s/m",
                              .help = "Along those axes.",
                              .range = {0, 1e12},
                              .slider = {0, 100},
                              .live = true});
  fields.add(spring.angular_stiffness, {.key = "angular_stiffness",
                                        .unit = "N m/rad",
                                        .help = "About each axis that is not locked.",
                                        .range = {0, 1e12},
                                        .slider = {0, 200},
                                        .live = true});
  fields.add(spring.angular_damping, {.key = "angular_damping",
                                      .unit = "N m s/rad",
                                      .help = "About those axes.",
                                      .range = {0, 1e12},
                                      .slider = {0, 10},
                                      .live = true});
}

void describe(Joint& joint, Fields& fields) {
  const bool six_dof = joint.type == JointType::six_dof;
  const bool slides = joint.type == JointType::slider;
  fields.add(joint.type,
             {.key = "type", .help = "What it leaves free.", .choices = joint_type_names});
  fields.add(joint.a,
             {.key = "a",
              .help = "The first body. The name of a repeated one gives each copy a joint.",
              .names_body = true});
  fields.add(joint.b,
             {.key = "b", .help = "The second body; without one, the world.", .names_body = true});
  fields.add(joint.anchor,
             {.key = "anchor",
              .unit = "m",
              .help = "The world point where they are joined; by default the position of `a`.",
              .range = {-1e6, 1e6},
              .slider = {-10, 10}});
  fields.add(joint.axis, {.key = "axis",
                          .help = "The world direction that it turns about or slides along. It is "
                                  "the X of the joint's frame.",
                          .slider = {-1, 1}});
  fields.add(joint.up, {.key = "up",
                        .help = "The world direction of the Y of a `six_dof`'s frame. By default, "
                                "where the shortest turn from X to `axis` takes Y.",
                        .slider = {-1, 1},
                        .used = six_dof});
  fields.add(joint.limits, {.key = "limits",
                            .unit = slides ? "m" : "°",
                            .help = "[low, high] from the starting pose, in metres for a slider; "
                                    "for a cone-twist, [swing, twist]. By default there are none.",
                            .range = {-1e6, 1e6},
                            .slider = slides ? Range{-3, 3} : Range{-180, 180},
                            .used = has_limits(joint.type)});
  fields.add(joint.linear_low,
             {.key = "linear_low",
              .unit = "m",
              .help = "With `linear_high`, the travel of a `six_dof` along its frame's axes. Equal "
                      "values lock an axis, and low above high frees it.",
              .range = {-1e6, 1e6},
              .slider = {-3, 3},
              .used = six_dof});
  fields.add(joint.linear_high, {.key = "linear_high",
                                 .unit = "m",
                                 .help = "The upper end of that travel.",
                                 .range = {-1e6, 1e6},
                                 .slider = {-3, 3},
                                 .used = six_dof});
  fields.add(joint.angular_low, {.key = "angular_low",
                                 .unit = "°",
                                 .help = "Likewise for turning. Keep the frame's Y within ±90°.",
                                 .range = {-180, 180},
                                 .used = six_dof});
  fields.add(joint.angular_high, {.key = "angular_high",
                                  .unit = "°",
                                  .help = "The upper end of that turning.",
                                  .range = {-180, 180},
                                  .used = six_dof});
  fields.add(joint.break_force, {.key = "break_force",
                                 .unit = "N",
                                 .help = "Without `force_breaking` it becomes the impulse of one "
                                         "60 Hz step. By default it never breaks.",
                                 .range = {0, 1e12},
                                 .slider = {1, 1e5},
                                 .logarithmic = true,
                                 .live = true,
                                 .fallback = 1000,
                                 .unset = "no limit"});
  fields.add(joint.break_torque,
             {.key = "break_torque",
              .unit = "N m",
              .help = "Likewise; Bullet has one threshold for both, so it gets the smaller.",
              .range = {0, 1e12},
              .slider = {0.1, 1e4},
              .logarithmic = true,
              .live = true,
              .fallback = 100,
              .unset = "no limit"});
  fields.table(joint.motor, "motor", "Drives a hinge, a slider, or a `six_dof` about its axis.")
      .used = has_motor(joint.type);
  fields.table(joint.spring, "spring", "Pulls a `six_dof` back to its starting pose.").used =
      six_dof;
}

std::optional<Problem> find_problem(const Joint& joint) {
  if (joint.a.empty()) return Problem{"", "it needs a body `a`"};
  if (joint.a == joint.b) return Problem{"b", "a body cannot be joined to itself"};
  if (glm::length(joint.axis) < 1e-9) return Problem{"axis", "a direction cannot be zero"};
  if (joint.up && glm::length(glm::cross(glm::normalize(joint.axis), *joint.up)) < 1e-6) {
    return Problem{"up", "it must point across `axis`"};
  }
  if (joint.motor && !has_motor(joint.type))
    return Problem{"motor", "only a hinge, a slider or a six_dof has a motor"};
  if (joint.spring && joint.type != JointType::six_dof)
    return Problem{"spring", "only a six_dof has springs"};
  if (!joint.limits) return std::nullopt;
  if (!has_limits(joint.type)) {
    return Problem{"limits",
                   "they are for a hinge, a slider or a cone_twist; a six_dof has linear_low, "
                   "angular_low and their like"};
  }
  const glm::dvec2& limits = *joint.limits;
  if (joint.type == JointType::cone_twist) {
    if (std::min(limits.x, limits.y) >= 0 && std::max(limits.x, limits.y) <= 180)
      return std::nullopt;
    return Problem{"limits", "the swing and the twist must each be from 0 to 180 degrees"};
  }
  if (limits.x > limits.y) return Problem{"limits", "the lower limit comes first"};
  return std::nullopt;
}

}  // namespace impactlab::scene
