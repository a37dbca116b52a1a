// What a Bullet game already has must go on working in the robust world.

#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <BulletDynamics/Character/btKinematicCharacterController.h>
#include <gtest/gtest.h>

#include <array>

#include "robust/rig.hpp"

namespace impactlab::test {
namespace {

btTransform placed_at(const btVector3& place) {
  return btTransform(btQuaternion::getIdentity(), place);
}

TEST(DropIn, APlainBodyLandsOnAPlaneAndAHeightFieldAndItsMotionStateFollows) {
  const std::array<float, 25> heights{};
  for (const bool plane : {true, false}) {
    Rig rig;
    btCollisionShape* floor =
        rig.shape<btHeightfieldTerrainShape>(5, 5, heights.data(), -1.0F, 1.0F, 1, false);
    rig.fixed(plane ? rig.shape<btStaticPlaneShape>(btVector3(0, 1, 0), 0.0F) : floor, {0, 0, 0});
    auto* drawn = rig.shape<btDefaultMotionState>(placed_at({0.3F, 30, 0.2F}));
    rig.world->addRigidBody(rig.shape<btRigidBody>(1.0F, drawn, rig.box(0.2F, 0.2F, 0.2F),
                                                   btVector3(0.01F, 0.01F, 0.01F)));
    for (int frame = 0; frame < 60; ++frame) rig.world->stepSimulation(1.0F / 15);
    EXPECT_LT(drawn->m_graphicsWorldTrans.getOrigin().distance({0.3F, 0.1F, 0.2F}), 2e-3) << plane;
  }
}

TEST(DropIn, FiltersAndSensorsLetABodyThroughAndAGhostSeesItPass) {
  btGhostPairCallback ghosts;
  Rig rig;
  rig.world->getPairCache()->setInternalGhostPairCallback(&ghosts);
  auto* trigger = rig.shape<btGhostObject>();
  trigger->setCollisionShape(rig.box(2, 2, 2));
  trigger->setCollisionFlags(btCollisionObject::CF_NO_CONTACT_RESPONSE);
  rig.world->addCollisionObject(trigger, btBroadphaseProxy::SensorTrigger,
                                btBroadphaseProxy::DefaultFilter);
  rig.fixed(rig.box(9, 1, 9), {0, -3, 0}).getBroadphaseHandle()->m_collisionFilterMask = 0;
  const auto& ball = rig.add(rig.sphere(0.1F), {{0, 3, 0}});

  std::vector<int> counts{0};
  rig.run(1.5F, [&] {
    if (trigger->getNumOverlappingObjects() != counts.back())
      counts.push_back(trigger->getNumOverlappingObjects());
  });
  EXPECT_EQ(counts, (std::vector{0, 1, 0}));
  EXPECT_NEAR(position(ball).y(), 3 - gravity * 1.5 * 1.5 / 2, 1e-3);
}

TEST(DropIn, SweepsAndContactTestsFindBodiesWhereTheyNowAre) {
  Rig rig;
  rig.ground();
  auto& crate = rig.add(rig.box(1, 1, 1), {{5, 4, 0}});
  rig.run(2);
  btSphereShape probe(0.25F);
  btCollisionWorld::ClosestConvexResultCallback sweep({0, 0.5F, 0}, {10, 0.5F, 0});
  rig.world->convexSweepTest(&probe, placed_at({0, 0.5F, 0}), placed_at({10, 0.5F, 0}), sweep);
  EXPECT_EQ(sweep.m_hitCollisionObject, &crate);
  EXPECT_NEAR(sweep.m_hitPointWorld.x(), 4.5, 0.01);

  struct Count : btCollisionWorld::ContactResultCallback {
    btScalar addSingleResult(btManifoldPoint&, const btCollisionObjectWrapper*, int, int,
                             const btCollisionObjectWrapper*, int, int) override {
      return static_cast<btScalar>(++points);
    }
    int points = 0;
  } count;
  rig.world->contactTest(&crate, count);
  EXPECT_GT(count.points, 0);
}

TEST(DropIn, ACharacterWalksUpToAWall) {
  btGhostPairCallback ghosts;
  Rig rig;
  rig.world->getPairCache()->setInternalGhostPairCallback(&ghosts);
  rig.ground();
  rig.fixed(rig.box(1, 4, 9), {4.5F, 2, 0});
  auto* shape = rig.shape<btCapsuleShape>(0.3F, 1.2F);
  auto* ghost = rig.shape<btPairCachingGhostObject>();
  ghost->setCollisionShape(shape);
  ghost->setCollisionFlags(btCollisionObject::CF_CHARACTER_OBJECT);
  btKinematicCharacterController character(ghost, shape, 0.3F, {0, 1, 0});
  ghost->setWorldTransform(placed_at({0, 1.2F, 0}));
  rig.world->addCollisionObject(ghost, btBroadphaseProxy::CharacterFilter,
                                btBroadphaseProxy::AllFilter);
  rig.world->addAction(&character);
  character.setWalkDirection({0.05F, 0, 0});
  rig.run(3);
  EXPECT_LT(ghost->getWorldTransform().getOrigin().distance({3.7F, 0.9F, 0}), 0.1);
  rig.world->removeAction(&character);
  rig.world->removeCollisionObject(ghost);
}

TEST(DropIn, ARaycastVehicleAcceleratesByItsEngineForce) {
  Rig rig;
  rig.ground();
  auto& chassis = rig.add(rig.box(2, 0.5F, 4), {{0, 0.8F, 0}, 800});
  chassis.setActivationState(DISABLE_DEACTIVATION);
  btDefaultVehicleRaycaster rays(rig.world.get());
  const btRaycastVehicle::btVehicleTuning tuning;
  btRaycastVehicle car(tuning, &chassis, &rays);
  car.setCoordinateSystem(0, 1, 2);
  for (const btVector3& place : {btVector3(1, 0, 1.5F), btVector3(-1, 0, 1.5F),
                                 btVector3(1, 0, -1.5F), btVector3(-1, 0, -1.5F)}) {
    car.addWheel(place, {0, -1, 0}, {-1, 0, 0}, 0.8F, 0.4F, tuning, false);
  }
  rig.world->addAction(&car);
  rig.run(3);
  for (int wheel = 0; wheel < 4; ++wheel) car.applyEngineForce(400, wheel);
  rig.run(2);
  EXPECT_NEAR(std::abs(chassis.getLinearVelocity().z()), 4 * 400 / 800.0 * 2, 0.2);
  EXPECT_GT(position(chassis).y(), 0.4);
  rig.world->removeAction(&car);
}

}  // namespace
}  // namespace impactlab::test
