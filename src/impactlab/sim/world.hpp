#pragma once

#include <BulletDynamics/Dynamics/btDiscreteDynamicsWorld.h>

#include <functional>
#include <memory>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "impactlab/frame/frame.hpp"
#include "impactlab/scene/scene.hpp"
#include "impactlab/sim/activity.hpp"
#include "impactlab/sim/blueprint.hpp"
#include "impactlab/sim/bonded.hpp"
#include "impactlab/sim/clock.hpp"
#include "impactlab/sim/conveyors.hpp"
#include "impactlab/sim/engine.hpp"
#include "impactlab/sim/entity.hpp"
#include "impactlab/sim/model.hpp"
#include "impactlab/sim/obstacles.hpp"

namespace impactlab::sim {

/// One of the scene's joints that still holds. Each frame is in that of its body's shape.
struct HeldJoint {
  const scene::Joint* source;
  frame::BodyId a;
  frame::BodyId b;  ///< `no_body` for the world.
  btTransform frame_a;
  btTransform frame_b;
};

/// The bodies of a running scene, in a Bullet world. Behaviours share it; nothing outside the
/// simulation sees it.
class World {
  // First, because Bullet's world still reads its bodies as it is destroyed.
  std::vector<std::unique_ptr<Entity>> entities_;

 public:
  World(scene::Scene initial, int threads);
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  scene::Scene scene;
  Clock clock;
  Engine engine;
  Activity activity;
  Obstacles obstacles{activity};
  BondedBodies bonded{*this};
  std::vector<frame::Event> events;
  /// What was asked for and could not be done, each cause once.
  std::vector<std::string> warnings;
  /// Called just before an entity's Bullet body is destroyed: when the entity is removed, or when a
  /// change such as a new mass gives it another.
  std::vector<std::function<void(Entity&)>> on_removal;
  /// Set by the behaviour that owns the joints.
  std::function<std::vector<HeldJoint>(frame::BodyId)> joints_of;

  btDiscreteDynamicsWorld& bullet() const { return engine.world(); }
  bool has(scene::Fix fix) const { return scene.world.fixes.has(fix); }

  /// In order of id. Adding and removing entities invalidates iterators, but no other entity.
  const std::vector<std::unique_ptr<Entity>>& entities() const { return entities_; }
  /// Those that can explode or shatter.
  const std::set<frame::BodyId>& destructibles() const { return destructibles_; }
  Entity* find(std::string_view name) const;
  Entity* find(frame::BodyId id) const;
  /// Where the entity of this id is among `entities`, or would be.
  std::size_t index_of(frame::BodyId id) const;

  /// Adds to `warnings`, with the time.
  void warn(const std::string& cause);

  /// The next unused `NAME/N`.
  std::string name_for_copy(const std::string& name);
  /// Adds one of the scene's bodies at rest; `pose` is that of the shape's origin.
  Entity& add(const scene::Body& source, std::string name, const btTransform& pose);
  Entity& add(const Blueprint& blueprint, std::string name, const btTransform& pose);
  /// `embody` gives the new entity its facts, and a Bullet body that is in the world.
  Entity& add(const std::string& name, const std::function<void(Entity&)>& embody);
  void remove(Entity& entity);

  /// Makes the Bullet bodies of one of the scene's bodies anew, keeping their poses and velocities.
  void rebuild(const scene::Body& source);
  /// Applies the scene's present values to a body, short of those that need a rebuild.
  void tune(Entity& entity);
  /// Wakes a body whose velocity was just set, if the profile does so.
  void wake_after_push(Entity& entity) const;

 private:
  const Blueprint& blueprint_of(const scene::Body& source);
  void attach(Entity& entity, std::string name, const Blueprint& blueprint,
              const btTransform& pose);
  void detach(Entity& entity);

  ModelCache models_;
  Conveyors conveyors_{bullet()};
  std::set<frame::BodyId> destructibles_;
  std::unordered_map<std::string, Entity*> by_name_;
  std::unordered_map<const scene::Body*, Blueprint> blueprints_;
  std::unordered_map<std::string, int> copies_;
  frame::BodyId next_id_ = 0;
};

}  // namespace impactlab::sim
