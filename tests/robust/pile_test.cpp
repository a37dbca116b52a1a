#include <gtest/gtest.h>

#include "robust/content.hpp"
#include "robust/piles.hpp"
#include "support/environment.hpp"

namespace impactlab::test {
namespace {

void keep_awake(const Rig& rig) {
  for (robust::Body* body : rig.bodies) body->forceActivationState(DISABLE_DEACTIVATION);
}

TEST(Piles, ThePyramidsTopStaysPut) {
  Rig rig;
  build_pyramid(rig, trials(10, 15));
  keep_awake(rig);
  const btVector3 start = position(*rig.bodies.back());
  btScalar farthest = 0;
  rig.run(10, [&] { farthest = std::max(farthest, position(*rig.bodies.back()).distance(start)); });
  EXPECT_LT(farthest, 0.02);
  EXPECT_LT(rig.deepest_overlap(), 0.001);
}

TEST(Piles, ATowerStandsAndSleeps) {
  for (const btScalar rate : {30.0F, 60.0F, 1000.0F}) {
    Rig rig(rate);
    rig.ground();
    for (btScalar y = 0.25F; y < 7.5F; y += 0.5F) rig.add(rig.box(0.5F, 0.5F, 0.5F), {{0, y, 0}});
    rig.run(8);
    EXPECT_LT(position(*rig.bodies.back()).distance({0, 7.25F, 0}), 0.02) << rate;
    EXPECT_EQ(rig.awake_count(), 0) << rate;
  }
}

TEST(Piles, DebrisStaysInThePitAndComesToRest) {
  Rig rig;
  build_debris(rig, 600, 2.1F);
  rig.run(10);
  EXPECT_LT(rig.deepest_overlap(), 0.005);
  EXPECT_EQ(rig.awake_count(), 0);
  for (const robust::Body* body : rig.bodies) {
    const btVector3& place = position(*body);
    ASSERT_TRUE(std::abs(place.x()) < 1.05 && place.y() > 0 && std::abs(place.z()) < 2);
  }
}

TEST(Piles, ThreadsAndInstructionSetsChangeNoBit) {
  const auto final_poses = [](int threads, bool portable) {
    Rig rig(60, {}, threads);
    rig.world->set_portable_instructions(portable);
    build_debris(rig, 800, 7);
    rig.add(rig.sphere(0.3F),
            {.position = {0, 9, 0}, .mass = 500, .velocity = {0, -9, 0}, .restitution = 0.5F});
    build_ragdoll(rig, btTransform(btQuaternion({1, 0, 0}, 1), {20, 2, 0}), {3, 0, 0});
    rig.run(1.5F);
    std::vector<btScalar> numbers;
    for (const robust::Body* body : rig.bodies) {
      numbers.insert(numbers.end(),
                     {position(*body).x(), position(*body).y(), body->getOrientation().w()});
    }
    return numbers;
  };
  const std::vector<btScalar> expected = final_poses(1, false);
  EXPECT_TRUE(final_poses(4, false) == expected);
  EXPECT_TRUE(final_poses(2, true) == expected);
}

TEST(Piles, AHeavyCrateRestsOnALightPlateInALargeOne) {
  Rig rig;
  build_pyramid(rig, 10);
  const btVector3 top = position(*rig.bodies.back());
  rig.add(rig.box(1, 0.1F, 1), {top + btVector3(0, 0.55F, 0), 0.005F});
  const auto& crate = rig.add(rig.box(1, 1, 1), {top + btVector3(0, 1.3F, 0), 5});
  btScalar lowest = HUGE_VALF;
  rig.run(2,
          [&] { lowest = std::min(lowest, position(crate).y() - position(*rig.bodies[384]).y()); });
  EXPECT_GT(lowest, 1.1 - 0.005);
}

TEST(Piles, CopiesAtOnePointHaveContactsInProportion) {
  Rig rig;
  btCollisionShape* ball = rig.sphere(0.1F);
  for (int i = 0; i < 600; ++i) rig.add(ball, {});
  rig.step();
  EXPECT_LE(rig.world->getDispatcher()->getNumManifolds(),
            600 * rig.world->settings().max_partners);
  EXPECT_GT(rig.world->over_budget(), 0);
}

TEST(Splinters, StayInTheYardAndSleep) {
  for (int seed = 0; seed < trials(2, 20); ++seed) {
    geometry::Random random(seed);
    Rig rig;
    rig.fixed(rig.box(2000, 0.02F, 2000), {0, -0.01F, 0});
    rig.fixed(rig.box(2000, 400, 0.02F), {0, 200, -1.5F});
    build_splinters(rig, 500, random);
    for (robust::Body* body : rig.bodies) {
      const btVector3 away = position(*body) - btVector3(0, 0.3F, 0.5F);
      body->setLinearVelocity(away.normalized() * 15 / away.length2() +
                              vector(random.in_ball()) * 2);
      body->setAngularVelocity(vector(random.in_ball()) * 40);
    }
    rig.run(10);
    EXPECT_EQ(rig.awake_count(), 0) << seed;
    EXPECT_LT(rig.deepest_overlap(), 0.002) << seed;
    for (const robust::Body* body : rig.bodies) {
      ASSERT_TRUE(position(*body).y() > 0 && position(*body).z() > -1.5) << seed;
    }
  }
}

TEST(Splinters, HaveFewPairsWhileTheyBurstAndAllOnceTheyStop) {
  geometry::Random random(1);
  Rig rig(240);
  rig.weightless();
  build_splinters(rig, 500, random);
  for (robust::Body* body : rig.bodies) body->setLinearVelocity(vector(random.in_ball()) * 40);
  rig.step();
  const btOverlappingPairCache& pairs = *rig.world->getPairCache();
  EXPECT_LT(pairs.getNumOverlappingPairs(), 500 * 8);
  EXPECT_GT(rig.world->over_budget(), 0);

  for (robust::Body* body : rig.bodies) {
    body->setLinearVelocity({0, 0, 0});
    body->setAngularVelocity({0, 0, 0});
  }
  rig.run(2);
  EXPECT_LT(rig.deepest_overlap(), 0.002);
}

TEST(Splinters, OneThatSpinsDoesNotPassThroughALoosePanelOfManyPieces) {
  for (int seed = 0; seed < trials(10, 200); ++seed) {
    geometry::Random random(seed);
    Rig rig;
    rig.weightless();
    auto* tiles = rig.shape<btCompoundShape>();
    for (int i = 0; i < 100; ++i) {
      const auto [row, column] = std::div(i, 10);
      const btVector3 place = vector(glm::dvec3(column - 4.5, row - 4.5, 0) * 0.2);
      tiles->addChildShape(btTransform(btQuaternion::getIdentity(), place),
                           rig.box(0.2F, 0.2F, 0.01F));
    }
    const auto add_panel = [&] {
      return &rig.add(tiles, {.mass = 50, .spin = vector(random.in_ball())});
    };
    // Either may be the first of the pair.
    const robust::Body* panel = seed % 2 == 0 ? add_panel() : nullptr;
    const robust::Body& splinter =
        rig.add(rig.box(0.01F, 0.1F, 0.01F),
                {.position = btVector3(0, 0, 0.6F) + vector(random.in_ball()) * 0.4F,
                 .mass = 0.01F,
                 .velocity = {0, 0, -60},
                 .spin = vector(random.in_ball()) * 300});
    if (panel == nullptr) panel = add_panel();
    rig.run(0.05F);
    EXPECT_GT(btDot(position(splinter) - position(*panel),
                    quatRotate(panel->getOrientation(), btVector3(0, 0, 1))),
              0)
        << seed;
  }
}

TEST(Splinters, OneThatLeansOnAWallStopsRocking) {
  Rig rig;
  rig.ground();
  rig.fixed(rig.box(1, 2, 2), {-0.5F, 1, 0});
  // Its belly hangs below the line between its tips, so it is a pendulum.
  btCollisionShape* splinter =
      rig.hull({{0.2F, 0, 0}, {0, 0.5F, 0}, {0.07F, 0.24F, 0.01F}, {0.07F, 0.24F, -0.01F}});
  rig.add(splinter, {.mass = 0.05F, .spin = {-4, 10, 0}, .friction = 0.7F});
  rig.run(10);
  EXPECT_EQ(rig.awake_count(), 0);
  EXPECT_GT(position(*rig.bodies[0]).y(), 0.2);
}

TEST(Splinters, DoNotSpringApartAndKeepTheirAngularMomentum) {
  for (const btScalar spin : {0.0F, 3.0F}) {
    geometry::Random random(1);
    Rig rig;
    rig.weightless();
    build_splinters(rig, 300, random);
    for (robust::Body* body : rig.bodies) {
      body->setAngularVelocity({0, spin, 0});
      body->setLinearVelocity(body->getAngularVelocity().cross(position(*body)));
    }
    const double energy = rig.energy();
    const btVector3 momentum = rig.angular_momentum();
    rig.run(1);
    EXPECT_LE(rig.energy(), energy * 1.001 + 1e-9);
    EXPECT_LE(rig.angular_momentum().distance(momentum), momentum.length() / 200 + 1e-6);
  }
}

TEST(Piles, AnOverlapIsRemovedWithoutAddingEnergy) {
  Rig rig;
  rig.weightless();
  auto& first = rig.add(rig.box(1, 1, 1), {});
  auto& second = rig.add(rig.box(1, 1, 1), {{0.6F, 0.1F, 0}});
  rig.run(2);
  EXPECT_LT(rig.deepest_overlap(), 1e-3);
  EXPECT_LT(position(first).distance(position(second)), 1.1);
  EXPECT_LT(rig.energy(), 1e-3);
}

}  // namespace
}  // namespace impactlab::test
