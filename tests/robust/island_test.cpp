// Islands are independent, sleep when they should, and say when they run out of budget.

#include <gtest/gtest.h>

#include <algorithm>

#include "robust/audit.hpp"
#include "robust/content.hpp"
#include "robust/piles.hpp"

namespace impactlab::test {
namespace {

void build_plates(Rig& rig) {
  rig.add(rig.sphere(0.03F), {{-1, 0, 0}, 5, {300, 0, 0}});
  for (int i = 0; i < 10; ++i) {
    rig.add(rig.box(0.01F, 0.3F, 0.3F), {{0.3F * static_cast<btScalar>(i), 0, 0}, 0.1F});
  }
}

/// Bouncy balls that fly at each other, far more than any budget covers.
void build_explosion(Rig& rig, const btVector3& center) {
  btCollisionShape* ball = rig.sphere(0.05F);
  for (int i = 0; i < 343; ++i) {
    const btVector3 offset = vector(glm::ivec3(i % 7, i / 7 % 7, i / 49) - 3) * 0.101F;
    rig.add(ball, {.position = center + offset, .velocity = offset * -100, .restitution = 0.8F});
  }
}

TEST(Islands, ABallSweepsUpTenPlatesWhateverHappensFarAway) {
  std::vector<std::vector<btScalar>> states;
  for (const bool with_others : {false, true}) {
    Rig rig;
    rig.weightless();
    if (with_others) build_explosion(rig, {0, 0, 500});
    rig.bodies.clear();
    build_plates(rig);
    rig.run(0.2F);
    states.push_back(state_of(rig.bodies));
    EXPECT_TRUE(
        std::ranges::is_sorted(rig.bodies, {}, [](auto* body) { return position(*body).x(); }));
    EXPECT_NEAR(rig.bodies[0]->getLinearVelocity().x(), 300 * 5 / 6.0, 1);
    EXPECT_EQ(rig.world->over_budget() > 0, with_others);
  }
  EXPECT_TRUE(states[0] == states[1]);
}

TEST(Islands, AnExplosionIsTheSameBesideAnother) {
  std::vector<std::vector<btScalar>> states;
  for (const bool with_others : {false, true}) {
    Rig rig(60, {}, 3);
    if (with_others) build_explosion(rig, {0, 0, 500});
    rig.bodies.clear();
    build_explosion(rig, {0, 0, 0});
    rig.run(0.2F);
    states.push_back(state_of(rig.bodies));
  }
  EXPECT_TRUE(states[0] == states[1]);
}

TEST(Islands, SharingAFloorWithAPileAndItsRemovalChangeNoBit) {
  std::vector<std::vector<btScalar>> states;
  for (const bool with_others : {false, true}) {
    Rig rig(60, {}, 4);
    build_debris(rig, with_others ? 300 : 0, 2.1F);
    const std::vector<robust::Body*> others = std::exchange(rig.bodies, {});
    for (btScalar y = 0.25F; y < 3; y += 0.5F) rig.add(rig.box(0.5F, 0.5F, 0.5F), {{30, y, 0}});
    rig.run(0.3F);
    // What is added next takes the places that these leave.
    for (std::size_t i = 0; i < others.size(); i += 7) rig.world->removeRigidBody(others[i]);
    build_ragdoll(rig, btTransform(btQuaternion::getIdentity(), {28, 2, 0}), {9, 0, 0});
    rig.run(2);
    states.push_back(state_of(rig.bodies));
  }
  EXPECT_TRUE(states[0] == states[1]);
}

TEST(Islands, EachBudgetSaysWhenItRunsOut) {
  using robust::Settings;
  const auto count = [](int Settings::* budget, const auto& build) {
    std::vector<std::int64_t> counts;
    for (const int value : {Settings{}.*budget, 1}) {
      Rig rig;
      Settings settings;
      settings.*budget = value;
      rig.world->set_settings(settings);
      build(rig);
      rig.run(0.2F);
      counts.push_back(rig.world->over_budget());
    }
    EXPECT_EQ(counts[0], 0);
    return counts[1];
  };
  const auto cradle = [](Rig& rig) {
    for (int i = 0; i < 6; ++i) {
      const auto place = static_cast<btScalar>(i);
      rig.add(
          rig.sphere(0.05F),
          {.position = {place / 10, 0, 0}, .velocity = {-3 * place, 0, 0}, .restitution = 0.9F});
    }
  };
  const auto crash = [](Rig& rig) {
    rig.ground();
    build_ragdoll(rig, btTransform(btQuaternion({0, 0, 1}, 1), {0, 1.2F, 0}), {0, -30, 0});
  };
  EXPECT_GT(count(&Settings::max_bounces, cradle), 0);
  EXPECT_GT(count(&Settings::max_fast_bodies, cradle), 0);
  EXPECT_GT(count(&Settings::max_impacts, build_plates), 0);
  EXPECT_GT(count(&Settings::max_direct_cost, [](Rig& rig) { build_rope(rig, {}); }), 0);
  EXPECT_GT(count(&Settings::max_slices, crash), 0);
}

TEST(Sleep, NotOnASlowMotor) {
  Rig rig;
  auto& wheel = rig.add(rig.box(0.2F, 0.05F, 0.05F), {});
  auto& axle = rig.join<btHingeConstraint>(wheel, btVector3(0, 0, 0), btVector3(0, 1, 0));
  axle.enableAngularMotor(true, 0.002F, 1);
  rig.run(20);
  EXPECT_NEAR(wheel.getOrientation().getAngle(), 0.04, 1e-3);
  axle.enableAngularMotor(true, 0, 1);
  rig.run(2);
  EXPECT_FALSE(wheel.isActive());
}

TEST(Sleep, NotInASlowSwing) {
  // A beam that hangs 1 mm above its centre swings with a period of 18 s.
  Rig rig;
  auto& beam = rig.add(rig.box(1, 0.05F, 0.05F), {.rotation = {{0, 0, 1}, 0.1F}});
  rig.join<btHingeConstraint>(beam, btVector3(0, 0.001F, 0), btVector3(0, 0, 1));
  const btScalar period = SIMD_2_PI * std::sqrt(beam.getLocalInertia().z() / (gravity * 0.001F));
  rig.run(1.5F * period, [&] { ASSERT_TRUE(beam.isActive()) << rig.time; });
  EXPECT_NEAR(beam.getWorldTransform().getBasis()[1].x(), -0.1, 0.005);
}

TEST(Sleep, NotInASlowFall) {
  Rig rig;
  rig.world->setGravity({0, -1e-3F, 0});
  const auto& speck = rig.add(rig.sphere(1), {});
  rig.run(10);
  EXPECT_NEAR(position(speck).y(), -0.05, 1e-4);
}

TEST(Sleep, ComesToAHangingRopeAndAHeapOfRagdolls) {
  Rig rig;
  rig.ground();
  build_rope(rig, {.anchor = {9, 5, 0}, .direction = {0, -1, 0}});
  for (int i = 0; i < 6; ++i) {
    const auto place = static_cast<btScalar>(i);
    const btQuaternion lying =
        btQuaternion({0, 1, 0}, 2 * place) * btQuaternion({1, 0, 0}, SIMD_HALF_PI);
    build_ragdoll(rig, btTransform(lying, {0, 0.3F + 0.45F * place, 0}));
  }
  rig.run(10);
  EXPECT_EQ(rig.awake_count(), 0);
}

TEST(Carrying, ALoadKeepsItsPlaceOnATurntable) {
  for (const btScalar rate : {30.0F, 60.0F, 1000.0F}) {
    for (const bool is_kinematic : {true, false}) {
      Rig rig(rate);
      btCollisionShape* disc = rig.shape<btCylinderShape>(btVector3(4, 0.1F, 4));
      const btVector3 up(0, 1, 0);
      auto& table =
          is_kinematic
              ? rig.kinematic(disc, -up / 10)
              : rig.add(disc, {.position = -up / 10, .mass = 500, .spin = up, .friction = 1});
      if (!is_kinematic) rig.join<btHingeConstraint>(table, btVector3(0, 0, 0), up);
      const auto& crate = rig.add(rig.box(0.4F, 0.4F, 0.4F), {{2, 0.2F, 0}, 5, {0, 0, -2}, up});
      const btScalar seconds = rate > 100 ? 10 : 60;
      for (long step = 1; step <= std::lround(seconds * rate); ++step) {
        const double angle = std::fmod(static_cast<double>(step) / rate, SIMD_2_PI);
        if (is_kinematic) table.getWorldTransform().setRotation({up, static_cast<btScalar>(angle)});
        rig.step();
      }
      EXPECT_LT(table.getWorldTransform().invXform(position(crate)).distance({2, 0.3F, 0}), 0.02)
          << rate << " " << is_kinematic;
    }
  }
}

}  // namespace
}  // namespace impactlab::test
