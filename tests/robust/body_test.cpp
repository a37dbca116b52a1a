#include <gtest/gtest.h>

#include "robust/rig.hpp"

namespace impactlab::test {
namespace {

using robust::Fixes;

void expect_near(const btVector3& actual, const btVector3& expected, double tolerance) {
  EXPECT_LT(actual.distance(expected), tolerance)
      << actual.x() << " " << actual.y() << " " << actual.z();
}

TEST(Mass, MatchesTheClosedForms) {
  Rig rig;
  const auto inertia = [](btCollisionShape* shape) {
    return robust::mass_properties(*shape).inertia_per_kg;
  };
  expect_near(inertia(rig.box_hull(0.1F, 0.1F, 0.1F)), btVector3(1, 1, 1) / 600, 1e-7);
  expect_near(inertia(rig.sphere(2)), {1.6F, 1.6F, 1.6F}, 1e-5);
  expect_near(inertia(rig.shape<btCylinderShapeX>(btVector3(3, 1, 1))), {0.5F, 3.25F, 3.25F}, 1e-5);
  expect_near(inertia(rig.shape<btConeShape>(1.0F, 4.0F)), {0.75F, 0.3F, 0.75F}, 1e-5);
  // A capsule with r = 1 and h = 2 is a cylinder of 0.6 of the mass, and two caps.
  expect_near(inertia(rig.shape<btCapsuleShapeZ>(1.0F, 2.0F)), {1.21F, 1.21F, 0.46F}, 1e-5);
}

TEST(Mass, AHullWithItsOriginAtOneEndMovesLikeTheCentredOne) {
  Rig rig;
  const btVector3 offset(0.5F, 0, 0);
  auto& centred = rig.add(rig.box_hull(1, 0.1F, 0.2F), {.position = {0, 0, 5}, .spin = {1, 2, 3}});
  auto& shifted =
      rig.add(rig.box_hull(1, 0.1F, 0.2F, offset), {.position = -offset, .spin = {1, 2, 3}});
  rig.run(1);
  expect_near(shifted.shape_pose()(2 * offset) + btVector3(0, 0, 5), centred.shape_pose()(offset),
              1e-3);
}

TEST(Mass, BadDefinitionsAreRefused) {
  btSphereShape ball(1);
  EXPECT_THROW(robust::Body({.mass = 1}), std::invalid_argument);
  EXPECT_THROW(robust::Body({.shape = &ball, .mass = -1}), std::invalid_argument);
}

TEST(Surfaces, EveryShapeRestsWhereItIsDrawnOnEveryFloor) {
  for (const btScalar size : {0.004F, 0.3F, 30.0F}) {
    for (int kind = 0; kind < 18; ++kind) {
      Rig rig(rates[kind % 2]);
      btCollisionShape* floors[] = {rig.box(400, 1, 400), rig.grid(6, 5 * size),
                                    rig.shape<btStaticPlaneShape>(btVector3(0, 1, 0), 0.0F)};
      rig.fixed(floors[kind / 6], {0, kind < 6 ? -0.5F : 0, 0});
      btCollisionShape* shapes[] = {rig.sphere(size / 2),
                                    rig.box(size, size, size),
                                    rig.box_hull(3 * size, size, size),
                                    rig.shape<btCapsuleShapeZ>(size / 2, size),
                                    rig.shape<btCylinderShape>(btVector3(6, 1, 6) * size / 2),
                                    rig.shape<btConeShape>(size, size)};
      auto& body = rig.add(shapes[kind % 6], {.position = {0, size / 2 + 2, 0}});
      rig.run(3);
      EXPECT_NEAR(body.shape_pose().getOrigin().y(), size / 2, 5e-4) << size << " " << kind;
      EXPECT_FALSE(body.isActive()) << size << " " << kind;
    }
  }
}

TEST(Surfaces, AHullOfTensOfThousandsOfPointsRestsWithinAThousandthOfItsSize) {
  geometry::Random random(1);
  Rig rig;
  rig.ground();
  std::vector<btVector3> points(20000);
  for (btVector3& point : points) point = vector(random.direction() * glm::dvec3(1, 0.4, 0.8));
  const auto* first = static_cast<const btScalar*>(points[0]);
  auto& stone = rig.add(rig.shape<btConvexHullShape>(first, 20000), {.position = {0, 0.5F, 0}});
  rig.run(1);
  EXPECT_NEAR(position(stone).y(), 0.4, 0.002);
}

TEST(Surfaces, SwitchedOffAHullFloatsOnItsMargin) {
  Rig rig(60, without(&Fixes::exact_surfaces));
  rig.ground();
  auto& body = rig.add(rig.box_hull(1, 1, 1), {.position = {0, 1, 0}});
  rig.run(2);
  EXPECT_NEAR(position(body).y(), 0.54, 1e-3);
}

TEST(Flight, IsExactAloneAndInContact) {
  for (const btScalar rate : rates) {
    Rig rig(rate);
    for (const btScalar x : {0.0F, 1.0F, 5.0F}) rig.add(rig.box(1, 1, 1), {.position = {x, 0, 0}});
    rig.run(1);
    for (const auto* body : rig.bodies)
      EXPECT_NEAR(position(*body).y(), -gravity / 2, 1e-3) << rate;
  }
  Rig rig(60, without(&Fixes::exact_flight));
  auto& body = rig.add(rig.sphere(1), {});
  rig.run(1);
  EXPECT_NEAR(position(body).y(), -4.987, 1e-3);
}

TEST(Spin, IsNotLimited) {
  for (const bool exact : {true, false}) {
    Rig rig(60, {.exact_spin = exact});
    auto& body = rig.add(rig.box(1, 0.2F, 0.5F), {.spin = {0, 100, 0}});
    rig.step();
    EXPECT_NEAR(body.getOrientation().getAngle() * 60, exact ? 100 : 47.12, 0.01);
  }
}

TEST(Spin, TumblingKeepsMomentumAndEnergyAndAgreesAcrossRates) {
  std::vector<btVector3> tips;
  for (const btScalar rate : rates) {
    Rig rig(rate);
    rig.weightless();
    auto& body = rig.add(rig.box(1, 0.1F, 0.4F), {.spin = {20, 30, 10}});
    const double energy = rig.energy();
    const btVector3 momentum = rig.angular_momentum();
    rig.run(1);
    tips.push_back(body.getWorldTransform()({0.5F, 0, 0}));
    EXPECT_NEAR(rig.energy() / energy, 1, 1e-4);
    expect_near(rig.angular_momentum(), momentum, momentum.length() * 1e-4);
    expect_near(tips.back(), tips.front(), 0.02);
  }
}

TEST(Sleep, DoesNotFreezeADrift) {
  for (const btScalar speed : {0.5F, 0.001F}) {
    Rig rig;
    rig.weightless();
    auto& body = rig.add(rig.sphere(0.1F), {.velocity = {speed, 0, 0}});
    rig.run(10);
    EXPECT_NEAR(position(body).x(), 10 * speed, 1e-4);
  }
  Rig rig;
  rig.ground();
  auto& puck = rig.add(rig.box(1, 1, 1),
                       {.position = {0, 0.5F, 0}, .velocity = {0.02F, 0, 0}, .friction = 0});
  rig.run(10);
  EXPECT_NEAR(position(puck).x(), 0.2, 1e-3);
}

TEST(Sleep, EndsWhenTheSupportGoesOrABodyIsPushed) {
  for (const bool careful : {true, false}) {
    Rig rig(60, {.careful_sleep = careful});
    rig.ground();
    auto& lower = rig.add(rig.box(1, 1, 1), {.position = {0, 0.5F, 0}});
    auto& upper = rig.add(rig.box(1, 1, 1), {.position = {0, 1.5F, 0}});
    auto& crate = rig.add(rig.box(1, 1, 1), {.position = {5, 0.5F, 0}, .friction = 0});
    auto& shelf = rig.fixed(rig.box(1, 1, 1), {-5, 0.5F, 0});
    auto& jar = rig.add(rig.box(1, 1, 1), {.position = {-5, 1.5F, 0}});
    rig.run(3);
    ASSERT_EQ(rig.awake_count(), 0);
    rig.world->removeRigidBody(&lower);
    crate.applyCentralImpulse({5, 0, 0});
    shelf.translate({0, 0, 10});
    rig.run(1);
    EXPECT_NEAR(position(upper).y(), careful ? 0.5 : 1.5, 2e-3);
    EXPECT_NEAR(position(jar).y(), careful ? 0.5 : 1.5, 2e-3);
    EXPECT_NEAR(crate.getLinearVelocity().x(), careful ? 5 : 0, 1e-3);
  }
}

btScalar worst_hop(Rig& rig, btCollisionShape* shape, btScalar speed) {
  auto& body = rig.add(
      shape, {.position = {-11, 0.2F, 0.3F}, .velocity = {speed, 0, speed / 9}, .friction = 0});
  const btVector3 velocity = body.getLinearVelocity();
  btScalar worst = 0;
  rig.run(20 / speed,
          [&] { worst = std::max(worst, body.getLinearVelocity().distance(velocity)); });
  return worst;
}

TEST(Seams, BodiesGlideOverMeshesAndTiles) {
  for (const btScalar rate : {30.0F, 60.0F, 500.0F}) {
    for (int kind = 0; kind < 16; ++kind) {
      Rig rig(rate);
      if (kind < 8) rig.fixed(rig.grid(30, 1), {0, 0, 0});
      for (btScalar x = -12; kind >= 8 && x < 16; x += 1)
        rig.fixed(rig.box(1, 1, 10), {x, -0.5F, 0});
      btCollisionShape* shapes[] = {rig.box(0.4F, 0.4F, 0.4F), rig.sphere(0.2F),
                                    rig.shape<btCapsuleShapeX>(0.2F, 0.5F),
                                    rig.shape<btCylinderShape>(btVector3(0.3F, 0.2F, 0.3F))};
      EXPECT_LT(worst_hop(rig, shapes[kind % 4], kind % 8 < 4 ? 5 : 60), 0.04)
          << rate << " " << kind;
    }
  }
  Rig rig(60, without(&Fixes::smooth_meshes));
  rig.fixed(rig.grid(30, 1), {0, 0, 0});
  EXPECT_GT(worst_hop(rig, rig.box(0.4F, 0.4F, 0.4F), 5), 0.5);
}

btScalar lowest_top(Rig& rig, const std::vector<btScalar>& masses, btScalar drop) {
  rig.ground();
  btScalar height = -0.5F;
  for (const btScalar mass : masses)
    rig.add(rig.box(1, 1, 1), {{0.02F * height, height += 1, 0}, mass});
  rig.bodies.back()->translate({0, drop, 0});
  btScalar lowest = height;
  rig.run(3, [&] { lowest = std::min(lowest, position(*rig.bodies.back()).y()); });
  return lowest - height;
}

TEST(HeavyOnLight, NothingSinks) {
  const std::vector<btScalar> stacks[] = {{1, 1000},     {1, 1, 1, 1000}, {1, 10, 100, 1000},
                                          {0.01F, 1000}, {1, 30},         {1, 10, 90},
                                          {1, 4, 16, 64}};
  for (const btScalar rate : {30.0F, 60.0F, 1000.0F}) {
    for (const auto& masses : stacks) {
      for (const btScalar drop : {0.0F, 0.5F}) {
        Rig rig(rate);
        EXPECT_GT(lowest_top(rig, masses, drop), -0.005)
            << rate << " " << masses.size() << " " << masses[0] << " " << drop;
        EXPECT_EQ(rig.awake_count(), 0);
      }
    }
  }
  Rig rig(60, without(&Fixes::heavy_on_light));
  EXPECT_LT(lowest_top(rig, {1, 1000}, 0), -0.02);
}

TEST(Friction, HoldsBelowTheCriticalSlopeAndSlidesAbove) {
  for (const btScalar rate : rates) {
    for (const btScalar angle : {0.44F, 0.6F}) {
      Rig rig(rate);
      rig.ground();
      rig.world->setGravity(
          btVector3(0.6F * std::sin(angle), -std::cos(angle), 0.8F * std::sin(angle)) * gravity);
      auto& box = rig.add(rig.box(1, 0.4F, 0.6F), {.position = {0, 0.2F, 0}});
      rig.run(2);
      const double slide = 2 * gravity * std::max(0.0, std::sin(angle) - 0.5 * std::cos(angle));
      expect_near(position(box), vector({0.6 * slide, 0.2, 0.8 * slide}), 3e-3 + slide / 100);
    }
  }
}

TEST(RoundFriction, StopsASpinOnTheSpot) {
  for (const bool cured : {true, false}) {
    Rig rig(60, {.round_friction = cured});
    rig.ground();
    auto& ball = rig.add(rig.sphere(0.2F), {.position = {0, 0.2F, 0}, .spin = {0, 10, 0}});
    ball.setSpinningFriction(0.01F);
    rig.run(1);
    EXPECT_NEAR(ball.getAngularVelocity().y(), cured ? 10 - 0.01 * gravity / 0.016 : 10, 0.05);
    rig.run(2);
    EXPECT_EQ(ball.isActive(), !cured);
  }
}

TEST(RoundFriction, StopsARollInAStraightLine) {
  for (const btScalar rate : rates) {
    for (int kind = 0; kind < 3; ++kind) {
      Rig rig(rate);
      rig.ground();
      btCollisionShape* shapes[] = {rig.sphere(0.1F), rig.shape<btCapsuleShapeZ>(0.1F, 0.5F),
                                    rig.shape<btCylinderShapeZ>(btVector3(0.1F, 0.1F, 0.3F))};
      const btQuaternion heading({0, 1, 0}, 0.5F);
      const btVector3 forward = quatRotate(heading, {1, 0, 0});
      auto& body = rig.add(
          shapes[kind], {{0, 0.1F, 0}, 1, forward * 2, quatRotate(heading, {0, 0, -20}), heading});
      body.setRollingFriction(0.01F);
      rig.run(4);
      const btScalar slowing = 0.1F * gravity / (1 + body.getLocalInertia().z() / 0.01F);
      expect_near(position(body), forward * (2 / slowing) + btVector3(0, 0.1F, 0), 0.03);
      EXPECT_FALSE(body.isActive());
    }
  }
}

}  // namespace
}  // namespace impactlab::test
