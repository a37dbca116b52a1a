#pragma once

#include <vector>

#include "impactlab/sim/entity.hpp"

class btDynamicsWorld;

namespace impactlab::sim {

/// Runs the bodies with a `surface_velocity` as games do in Bullet: each is a kinematic body that
/// stays where it is, and claims that velocity for the length of a step.
class Conveyors {
 public:
  /// It takes both of the world's tick callbacks while there is a conveyor.
  explicit Conveyors(btDynamicsWorld& world) : world_(world) {}

  /// Starts or stops a body's belt, as the scene now says.
  void update(Entity& entity);
  void remove(const Entity& entity) { std::erase(belts_, &entity); }

 private:
  static void start(btDynamicsWorld* world, btScalar step);
  static void stop(btDynamicsWorld* world, btScalar step);

  btDynamicsWorld& world_;
  std::vector<Entity*> belts_;
};

}  // namespace impactlab::sim
