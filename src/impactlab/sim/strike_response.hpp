#pragma once

#include <glm/vec3.hpp>

#include "impactlab/scene/projectile.hpp"
#include "impactlab/sim/swept_bodies.hpp"

namespace impactlab::sim {

/// How far from a surface a projectile flies on, so that it does not meet it again at once, m.
inline constexpr double clearance = 5e-5;

/// How a projectile comes out of a hit.
struct Response {
  glm::dvec3 velocity{0};
  glm::dvec3 impulse{0};  ///< On the body, N s.
  glm::dvec3 shift{0};    ///< From the point of the hit to where it stops or flies on.
  bool stops = false;
  /// It follows a body that it has knocked away. That body only starts to move with the next step,
  /// so the projectile must wait for that too, or it would hit it again.
  bool waits = false;
};

/// A hit is a collision of two masses: it conserves momentum and never adds energy.
Response respond(const scene::Projectile& rules, double mass, const glm::dvec3& velocity,
                 const Strike& strike);

/// Gives the body its impulse, wakes it, and asks it to explode or shatter if the hit is hard
/// enough.
void deliver(const scene::Projectile& rules, const Strike& strike, const glm::dvec3& impulse,
             double speed);

}  // namespace impactlab::sim
