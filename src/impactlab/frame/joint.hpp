#pragma once

#include <glm/vec2.hpp>

#include <optional>
#include <string>

#include "impactlab/frame/body.hpp"

namespace impactlab::frame {

enum class JointType : std::uint8_t { fixed, point, hinge, slider, cone_twist, six_dof };

/// A joint of the scene, or a sticky link, which is a fixed joint without a name.
struct Joint {
  std::string name;
  JointType type = JointType::fixed;
  BodyId a = no_body;
  BodyId b = no_body;  ///< `no_body` for the world.
  Pose frame_a;        ///< The joint's frame on each body, in the world, with the axis along X.
  Pose frame_b;
  /// The range of `frame_a` along (m) and about (rad) each axis of `frame_b`. An axis is locked
  /// where low equals high, and free where low is the greater. A cone's are its spans.
  glm::vec3 linear_low{0};
  glm::vec3 linear_high{0};
  glm::vec3 angular_low{0};
  glm::vec3 angular_high{0};
  float coordinate = 0;  ///< A hinge's angle in degrees, or a slider's travel in metres.
  float force = 0;       ///< N.
  float torque = 0;      ///< About the anchor, N m.
  float load = 0;        ///< The share of its stated strength in use; 0 if it cannot break.
  bool broken = false;

  bool is_link() const { return name.empty(); }
};

}  // namespace impactlab::frame
