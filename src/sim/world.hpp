#pragma once

#include <BulletDynamics/Dynamics/btDiscreteDynamicsWorld.h>

#include <functional>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "impactlab/frame/frame.hpp"
#include "impactlab/scene/scene.hpp"
#include "impactlab/sim/clock.hpp"
#include "impactlab/sim/engine.hpp"
#include "impactlab/sim/entity.hpp"

namespace impactlab::sim {

struct Blueprint;

/// The bodies of a running scene, in a Bullet world. Behaviours share it; nothing outside the
/// simulation sees it.
class World {
 public:
  World(scene::Scene initial, int threads);
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  scene::Scene scene;
  Clock clock;
  Engine engine;
  std::vector<frame::Event> events;
  /// Called with an entity just before it is removed.
  std::vector<std::function<void(Entity&)>> on_removal;

  btDiscreteDynamicsWorld& bullet() const { return engine.world(); }
  bool has(scene::Fix fix) const { return scene.world.fixes.has(fix); }

  /// In order of id. Adding and removing entities invalidates iterators, but no other entity.
  const std::vector<std::unique_ptr<Entity>>& entities() const { return entities_; }
  Entity* find(std::string_view name) const;
  Entity* find(frame::BodyId id) const;

  /// The next unused `NAME/N`.
  std::string name_for_copy(const scene::Body& source);
  /// Adds one of the scene's bodies at rest; `pose` is that of the shape's origin.
  Entity& add(const scene::Body& source, std::string name, const btTransform& pose);
  Entity& add(const Blueprint& blueprint, std::string name, const btTransform& pose);
  void remove(Entity& entity);

  /// Wakes a body whose velocity was just set, if the profile does so.
  void wake_after_push(Entity& entity) const;

  /// Applies the scene's present values to the Bullet world, after a change to `key`.
  void apply_change(std::string_view key);

 private:
  const Blueprint& blueprint_of(const scene::Body& source);
  void rebuild(Entity& entity, const Blueprint& blueprint);

  std::vector<std::unique_ptr<Entity>> entities_;
  std::unordered_map<std::string, Entity*> by_name_;
  std::unordered_map<const scene::Body*, std::unique_ptr<Blueprint>> blueprints_;
  std::unordered_map<const scene::Body*, int> copies_;
  frame::BodyId next_id_ = 0;
};

}  // namespace impactlab::sim
