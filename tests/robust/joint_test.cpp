#include <gtest/gtest.h>

#include <algorithm>

#include "robust/rig.hpp"

namespace impactlab::test {
namespace {

const btVector3 origin(0, 0, 0);
const btVector3 up(0, 1, 0);

TEST(Breaking, HappensAtOneForceOrTorqueAtEveryRate) {
  for (const btScalar rate : rates) {
    for (int kind = 0; kind < 6; ++kind) {
      Rig rig(rate);
      rig.weightless();
      auto& post = rig.fixed(rig.box(1, 1, 1), origin);
      auto& body = rig.add(rig.box(1, 1, 1), {.position = {1, 0, 0}});
      btFixedConstraint& joint = rig.weld(body, post, {0.5F, 0, 0});
      if (kind / 2 == 0) rig.world->set_strength(joint, {.force = 600});
      if (kind / 2 == 1) rig.world->set_strength(joint, {.torque = 300});
      if (kind / 2 == 2) joint.setBreakingImpulseThreshold(10);
      const btScalar force = kind % 2 == 0 ? 590 : 610;
      while (rig.time < 0.2 && joint.isEnabled()) {
        body.applyCentralForce(btVector3(0, 0.6F, 0.8F) * force);
        rig.step();
      }
      // One that broke at Bullet's threshold may be enabled again, until the game has asked for it.
      EXPECT_EQ(rig.world->getNumConstraints(), force > 600 && kind / 2 < 2 ? 0 : 1) << kind;
      EXPECT_EQ(rig.world->broken_joints().size(), force > 600 ? 1 : 0);
      EXPECT_EQ(rig.world->getNumConstraints(), force > 600 ? 0 : 1) << rate << " " << kind;
      EXPECT_NEAR(rig.world->load(joint).force.length(), force, 12);
      EXPECT_NEAR(rig.world->load(joint).torque.length(), force / 2, 6);
    }
  }
}

TEST(Breaking, LetsThePairCollideAgain) {
  for (const bool cured : {true, false}) {
    Rig rig(60, {.force_breaking = cured});
    auto& lower = rig.fixed(rig.box(1, 1, 1), origin);
    auto& upper = rig.add(rig.box(1, 1, 1), {.position = {0, 1.2F, 0}});
    rig.world->set_strength(rig.weld(upper, lower, {0, 0.6F, 0}), {.force = 5});
    rig.run(2);
    EXPECT_EQ(position(upper).y() > 0.99, cured);
  }
}

TEST(Breaking, CanIgnoreCompression) {
  for (const btScalar side : {1.0F, -1.0F}) {
    Rig rig;
    auto& slab = rig.fixed(rig.box(1, 1, 1), origin);
    auto& body = rig.add(rig.box(1, 1, 1), {.position = up * side});
    btFixedConstraint& joint = rig.weld(body, slab, up * side / 2);
    rig.world->set_strength(joint,
                            {.force = 5, .compression_is_free = true, .normal_in_a = up * side});
    rig.run(1);
    EXPECT_EQ(joint.isEnabled(), side > 0);
  }
}

TEST(Breaking, AWeakJointDoesNotStopACannonball) {
  Rig rig;
  rig.weightless();
  auto& post = rig.fixed(rig.sphere(0.01F), {0, 3, 0});
  auto& plate = rig.add(rig.box(0.05F, 1, 1), {});
  rig.world->set_strength(rig.weld(plate, post, origin), {.force = 30});
  auto& ball = rig.add(rig.sphere(0.1F), {{-1, 0, 0}, 9, {100, 0, 0}});
  rig.run(0.1F);
  EXPECT_NEAR(ball.getLinearVelocity().x(), 89.9, 0.2);
}

TEST(Joints, APendulumKeepsItsEnergyAndReportsItsLoad) {
  for (const btScalar rate : {30.0F, 60.0F, 1000.0F}) {
    Rig rig(rate);
    auto& pivot = rig.fixed(rig.sphere(0.01F), origin);
    auto& bob = rig.add(rig.sphere(0.05F), {.position = {1, 0, 0}});
    auto& joint = rig.join<btPoint2PointConstraint>(bob, pivot, btVector3(-1, 0, 0), origin);
    btJointFeedback feedback;
    joint.setJointFeedback(&feedback);
    btScalar greatest = 0;
    rig.run(10, [&] { greatest = std::max(greatest, feedback.m_appliedForceBodyA.length()); });
    EXPECT_NEAR(rig.energy(), 0, 0.03 * gravity) << rate;
    EXPECT_NEAR(greatest, 3 * gravity, 0.5) << rate;
  }
}

TEST(Joints, AChainHoldsAHeavyEnd) {
  for (const btScalar rate : {30.0F, 60.0F, 1000.0F}) {
    Rig rig(rate);
    robust::Body* last = &rig.fixed(rig.sphere(0.01F), {-0.1F, 0, 0});
    for (int i = 0; i < 12; ++i) {
      auto& link = rig.add(i < 11 ? rig.box(0.2F, 0.04F, 0.04F) : rig.sphere(0.1F),
                           {{0.1F + 0.2F * static_cast<btScalar>(i), 0, 0}, i < 11 ? 0.1F : 100});
      rig.join<btPoint2PointConstraint>(link, *last, btVector3(-0.1F, 0, 0), btVector3(0.1F, 0, 0));
      last = &link;
    }
    btScalar longest = 0;
    rig.run(5, [&] { longest = std::max(longest, position(*last).length()); });
    EXPECT_LT(longest, 2.31) << rate;
    EXPECT_LT(rig.energy(), 20) << rate;
    EXPECT_GT(rig.energy(), -300) << rate;
  }
}

TEST(Joints, MotorsLimitsAndSpringsKeepTheirMeaning) {
  for (const btScalar rate : {30.0F, 60.0F, 1000.0F}) {
    Rig rig(rate);
    auto& post = rig.fixed(rig.sphere(0.01F), {0, 0, 0});
    const auto at = [](btScalar x) { return btTransform(btMatrix3x3::getIdentity(), {x, 0, 0}); };
    auto& wheel = rig.add(rig.sphere(0.5F), {{2, 0, 0}, 10});
    rig.join<btHingeConstraint>(wheel, post, at(0), at(2)).enableAngularMotor(true, 3, 2 / rate);
    auto& flap = rig.add(rig.box(1, 0.1F, 0.1F), {{4.5F, 0, 0}});
    auto& hinge = rig.join<btHingeConstraint>(flap, post, at(-0.5F), at(4));
    hinge.setLimit(-0.5F, 0.5F);
    auto& weight = rig.add(rig.sphere(0.1F), {{7, 0, 0}});
    auto& spring = rig.join<btGeneric6DofSpring2Constraint>(post, weight, at(7), at(0));
    spring.setLimit(1, 1, -1);
    spring.enableSpring(1, true);
    spring.setStiffness(1, 100);
    spring.setDamping(1, 5);
    auto& carriage = rig.add(rig.sphere(0.1F), {{9, 0, 0}, 1, {1, 0, 0}});
    auto& slider = rig.join<btSliderConstraint>(post, carriage, at(9), at(0), true);
    slider.setLowerLinLimit(-1);
    slider.setUpperLinLimit(0.5F);
    auto& limb = rig.add(rig.box(1, 0.1F, 0.1F), {{12.5F, 0, 0}});
    rig.join<btConeTwistConstraint>(limb, post, at(-0.5F), at(12)).setLimit(0.4F, 0.4F, 0.2F);

    rig.run(1);
    EXPECT_NEAR(wheel.getAngularVelocity().length(), 2, 0.02) << rate;
    rig.run(3);
    EXPECT_NEAR(wheel.getAngularVelocity().length(), 3, 0.01) << rate;
    EXPECT_NEAR(std::abs(hinge.getHingeAngle()), 0.5, 0.01) << rate;
    EXPECT_NEAR(position(weight).y(), -gravity / 100, 0.003) << rate;
    EXPECT_LT(position(carriage).distance({9.5F, 0, 0}), 0.01) << rate;
    EXPECT_NEAR(position(limb).y(), -0.5 * std::sin(0.4), 0.01) << rate;
  }
}

TEST(Joints, TwoHingesShareADoorsWeight) {
  Rig rig;
  auto& post = rig.fixed(rig.sphere(0.01F), origin);
  auto& door = rig.add(rig.box(1, 2, 0.04F), {{0.5F, 0, 0}, 20, {0, 0, -0.5F}, up});
  std::vector<btHingeConstraint*> hinges;
  for (const btScalar y : {-0.8F, 0.8F}) {
    hinges.push_back(
        &rig.join<btHingeConstraint>(door, post, btVector3(-0.5F, y, 0), up * y, up, up));
  }
  rig.run(10);
  EXPECT_NEAR(door.getAngularVelocity().y(), 1, 0.02);
  for (const auto* hinge : hinges) {
    EXPECT_NEAR(rig.world->load(*hinge).force.y(), 10 * gravity, 5);
    EXPECT_LT(rig.world->load(*hinge).force.length(), 20 * gravity);
  }
}

TEST(Joints, ACantileverDoesNotCreep) {
  Rig rig;
  robust::Body* last = &rig.fixed(rig.box(0.2F, 1, 1), origin);
  for (btScalar x = 0.2F; x < 3; x += 0.2F) {
    auto& ball = rig.add(rig.sphere(0.1F), {{x, 0, 0}});
    ball.forceActivationState(DISABLE_DEACTIVATION);
    rig.weld(ball, *last, {x - 0.1F, 0, 0});
    last = &ball;
  }
  rig.run(10);
  EXPECT_NEAR(position(*last).y(), 0, 5e-4);
}

/// A door of 1 x 2 x 0.04 m that turns about the Y axis, towards negative Z.
struct Door {
  Rig& rig;
  robust::Body& body = rig.kinematic(rig.box(1, 2, 0.04F), {0.5F, 0, 0});
  btScalar angle = 0;

  void swing(btScalar speed, btScalar seconds, const std::function<void()>& after_each_step = {}) {
    for (long left = std::lround(seconds / rig.step_length); left > 0; --left) {
      const btQuaternion turn(up, angle += speed * rig.step_length);
      body.setWorldTransform(btTransform(turn, quatRotate(turn, {0.5F, 0, 0})));
      rig.run(rig.step_length, after_each_step);
    }
  }
};

TEST(Kinematic, ADoorStrikesABallAtItsOwnSpeed) {
  for (const btScalar rate : rates) {
    for (const btScalar speed : {2.0F, 15.0F}) {
      Rig rig(rate);
      rig.weightless();
      auto& ball = rig.add(
          rig.sphere(0.02F),
          {.position = quatRotate({up, 1}, {0.8F, 0, -0.04F}), .friction = 0, .restitution = 0.5F});
      Door{rig}.swing(speed, 1 / speed + 0.04F);
      EXPECT_NEAR(ball.getLinearVelocity().length() / (0.8 * speed), 1.5, 0.04)
          << rate << " " << speed;
    }
  }
}

TEST(Kinematic, AFastDoorNeverSwingsThroughAThinBody) {
  geometry::Random random(6);
  for (int i = 0; i < 140; ++i) {
    Rig rig(rates[i % 2]);
    rig.weightless();
    auto& body = rig.add(rig.any_shape(i, 0.05F, random),
                         {.position = quatRotate({up, uniform(random, 0.4, 1)}, {0.5F, 0, 0}),
                          .rotation = random_rotation(random)});
    rig.run(1);
    Door door{rig};
    const btScalar speed = uniform(random, 5, 40);
    door.swing(speed, 1.5F / speed + rig.step_length, [&] {
      const btVector3 seen = door.body.getWorldTransform().invXform(position(body));
      const bool is_past_the_tip = std::hypot(position(body).x(), position(body).z()) > 0.95;
      ASSERT_TRUE(seen.z() < -0.02 || is_past_the_tip)
          << i << ": " << seen.x() << ", " << seen.z() << " at " << speed;
    });
  }
}

TEST(Kinematic, ALiftCarriesWakesAndLetsSleep) {
  Rig rig;
  auto& lift = rig.kinematic(rig.box(2, 0.2F, 2), {0, -0.1F, 0});
  auto& crate = rig.add(rig.box(1, 1, 1), {{0, 0.5F, 0}});
  rig.run(2);
  EXPECT_FALSE(crate.isActive());
  rig.run(2, [&] { lift.translate(btVector3(0.1F, -0.5F, 0) * rig.step_length); });
  rig.run(2);
  // The lift drops away at once, and moves sideways for 2 v / g before the crate catches up.
  const btScalar lag = 0.1F * 2 * 0.5F / gravity;
  EXPECT_LT(position(crate).distance({0.2F - lag, -0.5F, 0}), 0.002);
  EXPECT_FALSE(crate.isActive());
}

TEST(Kinematic, ASqueezedBodyStaysOutOfTheWallAndIsNotShotAway) {
  geometry::Random random(7);
  for (int i = 0; i < 56; ++i) {
    Rig rig(rates[i % 4]);
    rig.fixed(rig.box(40, 1, 40), {0, -1, 0});
    auto& wall = rig.fixed(rig.box(0.02F, 4, 40), {-0.01F, 0, 0});
    auto& body = rig.add(rig.any_shape(i, 0.2F, random),
                         {.position = {0.22F, -0.25F, -0.6F}, .friction = i % 3 == 0 ? 0 : 0.5F});
    rig.run(1);
    Door door{rig};
    const btScalar speed = i < 28 ? 1 : 3;
    const auto check = [&] {
      ASSERT_LT(body.getLinearVelocity().length(), speed + 1) << i;
      ASSERT_GT(position(body).x(), 0) << i;
      btDispatcher& dispatcher = *rig.world->getDispatcher();
      for (int m = 0; m < dispatcher.getNumManifolds(); ++m) {
        const btPersistentManifold& manifold = *dispatcher.getManifoldByIndexInternal(m);
        for (int p = 0; manifold.getBody1() == &wall && p < manifold.getNumContacts(); ++p) {
          ASSERT_GT(manifold.getContactPoint(p).getDistance(), -2e-3) << i << " at " << rig.time;
        }
      }
    };
    door.swing(speed, 1.5F / speed, check);
    rig.run(1, check);
  }
}

}  // namespace
}  // namespace impactlab::test
