#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>

#include "robust/drop_in/game.hpp"

namespace impactlab::test {
namespace {

TEST_P(DropIn, AKinematicBodyThatClaimsAVelocityIsAConveyor) {
  btRigidBody& belt = add_kinematic(box(40, 1, 4), {0, -0.5F, 0});
  btRigidBody& crate = add(box(1, 0.4F, 1), 5, {0, 0.2F, 0});
  btScalar speed = 1.5F;
  before_each_step([&] { belt.setLinearVelocity({speed, 0, 0}); });
  run(4);
  EXPECT_LT(crate.getLinearVelocity().distance({1.5F, 0, 0}), 0.03);
  speed = 0;
  run(1);
  EXPECT_LT(crate.getLinearVelocity().length(), 0.02);
  EXPECT_EQ(place_of(belt).x(), 0);
}

TEST_P(DropIn, ATeleportedKinematicBodyLeavesWhatLiesBetweenAlone) {
  add_ground();
  btRigidBody& wall = add_kinematic(box(1, 2, 4), {-20, 1, 0});
  const btRigidBody& crate = add(box(1, 1, 1), 5, {0, 0.5F, 0});
  run(0.2);
  wall.getMotionState()->setWorldTransform(at({20, 1, 0}));
  run(0.5);
  EXPECT_LT(place_of(crate).distance({0, 0.5F, 0}), 0.01);
  EXPECT_EQ(place_of(wall).x(), 20);
}

TEST_P(DropIn, GravityIsAForceThatAPreTickCallbackMayClearAndApplyAgain) {
  btRigidBody& again = add(sphere(0.2F), 3, {0, 0, 0});
  btRigidBody& without = add(sphere(0.2F), 3, {2, 0, 0});
  before_each_step([&] {
    again.clearForces();
    again.applyGravity();
    again.applyCentralForce({6, 0, 0});
    without.clearForces();
  });
  for (int frame = 0; frame < 16; ++frame) world->stepSimulation(1.0F / 16, 4, 1.0F / 64);
  EXPECT_LT(again.getLinearVelocity().distance({2, -10, 0}), 1e-3);
  EXPECT_EQ(without.getLinearVelocity().length(), 0);
}

TEST_P(DropIn, TheAngularFactorCountsOnce) {
  world->setGravity({0, 0, 0});
  btRigidBody& pushed = add(sphere(1), 2.5F, {0, 0, 0});
  btRigidBody& held = add(sphere(1), 2.5F, {5, 0, 0});
  for (btRigidBody* body : {&pushed, &held}) body->setAngularFactor(0.5F);
  // Its moment of inertia is 1, which the factor makes 2.
  auto& motor = join<btHingeConstraint>(held, btVector3(0, 0, 0), btVector3(0, 1, 0));
  motor.enableAngularMotor(true, 100, 4 * step_length);
  before_each_step([&] { pushed.applyTorque({0, 4, 0}); });
  run(1);
  EXPECT_NEAR(pushed.getAngularVelocity().y(), 2, 1e-3);
  // Bullet's solver applies it once with SSE, and twice without.
  if (is_robust()) {
    EXPECT_NEAR(std::abs(held.getAngularVelocity().y()), 2, 0.02);
  }
}

TEST_P(DropIn, ABodyHeldUpByAnImpulseInEachStepStaysThere) {
  btRigidBody& drone = add(sphere(0.2F), 2, {0, 5, 0});
  before_each_step([&] {
    drone.activate();
    drone.applyCentralImpulse({0, 2 * 10 * step_length, 0});
  });
  run(10);
  EXPECT_NEAR(place_of(drone).y(), 5, 0.005);
}

TEST_P(DropIn, AForceCountsForItsFrameAtAHighFrameRate) {
  world->setGravity({0, 0, 0});
  btRigidBody& steady = add(sphere(0.2F), 1, {0, 0, 0});
  btRigidBody& kicked = add(sphere(0.2F), 1, {0, 2, 0});
  steady.setActivationState(DISABLE_DEACTIVATION);
  for (int frame = 0; frame < 145; ++frame) {
    steady.applyCentralForce({3, 0, 0});
    if (frame == 0) kicked.applyCentralForce({144, 0, 0});
    world->stepSimulation(1.0F / 144, 1);
  }
  EXPECT_NEAR(steady.getLinearVelocity().x(), 3, 1e-3);
  // Stock loses it. The first step stands for three frames, not 2.4.
  EXPECT_NEAR(kicked.getLinearVelocity().x(), is_robust() ? 1 : 0, 0.21);
}

TEST_P(DropIn, AnisotropicFrictionLetsASkateGlideOnlyLengthways) {
  add_ground();
  std::vector<btRigidBody*> skates;
  for (const btVector3& velocity : {btVector3(3, 0, 0), btVector3(0, 0, 3)}) {
    skates.push_back(&add(box(1, 0.2F, 1), 5, velocity * 3 + btVector3(0, 0.1F, 0)));
    skates.back()->setAnisotropicFriction({0.1F, 1, 1});
    skates.back()->setLinearVelocity(velocity);
  }
  run(1);
  EXPECT_NEAR(skates[0]->getLinearVelocity().x(), 3 - 0.1 * 0.5 * 10, 0.05);
  EXPECT_NEAR(skates[1]->getLinearVelocity().z(), 0, 0.05);
}

TEST_P(DropIn, ASoftContactSinksByTheWeightOverItsStiffness) {
  add_ground().setContactStiffnessAndDamping(2500, 200);
  btRigidBody& ball = add(sphere(0.5F), 5, {0, 0.5F, 0});
  run(2);
  EXPECT_NEAR(place_of(ball).y(), 0.5 - 5 * 10 / 2500.0, 1e-3);
}

TEST_P(DropIn, AdditionalDampingStopsASlowDrift) {
  world->setGravity({0, 0, 0});
  btRigidBody::btRigidBodyConstructionInfo info(1, nullptr, &sphere(0.2F), {1, 1, 1});
  info.m_additionalDamping = true;
  auto& body = make<btRigidBody>(info);
  body.setLinearVelocity({0.09F, 0, 0});
  world->addRigidBody(&body);
  run(0.2);
  EXPECT_LT(body.getLinearVelocity().x(), 1e-9);
}

TEST_P(DropIn, AMotionStateNeverShowsABouncingBallDeepInTheFloor) {
  add_ground();
  btRigidBody& ball = add(sphere(0.3F), 1, {0, 12, 0});
  ball.setRestitution(0.9F);
  btScalar lowest = 1;
  for (int frame = 0; frame < 1440; ++frame) {
    world->stepSimulation(1.0F / 144, 1);
    btTransform drawn;
    ball.getMotionState()->getWorldTransform(drawn);
    lowest = std::min(lowest, drawn.getOrigin().y() - 0.3F);
  }
  // Stock finds the floor only once the ball is in it.
  EXPECT_GT(lowest, is_robust() ? -1e-3 : -0.3);
  EXPECT_LT(lowest, 0.1);
}

TEST_P(DropIn, ACrateThatLandsFlatStaysWhereItLands) {
  auto& heights = make<std::vector<btScalar>>(81);
  add(make<btHeightfieldTerrainShape>(9, 9, heights.data(), btScalar{1}, btScalar{-1}, btScalar{1},
                                      1, PHY_FLOAT, false),
      0, {0, 0, 200});
  add_ground();
  for (const btScalar z : {0.2F, 200.2F}) {
    for (const btScalar height : {1.0F, 2.3F, 4.0F, 7.0F}) {
      btRigidBody& crate = add(box(1, 1, 1), 1, {0.3F, height, z});
      run(2);
      EXPECT_LT(place_of(crate).distance({0.3F, 0.5F, z}), is_robust() ? 2e-3 : 0.3) << height;
      world->removeRigidBody(&crate);
    }
  }
}

TEST_P(DropIn, AChangedFilterCounts) {
  add_ground();
  btRigidBody& ball = add(sphere(0.2F), 1, {0, 2, 0});
  btRigidBody& other = add(sphere(0.2F), 1, {3, 0.2F, 0});
  run(0.1);
  for (btRigidBody* body : {&ball, &other}) body->getBroadphaseHandle()->m_collisionFilterMask = 0;
  world->refreshBroadphaseProxy(&other);
  run(1);
  EXPECT_LT(place_of(ball).y(), -2);
  EXPECT_LT(place_of(other).y(), -2);
}

btRaycastVehicle& add_car(DropIn& game, const btTransform& pose) {
  btRigidBody& chassis = game.add(game.box(2, 0.5F, 4), 800, {0, 0, 0});
  chassis.setWorldTransform(pose);
  btRaycastVehicle::btVehicleTuning tuning;
  tuning.m_suspensionStiffness = 20;
  tuning.m_suspensionCompression = tuning.m_suspensionDamping = 3;
  auto& car = game.make<btRaycastVehicle>(tuning, &chassis,
                                          &game.make<btDefaultVehicleRaycaster>(game.world.get()));
  car.setCoordinateSystem(0, 1, 2);
  for (const btScalar x : {1.0F, -1.0F}) {
    for (const btScalar z : {1.5F, -1.5F})
      car.addWheel({x, 0, z}, {0, -1, 0}, {-1, 0, 0}, 0.5F, 0.4F, tuning, false);
  }
  game.world->addAction(&car);
  return car;
}

TEST_P(DropIn, ARaycastVehicleSagsByItsWeightAndAcceleratesByItsEngineForce) {
  add_ground();
  btRaycastVehicle& car = add_car(*this, at({0, 0.8F, 0}));
  car.getRigidBody()->setActivationState(DISABLE_DEACTIVATION);
  run(3);
  EXPECT_NEAR(place_of(*car.getRigidBody()).y(), 0.9 - 10.0 / (4 * 20), 0.03);
  for (int wheel = 0; wheel < 4; ++wheel) car.applyEngineForce(400, wheel);
  run(2);
  EXPECT_NEAR(std::abs(car.getRigidBody()->getLinearVelocity().z()), 4 * 400 / 800.0 * 2, 0.2);
}

TEST_P(DropIn, ABrakedVehicleSleepsOnASlopeAndDrivesOffWhenWoken) {
  const btQuaternion slope({1, 0, 0}, btRadians(5));
  add_ground().setWorldTransform(at({0, -0.5F, 0}, slope));
  btRaycastVehicle& car = add_car(*this, at({0, 0.8F, 0}, slope));
  btRigidBody& chassis = *car.getRigidBody();
  for (int wheel = 0; wheel < 4; ++wheel) car.setBrake(100, wheel);
  run(5);
  const btVector3 parked = place_of(chassis);
  run(5);
  EXPECT_FALSE(chassis.isActive());
  EXPECT_EQ(place_of(chassis).distance(parked), 0);
  EXPECT_EQ(chassis.getLinearVelocity().length(), 0);
  for (int wheel = 0; wheel < 4; ++wheel) car.applyEngineForce(400, wheel);
  chassis.activate();
  run(2);
  EXPECT_GT(place_of(chassis).distance(parked), 2);
}

}  // namespace
}  // namespace impactlab::test
