#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

#include <optional>

#include "impactlab/scene/body.hpp"

namespace impactlab::sim {

/// Where a kinematic body ought to be: its steady motion and its keyframes, or the user's hand.
class Drive {
 public:
  struct Pose {
    glm::dvec3 position;
    glm::dquat orientation;
  };

  Drive(const scene::Body& source, const Pose& start);

  Pose pose() const { return pose_at(playhead_); }

  void advance(double length);
  /// Ends any glide towards the hand or the `manual` value.
  void arrive() { approach(1); }

  /// `grip` is in the shape's frame.
  void grab(const glm::dvec3& grip);
  void drag(const glm::dvec3& target);
  void release() { grip_.reset(); }

 private:
  bool has_path() const { return source_->motion && source_->motion->length() > 0; }
  Pose pose_at(double playhead) const;
  double playhead_nearest(const glm::dvec3& target) const;
  /// Goes `share` of the way to where the hand or the slider wants it.
  void approach(double share);

  const scene::Body* source_;
  Pose start_;
  glm::dvec3 pivot_;
  glm::dvec3 travel_{0};  ///< The steady motion so far.
  glm::dquat turn_{1, 0, 0, 0};
  double elapsed_ = 0;
  double playhead_ = 0;
  std::optional<glm::dvec3> grip_;
  glm::dvec3 target_{0};
  std::optional<double> wanted_playhead_;
};

}  // namespace impactlab::sim
