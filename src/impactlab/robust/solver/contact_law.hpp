#pragma once

#include "impactlab/robust/core/body.hpp"
#include "impactlab/robust/core/pair.hpp"
#include "impactlab/robust/kernels/contact_batch.hpp"

// The contact law, which batches follow eight at a time and `ContactRows` one by one.
//
// Each point of a manifold has a separation s along the normal n, which points from A to B. With r
// the arm from a body's centre to the point,
//
//     ds/dt = n · (v_b + ω_b × r_b - v_a - ω_a × r_a),    so    J = (-n, -r_a × n, n, r_b × n).
//
// The impulse only pushes, and lets the surfaces close their gap within the substep h:
//
//     λ ≥ 0,    ds/dt ≥ -max(s, 0) / h.
//
// Friction acts once for the manifold, at the centre of its load N = Σ λ. It opposes sliding with
// at most μ N, twisting with at most (μ spread + spinning friction) N, and rolling with at most
// (rolling friction) N. As B moves over A, the point on A follows it; without that, a turntable
// would push along a tangent for a whole step, and its load would spiral out.
//
// A `Surface` adds its velocity to the slip, and with a grain bounds friction along and across that
// apart. With a stiffness k and a damping d, a point that has sunk in is a spring, taken
// implicitly over a kick of length t: λ = -t (k (s + h ds/dt) + d ds/dt), so
//
//     ds/dt + λ / (t (h k + d)) = -s k / (h k + d).
//
// A slice's last kick leaves out the manifolds that bear no load. They were found for movement
// within the slice, and would stop bodies that are only going to pass each other after it.
//
// An overlap is never turned into speed. It is removed afterwards, by moving the bodies.

namespace impactlab::robust::detail {

/// B's velocity, seen from A's centre, as far as it is that of riding on A as A turns. Only that
/// much will last through the contact's own impulses.
inline Vec3 carried_velocity(const BodyState& a, const BodyState& b) {
  const Vec3 riding = cross(a.velocity.angular, b.pose.origin - a.pose.origin);
  const double along = dot(b.velocity.linear - a.velocity.linear, riding);
  return along > 0 ? riding * std::min(1.0, along / square(riding)) : Vec3(0);
}

/// The two fractions of a spring's law. Both are zero for a rigid contact.
struct SoftContact {
  double rate = 0;        ///< k / (h k + d)
  double compliance = 0;  ///< 1 / (h k + d)

  static SoftContact of(const Surface& surface, double substep) {
    if (surface.stiffness <= 0) return {};
    const double compliance = 1 / (substep * surface.stiffness + surface.damping);
    return {surface.stiffness * compliance, compliance};
  }
};

/// Where a manifold's friction acts, from B's origin, and the mean distance of the load from there.
struct FrictionCenter {
  Vec3 arm{0};
  double spread = 0;
  float gap = 0;  ///< Between the surfaces at their nearest, or zero.

  /// `arms` are those of the manifold's points.
  static FrictionCenter of(const Manifold& manifold, const std::array<Vec3, 4>& arms, double slop) {
    double total = 0;
    float nearest = std::numeric_limits<float>::max();
    for (const ContactPoint& point : manifold.points()) {
      total += point.force;
      if (!point.deferred) nearest = std::min(nearest, point.separation);
    }
    // A new contact has no loads to go by, so its nearest points count most.
    std::array<double, 4> weights{};
    double sum = 0;
    FrictionCenter center{.gap = std::max(nearest, 0.0F)};
    for (int i = 0; i < manifold.count; ++i) {
      const ContactPoint& point = manifold.storage[i];
      if (point.deferred) continue;
      weights[i] = total > 0 ? point.force : 1 / square(2 * slop + (point.separation - nearest));
      center.arm += arms[i] * weights[i];
      sum += weights[i];
    }
    center.arm *= 1 / sum;
    for (int i = 0; i < manifold.count && manifold.count > 1; ++i) {
      if (weights[i] > 0) center.spread += distance(arms[i], center.arm) * weights[i];
    }
    center.spread /= sum;
    return center;
  }

  double twist_friction(const Material& material, const Surface& surface) const {
    return material.friction * spread * ((surface.along + surface.across) / 2) +
           material.spinning_friction;
  }
};

}  // namespace impactlab::robust::detail
