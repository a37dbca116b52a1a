// Ropes, swings, bridges, chains and ragdolls.

#include <gtest/gtest.h>

#include <algorithm>

#include "robust/audit.hpp"
#include "robust/content.hpp"
#include "support/environment.hpp"

namespace impactlab::test {
namespace {

constexpr btScalar usual_rates[] = {30, 60, 1000};

/// The share of its drop that a load regains on the far side, where X is negative.
btScalar regained(Audit& audit, const robust::Body& load, btScalar seconds) {
  const btScalar start = position(load).y();
  btScalar lowest = start;
  btScalar highest = -HUGE_VALF;
  audit.run(seconds, [&] {
    lowest = std::min(lowest, position(load).y());
    if (position(load).x() < 0) highest = std::max(highest, position(load).y());
  });
  return (highest - lowest) / (start - lowest);
}

TEST(Ropes, SwingWithoutGainingEnergyOrLosingTheirHeight) {
  for (const btScalar rate : usual_rates) {
    for (int kind = 0; kind < 8; ++kind) {
      SCOPED_TRACE(testing::Message() << rate << " Hz, kind " << kind);
      Rig rig(rate);
      const robust::Body& load = build_rope(rig, {.load = kind % 3 == 0 ? 30.0F : 300.0F,
                                                  .link = static_cast<Link>(kind % 4),
                                                  .strands = 1 + kind / 4});
      Audit audit(rig);
      EXPECT_GT(regained(audit, load, static_cast<btScalar>(trials(3, 10))), 0.8);
      EXPECT_LT(audit.energy_gain(), 0.01);
      EXPECT_LT(audit.widest_joint(), 0.005);
      EXPECT_EQ(rig.world->over_budget(), 0);
    }
  }
}

TEST(Ropes, CatchALoadThatFallsOnTheirSlack) {
  for (const btScalar rate : usual_rates) {
    Rig rig(rate);
    robust::Body& load = build_rope(rig, {.direction = {0.3F, 1, 0}, .load = 300});
    load.setLinearVelocity({-0.5F, 0, 0.3F});
    Audit audit(rig);
    audit.run(3);
    EXPECT_LT(audit.energy_gain(), 0.01) << rate;
    EXPECT_LT(audit.widest_joint(), 0.005) << rate;
  }
}

TEST(Ropes, ReportTheWeightThatHangsOnThem) {
  Rig rig;
  build_rope(rig, {.direction = {0, -1, 0}, .load = 300});
  rig.run(0.4F);
  EXPECT_NEAR(rig.world->load(*rig.world->getConstraint(0)).force.y(), 303 * gravity, 3);
}

TEST(Bridges, HoldADroppedLoadTautOrSlack) {
  for (const btScalar rate : usual_rates) {
    for (const btScalar sag : {0.0F, 0.4F}) {
      for (const btScalar mass : {30.0F, 1000.0F}) {
        SCOPED_TRACE(testing::Message() << rate << " Hz, sag " << sag << ", " << mass << " kg");
        Rig rig(rate);
        const btVector3 middle = position(build_bridge(rig, {.sag = sag}));
        const auto& crate = rig.add(rig.box(0.6F, 0.6F, 0.6F), {middle + btVector3(0, 1, 0), mass});
        Audit audit(rig);
        audit.run(2);
        EXPECT_LT(audit.energy_gain(), 0.01);
        EXPECT_LT(audit.widest_joint(), 0.005);
        EXPECT_GT(position(crate).y(), middle.y() - 0.3);
      }
    }
  }
}

TEST(Bridges, BearAHeapWithAHeavyCrateInIt) {
  Rig rig;
  const btVector3 middle = position(build_bridge(rig, {.sag = 0.5F}));
  btCollisionShape* brick = rig.box(0.25F, 0.1F, 0.25F);
  for (int i = 0; i < 45; ++i) {
    const glm::ivec3 cell(i % 3 - 1, i / 9, i / 3 % 3 - 1);
    rig.add(brick, {middle + vector(glm::dvec3(cell) * glm::dvec3(0.27, 0.12, 0.27)) +
                        btVector3(0, 0.3F, 0),
                    2});
  }
  rig.add(rig.box(0.6F, 0.6F, 0.6F), {middle + btVector3(0, 1.3F, 0), 300});
  Audit audit(rig);
  audit.run(2);
  EXPECT_LT(audit.energy_gain(), 0.01);
  EXPECT_LT(audit.widest_joint(), 0.005);
  EXPECT_LT(rig.deepest_overlap(), 0.01);
}

TEST(Rings, HoldAndSwingUnderAHeavyLoad) {
  for (const btScalar rate : usual_rates) {
    for (const btScalar mass : {50.0F, 500.0F}) {
      SCOPED_TRACE(testing::Message() << rate << " Hz, " << mass << " kg");
      Rig rig(rate);
      const robust::Body& load = build_rings(
          rig,
          {.direction = {1, -0.5F, 0}, .link_length = 0.095F, .link_mass = 0.5F, .load = mass});
      Audit audit(rig);
      EXPECT_GT(regained(audit, load, 1.6F), 0.8);
      EXPECT_LT(audit.energy_gain(), 0.01);
      EXPECT_LT(position(load).distance({0, 5, 0}), 11 * 0.105);
    }
  }
}

TEST(Ragdolls, KeepTheirJointsInACrash) {
  geometry::Random random(1);
  for (int trial = 0; trial < trials(12, 300); ++trial) {
    Rig rig(usual_rates[trial % 3]);
    rig.ground();
    rig.fixed(rig.box(0.2F, 4, 0.2F), {4, 2, uniform(random, -0.4, 0.4)});
    rig.fixed(rig.box(0.02F, 60, 200), {8, 0, 0});
    build_ragdoll(rig, btTransform(random_rotation(random), {0, 1.5F, 0}), {40, 0, 0});
    Audit audit(rig);
    audit.run(1);
    EXPECT_LT(audit.widest_joint(), 0.01) << trial;
    EXPECT_LT(audit.energy_gain(), 0.01) << trial;
    for (const robust::Body* part : rig.bodies) EXPECT_LT(position(*part).x(), 8) << trial;
  }
}

TEST(Ragdolls, KeepTheirJointsWhenAKinematicBodyCrushesThem) {
  for (const btScalar rate : usual_rates) {
    Rig rig(rate);
    rig.ground();
    rig.fixed(rig.box(1, 4, 9), {4, 2, 0});
    auto& ram = rig.kinematic(rig.box(0.1F, 3, 4), {-1, 1.5F, 0});
    build_ragdoll(rig, btTransform(btQuaternion::getIdentity(), {0, 0.92F, 0}));
    Audit audit(rig);
    audit.run(1.5F, [&] {
      if (rig.time < 0.86) ram.translate({5 * rig.step_length, 0, 0});
    });
    EXPECT_LT(audit.widest_joint(), 0.01) << rate;
    for (const robust::Body* part : rig.bodies) EXPECT_LT(position(*part).x(), 3.5) << rate;
  }
}

TEST(Ragdolls, TakeTheMomentumOfAShotWhileAsleep) {
  for (const btScalar rate : usual_rates) {
    Rig rig(rate);
    rig.weightless();
    build_ragdoll(rig, btTransform::getIdentity());
    rig.run(1);
    ASSERT_EQ(rig.awake_count(), 0);
    rig.add(rig.sphere(0.03F), {{0.23F, 0.1F, -4}, 0.2F, {0, 0, 300}});
    Audit audit(rig);
    audit.run(0.3F);
    EXPECT_LT(rig.bodies.back()->getLinearVelocity().z(), 150) << rate;
    EXPECT_LT(rig.momentum().distance({0, 0, 60}), 0.01) << rate;
    EXPECT_LT(audit.widest_joint(), 0.01) << rate;
  }
}

TEST(Joints, PassABlowAlongNewtonsCradleOnStrings) {
  for (const btScalar rate : usual_rates) {
    Rig rig(rate);
    for (int i = 0; i < 5; ++i) {
      const btVector3 hook(0.1F * static_cast<btScalar>(i), 1, 0);
      const btVector3 string = i == 0 ? btVector3(0.6F, 0.8F, 0) : btVector3(0, 1, 0);
      auto& ball =
          rig.add(rig.sphere(0.05F), {.position = hook - string, .friction = 0, .restitution = 1});
      rig.join<btPoint2PointConstraint>(ball, string);
    }
    btScalar highest = 0;
    rig.run(1.3F, [&] { highest = std::max(highest, position(*rig.bodies.back()).y()); });
    EXPECT_NEAR(highest, 0.2, 0.01) << rate;
  }
}

TEST(Joints, AHingeStopsAtLimitsOfHalfATurnAndMore) {
  for (const btScalar rate : usual_rates) {
    for (const btScalar limit : {SIMD_PI, 1.5F * SIMD_PI, -SIMD_PI}) {
      Rig rig(rate);
      auto& arm = rig.add(rig.box(1, 0.1F, 0.1F), {.spin = {0, limit, 0}});
      rig.join<btHingeConstraint>(arm, btVector3(0, 0, 0), btVector3(0, 1, 0))
          .setLimit(-std::abs(limit), std::abs(limit));
      rig.run(3);
      const btVector3 tip = arm.getWorldTransform()({1, 0, 0});
      EXPECT_LT(tip.distance({std::cos(limit), 0, -std::sin(limit)}), 1e-3) << rate << " " << limit;
    }
  }
}

TEST(Joints, AConeIsAnEllipseAndLimitsTheTwist) {
  // About Z, Y and X, as `setLimit` takes them.
  const btVector3 spans(0.3F, 0.9F, 0.5F);
  for (int axis = 0; axis < 3; ++axis) {
    Rig rig;
    rig.weightless();
    btVector3 spin(0, 0, 0);
    spin[2 - axis] = 2;
    auto& ball = rig.add(rig.sphere(0.1F), {.spin = spin});
    rig.join<btConeTwistConstraint>(ball, btTransform::getIdentity())
        .setLimit(spans.x(), spans.y(), spans.z());
    rig.run(1);
    EXPECT_NEAR(ball.getOrientation().getAngle(), spans[axis], 1e-3) << axis;
  }
}

TEST(Joints, AHingesAngleAndMotorTurnAsBulletSays) {
  for (const bool from_a : {false, true}) {
    Rig rig;
    auto& post = rig.fixed(rig.sphere(0.01F), {0, 0, 0});
    auto& wheel = rig.add(rig.sphere(0.1F), {});
    const btTransform frame = btTransform::getIdentity();
    auto& hinge = rig.join<btHingeConstraint>(post, wheel, frame, frame, from_a);
    hinge.setLimit(-0.2F, 0.7F);
    hinge.enableAngularMotor(true, 1, 1);
    rig.run(0.5F);
    EXPECT_NEAR(hinge.getHingeAngle(), 0.5, 0.01) << from_a;
    rig.run(2);
    EXPECT_NEAR(hinge.getHingeAngle(), 0.7, 1e-3) << from_a;
    EXPECT_FALSE(wheel.isActive()) << "its motor has stalled";
  }
}

}  // namespace
}  // namespace impactlab::test
