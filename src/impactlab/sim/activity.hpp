#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "impactlab/sim/entity.hpp"

namespace impactlab::sim {

/// Knows which entities are stirring, so that nothing else in the lab need look at the still ones.
/// An entity stirs while it is awake, kinematic or has a velocity, and for a few steps after that
/// or after being disturbed.
class Activity {
 public:
  void add(Entity& entity);
  void remove(const Entity& entity);

  /// Whatever changes a static or sleeping entity, short of waking it or giving it a velocity, must
  /// call this.
  void disturb(Entity& entity);
  /// Glances at each dynamic body, for those that Bullet or a behaviour has woken.
  void notice_woken();
  /// Sets each entity's `previous`, and lets go of those that have come to rest.
  void begin_step();

  /// In no particular order. `disturb` invalidates it.
  std::span<Entity* const> stirring() const { return stirring_; }
  bool is_stirring(const Entity& entity) const { return entity.disturbed_at >= horizon(); }
  std::span<Entity* const> dynamic() const { return dynamic_; }

  /// The number of steps begun.
  std::int64_t now() const { return now_; }
  /// The stirring entities are those that were disturbed in this step or later.
  std::int64_t horizon() const { return now_ - lingering_steps; }
  std::int64_t removals() const { return removals_; }

 private:
  /// A body's box in Bullet's broadphase trails its last move by up to this many steps.
  static constexpr int lingering_steps = 2;

  std::vector<Entity*> stirring_;
  std::vector<Entity*> dynamic_;
  std::int64_t now_ = 0;
  std::int64_t removals_ = 0;
};

/// Tells the keeper of a snapshot of the still entities which ones are not as it has them.
class Drift {
 public:
  using Entities = std::span<const std::unique_ptr<Entity>>;

  /// Catches up, and says whether to take the snapshot anew: because an entity has been removed, or
  /// because those that have come to rest since have cost as much as that will.
  bool update(const Activity& activity, Entities all);

  /// False while too few entities are still for a snapshot to pay. Then all are loose.
  bool has_snapshot() const { return has_snapshot_; }
  /// Those that have stirred since the snapshot, in order of id.
  std::span<Entity* const> loose() const { return loose_; }
  bool is_loose(const Entity& entity) const;

 private:
  std::vector<Entity*> loose_;
  bool has_snapshot_ = false;
  std::int64_t since_ = 0;
  std::int64_t updated_at_ = 0;
  std::int64_t removals_ = 0;
  std::size_t waste_ = 0;  ///< How often an entity has been loose though still.
};

}  // namespace impactlab::sim
