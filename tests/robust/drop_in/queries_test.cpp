#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <BulletDynamics/Character/btKinematicCharacterController.h>

#include "robust/drop_in/game.hpp"

namespace impactlab::test {
namespace {

bool overlap(const std::vector<btManifoldPoint>& points, btScalar depth) {
  return std::ranges::any_of(points, [&](const btManifoldPoint& point) {
    return std::abs(point.getDistance() + depth) < 2e-3;
  });
}

TEST_P(DropIn, AGhostSeesABodyPassAndFindsItsManifoldsThroughThePairCache) {
  auto& ghost = add_ghost(box(2, 2, 2), {0, 0, 0}, btCollisionObject::CF_NO_CONTACT_RESPONSE,
                          btBroadphaseProxy::SensorTrigger);
  btRigidBody& ball = add(sphere(0.1F), 1, {0, 3, 0});
  std::vector<int> counts{0};
  int steps_inside = 0;
  run(1.5, [&] {
    if (ghost.getNumOverlappingObjects() != counts.back())
      counts.push_back(ghost.getNumOverlappingObjects());
    const btBroadphasePair* pair =
        world->getPairCache()->findPair(ghost.getBroadphaseHandle(), ball.getBroadphaseHandle());
    btManifoldArray manifolds;
    if (pair != nullptr && pair->m_algorithm != nullptr)
      pair->m_algorithm->getAllContactManifolds(manifolds);
    if (manifolds.size() > 0 && manifolds[0]->getNumContacts() > 0) ++steps_inside;
  });
  EXPECT_EQ(counts, (std::vector{0, 1, 0}));
  EXPECT_NEAR(steps_inside, 60 * (std::sqrt(4.1 / 5) - std::sqrt(1.9 / 5)), 2.5);
  EXPECT_NEAR(ball.getLinearVelocity().y(), -15, 1e-3);
}

TEST_P(DropIn, ThePairCacheListsPairsAndSurvivesARefreshedProxy) {
  btRigidBody& ground = add_ground();
  btRigidBody& crate = add(box(1, 1, 1), 1, {0, 0.5F, 0});
  add(box(1, 1, 1), 1, {5, 0.5F, 0});
  run(0.1);
  EXPECT_EQ(world->getPairCache()->getNumOverlappingPairs(), 2);
  world->refreshBroadphaseProxy(&crate);
  run(0.5);
  EXPECT_NE(
      world->getPairCache()->findPair(ground.getBroadphaseHandle(), crate.getBroadphaseHandle()),
      nullptr);
  EXPECT_NEAR(place_of(crate).y(), 0.5, 2e-3);
  world->removeRigidBody(&crate);
  EXPECT_EQ(world->getPairCache()->getNumOverlappingPairs(), 1);
}

TEST_P(DropIn, AKinematicBodyHasManifoldsWithTheLevelIfItsFilterSaysSo) {
  add_ground();
  btRigidBody& probe = add_kinematic(sphere(0.5F), {0, 3, 0});
  world->removeRigidBody(&probe);
  world->addRigidBody(&probe, btBroadphaseProxy::KinematicFilter, btBroadphaseProxy::AllFilter);
  run(0.1);
  EXPECT_TRUE(points_of(probe).empty());
  probe.getMotionState()->setWorldTransform(at({0, 0.4F, 0}));
  run(0.1);
  EXPECT_TRUE(overlap(points_of(probe), 0.1F));
}

TEST_P(DropIn, DetectionAloneFindsPlainObjectsWhereTheyNowAre) {
  std::array<btCollisionObject*, 2> objects{};
  for (btCollisionObject*& object : objects) {
    object = &make<btCollisionObject>();
    object->setCollisionShape(&sphere(0.5F));
    world->addCollisionObject(object, btBroadphaseProxy::DefaultFilter,
                              btBroadphaseProxy::AllFilter);
  }
  for (const btScalar x : {0.8F, 3.0F, -0.7F}) {
    objects[1]->setWorldTransform(at({x, 0, 0}));
    world->performDiscreteCollisionDetection();
    EXPECT_EQ(overlap(points_of(*objects[0]), 1 - std::abs(x)), x < 1) << x;
    EXPECT_EQ(points_of(*objects[0]).empty(), x > 1) << x;
  }
}

TEST_P(DropIn, SweepsRaysAndContactTestsFindBodiesWhereTheyNowAre) {
  add_ground();
  btRigidBody& crate = add(box(1, 1, 1), 1, {5, 4, 0});
  run(2);
  btCollisionWorld::ClosestConvexResultCallback sweep({0, 0.5F, 0}, {10, 0.5F, 0});
  world->convexSweepTest(&sphere(0.25F), at({0, 0.5F, 0}), at({10, 0.5F, 0}), sweep);
  EXPECT_EQ(sweep.m_hitCollisionObject, &crate);
  EXPECT_NEAR(sweep.m_hitPointWorld.x(), 4.5, 0.03);

  struct Count : btCollisionWorld::ContactResultCallback {
    btScalar addSingleResult(btManifoldPoint&, const btCollisionObjectWrapper*, int, int,
                             const btCollisionObjectWrapper*, int, int) override {
      return static_cast<btScalar>(++points);
    }
    int points = 0;
  } count;
  btRigidBody& sunk = add(sphere(1), 1, {-5, 0.5F, 0});
  world->contactTest(&sunk, count);
  EXPECT_GT(count.points, 0);

  crate.setWorldTransform(at({20, 9, 0}));
  world->updateAabbs();
  btCollisionWorld::ClosestRayResultCallback ray({20, 20, 0}, {20, -1, 0});
  world->rayTest(ray.m_rayFromWorld, ray.m_rayToWorld, ray);
  EXPECT_NEAR(ray.m_hitPointWorld.y(), 9.5, 1e-3);
}

TEST_P(DropIn, SlantedRaysMeetASlopingHeightField) {
  auto& heights = make<std::vector<btScalar>>();
  for (int i = 0; i < 65 * 65; ++i) heights.push_back(static_cast<btScalar>(i % 65 - 32) / 8);
  add(make<btHeightfieldTerrainShape>(65, 65, heights.data(), btScalar{1}, btScalar{-4},
                                      btScalar{4}, 1, PHY_FLOAT, false),
      0, {0, 0, 0});
  for (btScalar z = -20; z < 20; z += 1.7F) {
    btCollisionWorld::ClosestRayResultCallback ray({-25, 9, z}, {25, -3, -z / 2});
    world->rayTest(ray.m_rayFromWorld, ray.m_rayToWorld, ray);
    ASSERT_TRUE(ray.hasHit()) << z;
    EXPECT_NEAR(ray.m_hitPointWorld.y(), ray.m_hitPointWorld.x() / 8, 1e-3);
  }
}

TEST_P(DropIn, ACharacterStopsAtAThinWallAtAWalkAndAtARush) {
  add_ground();
  add(box(0.1F, 4, 40), 0, {6.05F, 2, 0});
  for (const btScalar speed : {3.0F, 12.0F, 22.0F}) {
    auto& shape = make<btCapsuleShape>(btScalar{0.3F}, btScalar{1.2F});
    auto& ghost = add_ghost(shape, {0, 0, 0}, btCollisionObject::CF_CHARACTER_OBJECT,
                            btBroadphaseProxy::CharacterFilter);
    btKinematicCharacterController character(&ghost, &shape, 0.3F, {0, 1, 0});
    ghost.setWorldTransform(at({0, 1, speed - 10}));
    world->addAction(&character);
    character.setWalkDirection({speed * step_length, 0, 0});
    run(3);
    EXPECT_LT(place_of(ghost).distance({5.7F, 0.9F, speed - 10}), 0.25) << speed;
    world->removeAction(&character);
    world->removeCollisionObject(&ghost);
  }
}

}  // namespace
}  // namespace impactlab::test
