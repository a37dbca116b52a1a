#include "demos/fracture.hpp"

#include <btBulletDynamicsCommon.h>

#include "impactlab/robust/world.hpp"

namespace impactlab::demos {
namespace {

/// The example's class, which reads the real world's contacts and passes its changes on to it.
class Breaker : public btFractureDynamicsWorld {
 public:
  Breaker(btDiscreteDynamicsWorld& real, btFractureDynamicsWorld& original)
      : btFractureDynamicsWorld(real.getDispatcher(), original.getBroadphase(),
                                original.getConstraintSolver(), nullptr),
        real_(real) {
    btFractureDynamicsWorld::setGravity(original.getGravity());
  }

  using btDiscreteDynamicsWorld::addRigidBody;
  void addRigidBody(btRigidBody* body) override {
    btFractureDynamicsWorld::addRigidBody(body);
    btDiscreteDynamicsWorld::removeRigidBody(body);  // NOLINT(bugprone-parent-virtual-call)
    real_.addRigidBody(body);
  }

  void removeRigidBody(btRigidBody* body) override {
    real_.removeRigidBody(body);
    btDiscreteDynamicsWorld::addRigidBody(body);  // NOLINT(bugprone-parent-virtual-call)
    btFractureDynamicsWorld::removeRigidBody(body);
  }

 private:
  btDiscreteDynamicsWorld& real_;
};

template <class World>
class Breaking : public World {
 public:
  using World::World;

  void solveConstraints(btContactSolverInfo& info) override {
    World::solveConstraints(info);
    breaker->fractureCallback();
  }

  Breaker* breaker = nullptr;
};

template <class World>
Running move_into(Breaking<World>& world, btFractureDynamicsWorld& original) {
  world.setGravity(original.getGravity());
  world.getSolverInfo() = original.getSolverInfo();
  world.breaker = new Breaker(world, original);
  const btCollisionObjectArray objects = original.getCollisionObjectArray();
  for (int i = 0; i < objects.size(); ++i)
    original.removeRigidBody(btRigidBody::upcast(objects[i]));
  for (int i = 0; i < objects.size(); ++i) {
    world.breaker->addRigidBody(btRigidBody::upcast(objects[i]));
  }
  return {world, [&world](float time) { world.stepSimulation(time, 1); }, [] {}};
}

}  // namespace

// All that is made here lasts until the process ends.
Running move_fracture_example(btFractureDynamicsWorld& original, Profile profile, int threads) {
  if (profile == Profile::robust) {
    return move_into(*new Breaking<robust::World>({}, threads), original);
  }
  auto* configuration = new btDefaultCollisionConfiguration;
  return move_into(*new Breaking<btDiscreteDynamicsWorld>(
                       new btCollisionDispatcher(configuration), new btDbvtBroadphase,
                       new btSequentialImpulseConstraintSolver, configuration),
                   original);
}

}  // namespace impactlab::demos
