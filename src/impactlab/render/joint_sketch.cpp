#include <glm/gtc/constants.hpp>

#include <cmath>

#include "impactlab/render/annotations.hpp"
#include "impactlab/render/palette.hpp"

namespace impactlab::render {
namespace {

constexpr Pen limit_pen{{1, 0.85F, 0.3F, 0.95F}, 1.6F, true};
constexpr Pen free_pen{{1, 1, 1, 0.55F}, 1.2F, true};
constexpr Pen spoke_pen{{1, 0.85F, 0.3F, 0.35F}, 1, true};

/// The range of turning about one axis: a fan between its limits, or a ring if it has none.
void sketch_turning(const frame::Joint& joint, int axis, float radius, Sketch& sketch) {
  const float low = joint.angular_low[axis];
  const float high = joint.angular_high[axis];
  if (low == high) return;
  const glm::mat3 basis = glm::mat3_cast(joint.frame_b.orientation) * radius;
  const glm::vec3 centre = joint.frame_b.position;
  const glm::vec3 u = basis[(axis + 1) % 3];
  const glm::vec3 v = basis[(axis + 2) % 3];
  if (low > high) {
    sketch.arc(centre, u, v, 0, glm::two_pi<float>(), free_pen);
    return;
  }
  sketch.arc(centre, u, v, low, high, limit_pen);
  constexpr int spokes = 8;
  for (int i = 0; i <= spokes; ++i) {
    const float angle = glm::mix(low, high, static_cast<float>(i) / spokes);
    sketch.line(centre, centre + std::cos(angle) * u + std::sin(angle) * v,
                i % spokes == 0 ? limit_pen : spoke_pen);
  }
}

/// The range of sliding along one axis: a rail with a stop at each limit.
void sketch_sliding(const frame::Joint& joint, int axis, float size, Sketch& sketch) {
  const float low = joint.linear_low[axis];
  const float high = joint.linear_high[axis];
  if (low == high) return;
  const glm::vec3 along = glm::mat3_cast(joint.frame_b.orientation)[axis];
  const glm::vec3 centre = joint.frame_b.position;
  if (low > high) {
    for (const float way : {-2.0F, 2.0F})
      sketch.arrow(centre, centre + way * size * along, free_pen);
    return;
  }
  sketch.line(centre + low * along, centre + high * along, limit_pen);
  for (const float stop : {low, high})
    sketch.circle(centre + stop * along, along, 0.22F * size, limit_pen);
}

/// The cone that the axis may swing within, elliptical if its two spans differ.
void sketch_cone(const frame::Joint& joint, float length, Sketch& sketch) {
  constexpr int sides = 32;
  const auto rim = [&](int i) {
    const float around = glm::two_pi<float>() * static_cast<float>(i) / sides;
    const glm::vec3 swing =
        glm::abs(joint.angular_high) * glm::vec3(0, std::cos(around), std::sin(around));
    const float angle = glm::length(swing);
    const glm::vec3 axis{length, 0, 0};
    return joint.frame_b.to_world(angle > 0 ? glm::angleAxis(angle, swing / angle) * axis : axis);
  };
  for (int i = 0; i < sides; ++i) {
    sketch.line(rim(i), rim(i + 1), limit_pen);
    if (i % 2 == 0) sketch.line(joint.frame_b.position, rim(i), spoke_pen);
  }
}

/// Lines from each anchor to the centre of its body, unless that is static.
void sketch_arms(const frame::Frame& frame, const frame::Joint& joint, const Pen& pen,
                 Sketch& sketch) {
  for (const auto& [id, anchor] :
       {std::pair(joint.a, joint.frame_a), std::pair(joint.b, joint.frame_b)}) {
    const frame::Body* body = frame.find(id);
    if (body != nullptr && body->info->type == frame::BodyType::dynamic) {
      sketch.line(anchor.position, body->center_of_mass(), pen);
    }
  }
}

}  // namespace

void sketch_joint(const frame::Frame& frame, const frame::Joint& joint, float size,
                  Sketch& sketch) {
  sketch_arms(frame, joint, {{0.92F, 0.94F, 1, 0.75F}, 1.6F}, sketch);
  if (joint.type == frame::JointType::cone_twist) {
    sketch_cone(joint, 1.4F * size, sketch);
    sketch_turning(joint, 0, 0.5F * size, sketch);
  } else {
    const float radius = joint.type == frame::JointType::point ? 0.35F * size : size;
    for (int axis = 0; axis < 3; ++axis) {
      sketch_turning(joint, axis, radius, sketch);
      sketch_sliding(joint, axis, size, sketch);
    }
  }
  sketch.axes(joint.frame_b, 0.45F * size, {{1, 1, 1, 0.55F}, 3.5F, true});
  sketch.axes(joint.frame_a, 0.8F * size, {glm::vec4(1), 1.8F, true});
  const glm::vec3 color = joint.load > 0 ? load_color(joint.load) : glm::vec3(1);
  sketch.dot(joint.frame_a.position, {{0, 0, 0, 0.7F}, 9, true});
  sketch.dot(joint.frame_a.position, {{color, 1}, 7, true});
}

void sketch_link(const frame::Frame& frame, const frame::Joint& link, Sketch& sketch) {
  const glm::vec4 color{load_color(link.load), 1};
  sketch_arms(frame, link, {color, 2, true}, sketch);
  sketch.dot(link.frame_a.position, {color, 7, true});
}

}  // namespace impactlab::render
