#pragma once

#include <array>
#include <cstdint>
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
  int index_a = -1;        ///< With `part_a`, the `ShapeFeature` of A.
  short part_a = -1;
  std::uint16_t piece_b = 0;  ///< Like `age`, it stops at its greatest value.
  std::uint16_t age = 0;      ///< For how many steps it has touched, or been about to.
  bool deferred = false;      ///< About to bounce, so left to the continuous stage.
};

/// What only a few contacts have: a conveyor's motion, a skate's grain or a tyre's give.
struct Surface {
  glm::vec3 velocity{0};  ///< Of B's surface over A's while the bodies stay, in world axes.
  glm::vec3 grain{0};     ///< A unit tangent, or zero if friction is `along` in every direction.
  float along = 1;        ///< The share of the pair's friction that acts along the grain.
  float across = 1;
  float stiffness = 0;  ///< Of each point, in N/m. Zero stands for rigid.
  float damping = 0;

  bool operator==(const Surface&) const = default;
};

/// Up to four points of contact between two bodies, with one normal.
struct Manifold {
  Vec3 normal{0};  ///< From A to B, in A's frame.
  int count = 0;
  bool has_surface = false;     ///< Otherwise `surface` is the default, and need not be read.
  glm::vec3 friction_force{0};  ///< On B, in world axes.
  glm::vec3 friction_torque{0};
  std::array<ContactPoint, 4> storage;
  Surface surface;

  void set_surface(const Surface& given) {
    surface = given;
    has_surface = given != Surface{};
  }
  bool is_soft() const { return has_surface && surface.stiffness > 0; }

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
