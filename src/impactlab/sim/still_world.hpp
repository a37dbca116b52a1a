#pragma once

#include "impactlab/sim/behaviour.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {

/// A scene's bodies and joints as a run starts with them, to look at and never to step.
class StillWorld {
 public:
  explicit StillWorld(scene::Scene scene)
      : world(std::move(scene), 1),
        kinematics_(sim::make_kinematics(world)),
        joints_(sim::make_joints(world)) {
    joints_->settle();
  }

  sim::World world;

 private:
  std::unique_ptr<sim::Behaviour> kinematics_;
  std::unique_ptr<sim::Behaviour> joints_;
};

}  // namespace impactlab::sim
