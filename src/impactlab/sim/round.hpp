#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "impactlab/ballistics/integrators.hpp"
#include "impactlab/frame/frame.hpp"
#include "impactlab/scene/projectile.hpp"
#include "impactlab/sim/swept_bodies.hpp"

namespace impactlab::sim {

/// One projectile that has been fired.
struct Round {
  ballistics::Flight flight;
  std::shared_ptr<const frame::ProjectileInfo> info;
  /// Set for a copy that flies by another method, for comparison, and leaves the world alone.
  const ballistics::Method* rival = nullptr;
  double expiry = 0;  ///< When it is forgotten.
  double mass = 0;    ///< In place of its kind's, if above 0.
  std::uint32_t id = 0;
  std::uint32_t kind = 0;                  ///< Its table among the scene's projectiles.
  frame::BodyId pierced = frame::no_body;  ///< The mesh that it is passing through.
  frame::ProjectileState state = frame::ProjectileState::flying;
};

/// What the rounds of one kind share during a step.
struct Course {
  const scene::Projectile* rules = nullptr;
  ballistics::Forces forces;
  const ballistics::Method* method = nullptr;
  /// If above 0, a round weighs whatever gives the body that it hits this speed, in m/s.
  double knock = 0;
};

/// Where a round has stopped in a body, as that lies at the end of the step.
struct Stop {
  const Entity* host = nullptr;  ///< Null if it flies on.
  glm::dvec3 point{0};
};

/// Flies a round through the step of `length` seconds that `bodies` describes, with all its hits.
Stop fly(Round& round, const Course& course, const SweptBodies& bodies, double length,
         std::vector<frame::Event>& events);

}  // namespace impactlab::sim
