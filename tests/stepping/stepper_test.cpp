#include "impactlab/stepping/stepper.hpp"

#include <BulletCollision/BroadphaseCollision/btDbvtBroadphase.h>
#include <BulletCollision/CollisionDispatch/btDefaultCollisionConfiguration.h>
#include <BulletDynamics/Dynamics/btDiscreteDynamicsWorld.h>
#include <gtest/gtest.h>

#include <cmath>

#include "impactlab/stepping/frame_pacer.hpp"

namespace impactlab::stepping {
namespace {

Stepper stepper_with(const Settings& settings) {
  Stepper stepper;
  stepper.settings = settings;
  return stepper;
}

double simulated_in_ten_seconds(Stepper& stepper, int frame_rate) {
  double simulated = 0;
  for (int frame = 0; frame < 10 * frame_rate; ++frame) {
    const Plan plan = stepper.advance(1.0 / frame_rate);
    simulated += plan.steps * plan.step_length;
  }
  return simulated;
}

TEST(Stepper, TheAccumulatorKeepsTimeAtEveryRate) {
  for (const double step_hz : {30, 60, 1000, 5000}) {
    for (const int frame_rate : {15, 30, 59, 60, 144}) {
      Stepper stepper = stepper_with({.step_hz = step_hz});
      EXPECT_NEAR(simulated_in_ten_seconds(stepper, frame_rate), 10, 1e-9)
          << step_hz << " " << frame_rate;
      EXPECT_EQ(stepper.dropped_time(), 0);
    }
  }
}

TEST(Stepper, TheBlendPlacesThePictureOneStepBehindTheWallClock) {
  Stepper stepper;
  FramePacer pacer(7);
  int steps = 0;
  for (int frame = 0; frame < 1000; ++frame) {
    const Plan plan = stepper.advance(pacer.next(75, 0.8));
    steps += plan.steps;
    ASSERT_NEAR((steps + plan.blend) / 60, stepper.wall_time(), 1e-9);
    ASSERT_LT(plan.blend, 1);
  }
}

TEST(Stepper, SpeedChangesHowManyStepsAreTakenAndNotTheirLength) {
  for (const double speed : {0.01, 0.5, 4.0}) {
    Stepper stepper = stepper_with({.speed = speed});
    EXPECT_NEAR(simulated_in_ten_seconds(stepper, 50), 10 * speed, 1e-9);
    EXPECT_EQ(stepper.advance(0.02).step_length, 1.0 / 60);
  }
}

TEST(Stepper, ALongFrameIsCappedAndTheRestCounted) {
  Stepper stepper;
  EXPECT_EQ(stepper.advance(2).steps, 6);
  EXPECT_DOUBLE_EQ(stepper.dropped_time(), 1.9);
  stepper.skip(3);
  EXPECT_DOUBLE_EQ(stepper.dropped_time(), 1.95);
}

TEST(Stepper, AClockThatMisbehavesGivesNoSteps) {
  Stepper stepper;
  for (const double frame_time : {-1.0, 0.0, std::nan("")})
    EXPECT_EQ(stepper.advance(frame_time).steps, 0);
  EXPECT_EQ(stepper.advance(1.0 / 60).steps, 1);
}

TEST(Stepper, RoundingUpRunsFast) {
  Stepper stepper = stepper_with({.policy = Policy::round_up});
  EXPECT_NEAR(simulated_in_ten_seconds(stepper, 144), 10 * 144.0 / 60, 1e-9);
  EXPECT_NEAR(simulated_in_ten_seconds(stepper, 40), 10 * 2 * 40.0 / 60, 1e-9);
}

TEST(Stepper, TheFrameTimeAsTheStepKeepsTime) {
  Stepper stepper = stepper_with({.policy = Policy::frame_time});
  EXPECT_NEAR(simulated_in_ten_seconds(stepper, 37), 10, 1e-9);
  EXPECT_EQ(stepper.advance(0.0123).step_length, 0.0123);
}

TEST(Stepper, BulletsDefaultsRunAsSlowAsBulletDoes) {
  for (const auto& [frame_rate, expected] : {std::pair{15, 2.5}, {30, 5.0}, {144, 10.0}}) {
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broadphase;
    btDiscreteDynamicsWorld world(&dispatcher, &broadphase, nullptr, &configuration);
    double in_bullet = 0;
    world.setInternalTickCallback(
        [](btDynamicsWorld* ticking, btScalar step) {
          *static_cast<double*>(ticking->getWorldUserInfo()) += step;
        },
        &in_bullet);
    for (int frame = 0; frame < 10 * frame_rate; ++frame)
      world.stepSimulation(1 / static_cast<btScalar>(frame_rate));

    Stepper stepper = stepper_with({.policy = Policy::bullet_default, .step_hz = 240});
    EXPECT_NEAR(simulated_in_ten_seconds(stepper, frame_rate), expected, 1e-9);
    EXPECT_NEAR(in_bullet, expected, 1.01 / 60);
    EXPECT_NEAR(stepper.dropped_time(), 10 - expected, 1e-9);
  }
}

}  // namespace
}  // namespace impactlab::stepping
