#include "robust/drop_in/game.hpp"

namespace impactlab::test {
namespace {

template <class World>
struct AsItIs : World {
  using World::World;
};

}  // namespace

INSTANTIATE_TEST_SUITE_P(Worlds, DropIn, testing::Values(Engine::stock, Engine::robust),
                         [](const auto& test) {
                           return test.param == Engine::stock ? "stock" : "robust";
                         });

void DropIn::SetUp() {
  derive_world<AsItIs>();
}

void DropIn::TearDown() {
  gContactAddedCallback = nullptr;
  gContactProcessedCallback = nullptr;
  gContactDestroyedCallback = nullptr;
  gContactStartedCallback = gContactEndedCallback = nullptr;
  gCalculateCombinedFrictionCallback = btManifoldResult::calculateCombinedFriction;
  while (world->getNumConstraints() > 0) world->removeConstraint(world->getConstraint(0));
  world.reset();
  while (!owned_.empty()) owned_.pop_back();
}

btTriangleMesh& DropIn::strip(int squares) {
  auto& mesh = make<btTriangleMesh>();
  for (int i = 0; i < squares; ++i) {
    const auto x = static_cast<btScalar>(2 * i);
    mesh.addTriangle({x, 0, -1}, {x, 0, 1}, {x + 2, 0, 1});
    mesh.addTriangle({x, 0, -1}, {x + 2, 0, 1}, {x + 2, 0, -1});
  }
  return mesh;
}

btRigidBody& DropIn::add(btCollisionShape& shape, btScalar mass, const btVector3& place) {
  btVector3 inertia(0, 0, 0);
  if (mass > 0) shape.calculateLocalInertia(mass, inertia);
  auto& body = make<btRigidBody>(mass, &make<btDefaultMotionState>(at(place)), &shape, inertia);
  world->addRigidBody(&body);
  return body;
}

btRigidBody& DropIn::add_kinematic(btCollisionShape& shape, const btVector3& place) {
  auto& body = make<btRigidBody>(btScalar{0}, &make<btDefaultMotionState>(at(place)), &shape);
  body.setCollisionFlags(body.getCollisionFlags() | btCollisionObject::CF_KINEMATIC_OBJECT);
  body.setActivationState(DISABLE_DEACTIVATION);
  body.setFriction(1);
  world->addRigidBody(&body);
  return body;
}

btRigidBody& DropIn::add_ground() {
  btRigidBody& ground = add(box(200, 1, 200), 0, {0, -0.5F, 0});
  ground.setFriction(1);
  ground.setRestitution(1);
  return ground;
}

btPairCachingGhostObject& DropIn::add_ghost(btCollisionShape& shape, const btVector3& place,
                                            int flags, int group) {
  world->getPairCache()->setInternalGhostPairCallback(&make<btGhostPairCallback>());
  auto& ghost = make<btPairCachingGhostObject>();
  ghost.setCollisionShape(&shape);
  ghost.setWorldTransform(at(place));
  ghost.setCollisionFlags(flags);
  world->addCollisionObject(&ghost, group, btBroadphaseProxy::AllFilter);
  return ghost;
}

void DropIn::run(double seconds, const std::function<void()>& after_each_step) {
  for (auto steps = std::lround(seconds / step_length); steps > 0; --steps) {
    world->stepSimulation(step_length, 0);
    if (after_each_step) after_each_step();
  }
}

void DropIn::before_each_step(std::function<void()> work) {
  before_step_ = std::move(work);
  const auto call = [](btDynamicsWorld* stepped, btScalar /*step*/) {
    static_cast<DropIn*>(stepped->getWorldUserInfo())->before_step_();
  };
  world->setInternalTickCallback(call, this, true);
}

std::vector<btManifoldPoint> DropIn::points_of(const btCollisionObject& object) const {
  std::vector<btManifoldPoint> points;
  btDispatcher& dispatcher = *world->getDispatcher();
  for (int i = 0; i < dispatcher.getNumManifolds(); ++i) {
    const btPersistentManifold& manifold = *dispatcher.getManifoldByIndexInternal(i);
    if (manifold.getBody0() != &object && manifold.getBody1() != &object) continue;
    for (int j = 0; j < manifold.getNumContacts(); ++j)
      points.push_back(manifold.getContactPoint(j));
  }
  return points;
}

}  // namespace impactlab::test
