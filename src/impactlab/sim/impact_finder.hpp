#pragma once

#include <LinearMath/btVector3.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "impactlab/frame/impact.hpp"

class btManifoldPoint;

namespace impactlab::sim {

class World;
struct Entity;

/// Finds the collisions of each step, from the velocities before it and the contacts that pushed in
/// it. It only reads the world, and reads no contacts while nothing moves fast enough to collide.
class ImpactFinder {
 public:
  /// To be called just before Bullet's step, and just after it, once the clock has ticked.
  void before_step(const World& world);
  void after_step(const World& world, double length);

  /// Those that ended in the last step, in order of time.
  const std::vector<frame::Impact>& impacts() const { return impacts_; }

 private:
  /// A body's velocity as a step began.
  struct Motion {
    std::int64_t step = -1;  ///< In any other step it was still.
    btVector3 linear{0, 0, 0};
    btVector3 angular{0, 0, 0};
    bool is_fast = false;
  };

  /// A contact point that pushed. The entities are in its manifold's order.
  struct Push {
    std::uint64_t pair;
    const Entity* first;
    const Entity* second;
    const btManifoldPoint* point;
  };

  /// Two bodies that pushed each other in a step.
  struct Touch {
    std::uint64_t pair = 0;
    float force = 0;
    bool collided = false;
    /// Across a gap, Bullet brakes in one step and bounces in the next.
    std::optional<frame::Impact> unfinished;
  };

  struct Reading;

  const Motion& motion_of(const Entity& entity) const;
  bool note_fast_bodies(const World& world);
  void gather_pushes(const World& world);
  Reading read(const Push& push) const;
  Touch judge(std::span<const Push> pushes, Touch* earlier);

  std::vector<Motion> motions_;  ///< By id.
  std::vector<Push> pushes_;
  std::vector<Touch> touches_;  ///< In order of pair.
  std::vector<frame::Impact> impacts_;
  std::int64_t step_ = 0;
  double start_ = 0;  ///< The time at which the step began.
  float length_ = 0;
};

}  // namespace impactlab::sim
