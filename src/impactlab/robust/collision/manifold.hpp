#pragma once

#include <array>
#include <span>

#include "impactlab/robust/core/math.hpp"

namespace impactlab::robust::detail {

struct ContactPoint {
  Vec3 on_b{0};      ///< On B's core, in B's frame.
  double level = 0;  ///< Where along the normal that point lies when the surfaces touch.
  float radius = 0;  ///< From B's core to its surface.
  float separation = 0;
  float force = 0;         ///< At the end of the last step; the next starts from it.
  float steady_force = 0;  ///< Its slow average, which the contact carries without yielding.
  float impulse = 0;       ///< Of the whole step.
  bool deferred = false;   ///< About to bounce, so left to the continuous stage.
};

/// Up to four points of contact between two bodies, with one normal.
struct Manifold {
  Vec3 normal{0};  ///< From A to B, in A's frame.
  int count = 0;
  glm::vec3 friction_force{0};  ///< On B, in world axes.
  glm::vec3 friction_torque{0};
  std::array<ContactPoint, 4> storage;

  std::span<ContactPoint> points() { return {storage.data(), static_cast<std::size_t>(count)}; }
  std::span<const ContactPoint> points() const {
    return {storage.data(), static_cast<std::size_t>(count)};
  }

  double separation(const ContactPoint& point, const Pose& b_in_a) const {
    return dot(b_in_a(point.on_b), normal) - point.level;
  }

  /// The point on B's surface, from B's origin and in world axes.
  static Vec3 arm(const ContactPoint& point, const Pose& b, const Vec3& world_normal) {
    return b.basis * point.on_b - world_normal * double{point.radius};
  }
};

}  // namespace impactlab::robust::detail
