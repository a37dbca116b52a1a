#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <string>
#include <variant>

#include "impactlab/frame/body.hpp"

namespace impactlab::sim {

// Commands name bodies rather than number them, so that one command can go to several variants of
// a scene. A command for a body that does not exist, or cannot do it, does nothing but leave a
// warning.

/// Changes a live parameter; `value` is as for `--set`.
struct SetParameter {
  std::string key;
  std::string value;
};

/// Makes the following steps this long; 0 returns to the scene's `step_hz`.
struct SetStepLength {
  double seconds = 0;
};

/// Adds a copy of one of the scene's bodies, with that body's rotation and spin.
struct Throw {
  std::string body;
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
};

/// An impulse in N s at a point of the world.
struct Push {
  std::string body;
  glm::dvec3 point{0};
  glm::dvec3 impulse{0};
};

/// Takes hold of a body at a point in its own frame. A dynamic body is then pulled by a spring; a
/// kinematic one follows along its path.
struct Grab {
  std::string body;
  glm::dvec3 local_point{0};
};

/// Moves the hand that holds the body.
struct Drag {
  glm::dvec3 target{0};
};

struct Release {};

/// Fires one of the scene's projectiles again, as the scene aims it.
struct Fire {
  std::string projectile;
};

/// Fires one of the scene's projectiles from anywhere. Stored replays also hold shots with no name,
/// of a bullet that weighs whatever gives the body that it hits 5 m/s.
struct Shoot {
  std::string projectile;
  glm::dvec3 origin{0};
  glm::dvec3 direction{0, 0, -1};
};

/// Fires a bullet that the scene need not have. It feels no drag, and stops where it hits.
struct ShootBullet {
  glm::dvec3 origin{0};
  glm::dvec3 velocity{0};
  double mass = 0;  ///< kg.
};

/// Sets off a charge that the scene need not have.
struct Explode {
  glm::dvec3 position{0};
  double charge = 0;  ///< kg of TNT.
};

/// A blow on a body at a point of the world, from a steel head that does not bounce.
struct Hammer {
  std::string body;
  glm::dvec3 point{0};
  glm::dvec3 velocity{0};
  double mass = 0;  ///< kg.
};

struct Detonate {
  std::string body;
};

struct Shatter {
  std::string body;
};

struct Remove {
  std::string body;
};

/// Puts kinematic bodies where the hand or their `manual` value wants them, without a step. For a
/// paused run; in a running one they glide there.
struct MoveNow {};

/// The only way to change a running simulation.
using Command =
    std::variant<SetParameter, SetStepLength, Throw, Push, Grab, Drag, Release, Fire, Shoot,
                 Detonate, Shatter, Remove, MoveNow, ShootBullet, Explode, Hammer>;

struct TimedCommand {
  std::int64_t step = 0;  ///< It applies once this many steps are done.
  double time = 0;        ///< The simulated time then, for a run with another step rate.
  Command command;
};

}  // namespace impactlab::sim
