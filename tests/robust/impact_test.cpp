#include <gtest/gtest.h>

#include "robust/rig.hpp"
#include "support/environment.hpp"

namespace impactlab::test {
namespace {

using robust::Fixes;

TEST(Continuous, NothingPassesAThinWall) {
  geometry::Random random(1);
  for (int shot = 0; shot < trials(2100, 21000); ++shot) {
    Rig rig(rates[shot % 4]);
    const btQuaternion upright({0, 0, 1}, SIMD_HALF_PI);
    if (shot % 3 == 0) {
      rig.fixed(rig.grid(4, 100), {0, 0, 0}, upright);
    } else {
      rig.fixed(rig.box(400, 0.01F, 400), {0, 0, 0}, upright);
    }
    const btScalar speed = uniform(random, 2, shot % 2 == 0 ? 500 : 40);
    const btScalar distance = uniform(random, 0.4, 1.5);
    auto& body = rig.add(rig.any_shape(shot, uniform(random, 0.03, 0.2), random),
                         {{-distance, 0, 0},
                          0.2F,
                          btVector3(1, 0, uniform(random, -0.5, 0.5)) * speed,
                          vector(random.in_ball()) * 60,
                          random_rotation(random),
                          uniform(random, 0, 1),
                          shot % 5 == 0 ? 0 : uniform(random, 0, 1)});
    rig.weightless();
    const double energy = rig.energy();
    rig.run(distance / speed + 0.1F);
    ASSERT_LT(position(body).x(), 0) << "shot " << shot;
    ASSERT_LT(rig.energy(), energy * 1.001) << "shot " << shot;
  }
}

TEST(Continuous, ASphereReboundsRightAndKeepsTheRestOfTheStep) {
  geometry::Random random(2);
  for (int shot = 0; shot < trials(300, 3000); ++shot) {
    Rig rig(rates[shot % 5]);
    rig.weightless();
    rig.fixed(rig.box(0.04F, 4, 4), {0.02F, 0, 0});
    const btScalar speed = uniform(random, 2, shot % 2 == 0 ? 300 : 10);
    const btScalar distance = uniform(random, 0.01, 0.5);
    auto& ball = rig.add(
        rig.sphere(0.032F),
        {.position = {-0.032F - distance, 0, 0}, .velocity = {speed, 0, 0}, .restitution = 0.5F});
    rig.run(distance / speed + 0.07F);
    ASSERT_NEAR(ball.getLinearVelocity().x(), -speed / 2, speed * 1e-3) << "shot " << shot;
    ASSERT_NEAR(position(ball).x(), -0.032 - (rig.time * speed - distance) / 2, 2e-3)
        << "shot " << shot;
  }
}

void collide_head_on(int seed, int shots) {
  geometry::Random random(seed);
  for (int shot = 0; shot < shots; ++shot) {
    Rig rig(rates[shot % 3]);
    rig.weightless();
    const btScalar speed = uniform(random, 1, shot % 2 == 0 ? 250 : 10);
    const btScalar restitution = shot % 4 == 0 ? 0 : uniform(random, 0, 1);
    for (const int side : {-1, 1}) {
      const auto sign = static_cast<btScalar>(side);
      auto& body = rig.add(rig.any_shape(side < 0 ? shot : shot / 7, 0.2F, random),
                           {{0, 0, 0},
                            uniform(random, 0.2, 5),
                            {-sign * speed, 0, 0},
                            vector(random.in_ball()) * 20,
                            random_rotation(random),
                            0.7F,
                            restitution});
      body.getWorldTransform().setOrigin({sign, 0, 0});
    }
    const double energy = rig.energy();
    const btVector3 momentum = rig.momentum();
    const btVector3 angular_momentum = rig.angular_momentum();
    rig.run(1 / speed + 0.1F);
    ASSERT_GT(rig.bodies[0]->getLinearVelocity().distance({speed, 0, 0}), speed / 1000) << shot;
    ASSERT_LT(rig.energy(), energy * 1.001) << shot;
    ASSERT_LT(rig.momentum().distance(momentum), speed * 1e-4) << shot;
    ASSERT_LT(rig.angular_momentum().distance(angular_momentum), 0.05 * (1 + speed)) << shot;
  }
}

TEST(Continuous, FastBodiesHitEachOtherAndKeepTheirMomentum) {
  collide_head_on(3, trials(490, 4900));
}

// In the last of these shots, the hulls are still 3 mm apart when the axis of their overlap closes.
TEST(Continuous, HullsThatMeetUnderAnotherNormalStillCollide) {
  collide_head_on(39598, 425);
}

TEST(Continuous, RandomBodiesStayInAClosedBoxAndGainNoEnergy) {
  for (int seed = 0; seed < trials(12, 1200); ++seed) {
    geometry::Random random(seed);
    Rig rig(rates[seed % 3]);
    for (int axis = 0; axis < 3; ++axis) {
      btVector3 size(2.2F, 2.2F, 2.2F);
      btVector3 place(0, 0, 0);
      size[axis] = 0.01F;
      place[axis] = 1;
      rig.fixed(rig.box(size.x(), size.y(), size.z()), place);
      rig.fixed(rig.box(size.x(), size.y(), size.z()), -place);
    }
    for (int i = 0; i < 8; ++i) {
      rig.add(rig.any_shape(i + seed, 0.2F, random),
              {vector(glm::dvec3(i & 1, (i >> 1) & 1, i >> 2) - 0.5), uniform(random, 0.1, 3),
               vector(random.in_ball()) * (seed % 2 == 0 ? 300 : 20), vector(random.in_ball()) * 50,
               random_rotation(random), uniform(random, 0, 1), uniform(random, 0, 1)});
    }
    double energy = rig.energy();
    for (int step = 0; step < 120; ++step) {
      rig.step();
      ASSERT_LT(rig.energy(), energy + 0.002 * std::abs(energy) + 0.05) << seed << " " << step;
      energy = rig.energy();
      for (const robust::Body* body : rig.bodies) {
        const btVector3 reach = position(*body).absolute();
        ASSERT_LT(reach[reach.maxAxis()], 1) << seed << " " << step;
      }
    }
  }
}

TEST(Continuous, AThousandPairsAtOnceEachBounceAsIfAlone) {
  for (const btScalar speed : {1.0F, 100.0F}) {
    Rig rig;
    rig.weightless();
    btCollisionShape* ball = rig.sphere(0.05F);
    for (int i = 0; i < 2000; ++i) {
      const btScalar side = i % 2 == 0 ? -1 : 1;
      rig.add(ball, {.position = vector(glm::ivec3(0, i / 2 % 40, i / 80)) +
                                 btVector3(side * (0.05F + speed / 8), 0, 0),
                     .velocity = {-side * speed, 0, 0},
                     .restitution = 0.8F});
    }
    rig.run(0.25F);
    for (const robust::Body* body : rig.bodies) {
      ASSERT_NEAR(std::abs(position(*body).x()), 0.05 + 0.64 * speed / 8, 1e-3 * speed);
      ASSERT_NEAR(std::abs(body->getLinearVelocity().x()), 0.64 * speed, 1e-3 * speed);
    }
  }
}

TEST(Continuous, FrictionActsInAnImpact) {
  Rig rig;
  rig.weightless();
  rig.ground();
  auto& ball = rig.add(rig.sphere(0.05F),
                       {.position = {0, 1, 0}, .velocity = {70, -100, 0}, .restitution = 0.5F});
  rig.run(0.1F);
  // A solid ball that comes to roll keeps five sevenths of its speed.
  EXPECT_NEAR(ball.getLinearVelocity().x(), 50, 0.1);
  EXPECT_NEAR(ball.getLinearVelocity().y(), 50, 0.1);
}

TEST(Continuous, ANearMissIsAMiss) {
  for (const btScalar speed : {1.0F, 3.0F, 200.0F}) {
    Rig rig;
    rig.weightless();
    rig.fixed(rig.box(1, 1, 1), {0, -0.5F, 0});
    auto& ball =
        rig.add(rig.sphere(0.05F), {.position = {-1, 0.051F, 0}, .velocity = {speed, 0, 0}});
    rig.run(2 / speed + 0.1F);
    EXPECT_LT(ball.getLinearVelocity().distance({speed, 0, 0}), 1e-3) << speed;
  }
}

TEST(Continuous, SwitchedOffItLetsBodiesThrough) {
  Rig rig(60, without(&Fixes::continuous_collision));
  rig.fixed(rig.box(0.04F, 4, 4), {0, 0, 0});
  auto& ball = rig.add(rig.sphere(0.032F), {.position = {-1.3F, 0, 0}, .velocity = {50, 0, 0}});
  rig.run(0.2F);
  EXPECT_GT(position(ball).x(), 0);
}

btScalar rebound_ratio(Rig& rig, btCollisionShape* shape, btScalar height) {
  rig.ground();
  auto& body = rig.add(shape, {.position = {0, height + 0.05F, 0}, .restitution = 0.8F});
  btScalar peak = 0;
  rig.run(1, [&] {
    if (rig.time > 0.6) peak = std::max(peak, position(body).y() - 0.05F);
  });
  EXPECT_LT(body.getAngularVelocity().length(), 0.05);
  return peak / height;
}

TEST(Bounce, IsTheSameAtEveryRateAndPhaseForPointsEdgesAndFaces) {
  for (const btScalar rate : rates) {
    for (int i = 0; i < 12; ++i) {
      Rig rig(rate);
      btCollisionShape* shapes[] = {rig.sphere(0.05F), rig.box(0.3F, 0.1F, 0.2F),
                                    rig.shape<btCapsuleShapeX>(0.05F, 0.3F),
                                    rig.shape<btCylinderShape>(btVector3(0.1F, 0.05F, 0.1F))};
      EXPECT_NEAR(rebound_ratio(rig, shapes[i % 4], 1 + 0.009F * static_cast<btScalar>(i)), 0.64,
                  0.003)
          << rate << " Hz, drop " << i;
    }
  }
}

TEST(Bounce, SwitchedOffItDependsOnThePhase) {
  btScalar worst = 0;
  for (int i = 0; i < 10; ++i) {
    Rig rig(60, without(&Fixes::exact_bounce));
    const btScalar ratio =
        rebound_ratio(rig, rig.sphere(0.05F), 1 + 0.01F * static_cast<btScalar>(i));
    worst = std::max(worst, std::abs(ratio - 0.64F));
  }
  EXPECT_GT(worst, 0.02);
  EXPECT_LT(worst, 0.2);
}

TEST(Bounce, EndsInSleep) {
  geometry::Random random(4);
  for (int i = 0; i < trials(21, 140); ++i) {
    Rig rig(rates[i % 3]);
    rig.ground();
    auto& body =
        rig.add(rig.any_shape(i, 0.2F, random),
                {.position = {0, 1, 0}, .rotation = random_rotation(random), .restitution = 0.8F});
    body.setRollingFriction(0.005F);
    body.setSpinningFriction(0.005F);
    rig.run(12);
    EXPECT_FALSE(body.isActive()) << i;
    EXPECT_LT(rig.deepest_overlap(), 1e-3) << i;
  }
}

TEST(Bounce, PassesAlongNewtonsCradle) {
  for (const btScalar rate : rates) {
    Rig rig(rate);
    rig.weightless();
    for (const btScalar x : {-0.5F, 0.1F, 0.2F, 0.3F, 0.4F}) {
      rig.add(rig.sphere(0.05F),
              {.position = {x, 0, 0}, .velocity = {x < 0 ? 2.0F : 0, 0, 0}, .restitution = 1});
    }
    rig.run(0.5F);
    EXPECT_NEAR(rig.bodies.back()->getLinearVelocity().x(), 2, 0.02) << rate;
    EXPECT_NEAR(rig.bodies.front()->getLinearVelocity().x(), 0, 0.02) << rate;
  }
}

TEST(Bounce, AHeavyShotCannotDriveALightPlateThroughAWall) {
  for (const btScalar restitution : {0.0F, 0.7F}) {
    Rig rig;
    rig.weightless();
    rig.fixed(rig.box(0.01F, 4, 4), {0.005F, 0, 0});
    auto& plate = rig.add(rig.box(0.01F, 0.5F, 0.5F),
                          {.position = {-0.1F, 0, 0}, .mass = 0.05F, .restitution = restitution});
    auto& shot = rig.add(
        rig.sphere(0.1F),
        {.position = {-2, 0, 0}, .mass = 50, .velocity = {150, 0, 0}, .restitution = restitution});
    rig.run(0.3F);
    EXPECT_LT(position(plate).x(), -0.003);
    EXPECT_LT(position(shot).x(), position(plate).x() - 0.1);
  }
}

TEST(Sticky, AnImpactEndsInContactAtRest) {
  for (const btScalar rate : rates) {
    Rig rig(rate);
    rig.world->set_material_rule(
        [](auto&, auto&, robust::PairMaterial& material) { material.sticky = true; });
    rig.fixed(rig.box(0.1F, 8, 8), {0.05F, 0, 0});
    auto& ball = rig.add(rig.sphere(0.05F),
                         {.position = {-1, 0, 0}, .velocity = {17, 3, 2}, .restitution = 0.9F});
    while (ball.getLinearVelocity().x() > 1 && rig.time < 1) rig.step();
    EXPECT_NEAR(position(ball).x(), -0.05, 5e-4) << rate;
    EXPECT_LT(ball.getLinearVelocity().length(), 0.01) << rate;
    EXPECT_GT(rig.world->getDispatcher()->getNumManifolds(), 0);
  }
}

}  // namespace
}  // namespace impactlab::test
