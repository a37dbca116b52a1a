#include <fmt/core.h>
#include <gtest/gtest.h>
#include <malloc.h>

#include "support/environment.hpp"
#include "trial.hpp"

namespace impactlab::sim {
namespace {

using frame::EventType;

/// A ball of 1 kg is thrown at the face x = 1 of a wall.
const std::string ball_at_wall = R"(
    body.wall = { type = "static", size = [0.2, 20, 20], position = [1.1, 0, 0], restitution = 1 }
    [body.ball]
    shape = "sphere"
    radius = 0.1
    mass = 1
    velocity = [12, 1, 2]
    restitution = 0.8
    sticky = { break_force = 15 }
)";

TEST(Sticky, AnImpactLinksWithoutAGapAndTheBodyStaysPutAndSleeps) {
  for (const int rate : {30, 60, 1000}) {
    for (const char* speed : {"5", "12", "200"}) {
      Trial trial(ball_at_wall, "robust", {at_rate(rate), {"body.ball.speed", speed}});
      while (trial.events().empty() && trial.time() < 1) trial.step();
      const glm::vec3 stuck = trial.body("ball").pose.position;
      EXPECT_NEAR(stuck.x, 0.9, 0.001) << rate << " Hz, " << speed;
      const frame::Body later = trial.until(10).body("ball");
      EXPECT_LT(glm::distance(later.pose.position, stuck), 0.001) << rate << " Hz, " << speed;
      EXPECT_TRUE(later.asleep);
      ASSERT_EQ(trial.events().size(), 1U) << rate << " Hz, " << speed;
      EXPECT_EQ(trial.events()[0].a + " " + trial.events()[0].b, "ball wall");
    }
  }
}

TEST(Sticky, DoesNotCreepEvenWhileAwake) {
  Trial trial(ball_at_wall, "robust", {{"world.sleeping", "false"}});
  const glm::vec3 stuck = trial.until(0.2).body("ball").pose.position;
  EXPECT_LT(glm::distance(trial.until(10.2).body("ball").pose.position, stuck), 0.001);
}

TEST(Sticky, LetsGoAtItsForceInTensionAndShearButNotInCompression) {
  for (const int rate : {30, 240, 2000}) {
    for (const auto& [gravity, breaks] : {std::pair{"[-14.3, 0, 0]", false},
                                          {"[-15.7, 0, 0]", true},
                                          {"[0, -14.3, 0]", false},
                                          {"[0, -15.7, 0]", true},
                                          {"[500, 0, 0]", false}}) {
      Trial trial(weightless + ball_at_wall, "robust", {at_rate(rate)});
      trial.until(0.3).apply(SetParameter{"world.gravity", gravity});
      EXPECT_EQ(trial.until(0.8).count(EventType::snap), breaks ? 1 : 0)
          << rate << " Hz, " << gravity;
    }
  }
}

TEST(Sticky, APairSticksAgainOnlyAfterItHasParted) {
  Trial trial(weightless + ball_at_wall);
  trial.until(0.3).apply(SetParameter{"world.gravity", "[5, -20, 0]"});
  EXPECT_EQ(trial.until(0.8).count(EventType::stick), 1);
  EXPECT_NEAR(trial.body("ball").pose.position.x, 0.9, 0.001);
  trial.apply(SetParameter{"world.gravity", "[3, 0, 0]"});
  trial.apply(SetParameter{"body.ball.velocity", "[-1, 0, 0]"});
  EXPECT_EQ(trial.until(2).count(EventType::stick), 2);
}

TEST(Sticky, TwoBodiesGoOnTogetherWithTheirMomentum) {
  Trial trial(weightless + R"(
      body.ball = { shape = "sphere", radius = 0.1, mass = 1, velocity = [20, 0, 0], restitution = 1, sticky = { break_force = 5 } }
      body.crate = { size = [0.4, 0.4, 0.4], mass = 3, position = [1, 0, 0], restitution = 1 })");
  EXPECT_NEAR(trial.until(1).body("crate").velocity.x, 5, 0.01);
  EXPECT_NEAR(trial.body("ball").velocity.x, 5, 0.01);
  EXPECT_EQ(trial.frame().metrics.links, 1);
}

TEST(Sticky, ChoosesItsPartners) {
  for (const std::string& profile : profiles) {
    for (const std::string to : {"dynamic", "static"}) {
      Trial trial(ball_at_wall, profile, {{"body.ball.sticky.to", to}, at_rate(240)});
      EXPECT_EQ(trial.until(0.5).count(EventType::stick), to == "static" ? 1 : 0) << profile;
    }
  }
}

TEST(Sticky, ChangingTheStrengthReachesLinksThatAreAsleep) {
  Trial trial(ball_at_wall);
  trial.until(3).apply(SetParameter{"body.ball.sticky.break_force", "5"});
  EXPECT_EQ(trial.until(3.5).count(EventType::snap), 1);
}

TEST(Sticky, TheHandPullsABodyOff) {
  Trial trial(ball_at_wall);
  trial.until(3).apply(Grab{"ball", {0, 0, 0}});
  trial.apply(Drag{{0, 0, 0}});
  EXPECT_LT(glm::length(trial.until(4).body("ball").pose.position), 0.05);
}

TEST(Sticky, AThrowSticksWhereverInAStepItArrivesAndAWeightOnTheFloorStaysStuck) {
  for (int phase = 0; phase < 40; ++phase) {
    Trial trial(yard + fmt::format(R"(
        body.ceiling = {{ type = "static", size = [9, 1, 9], position = [0, 2.5, 0] }}
        body.up = {{ shape = "sphere", radius = 0.1, mass = 1, position = [0, {0}, 0], velocity = [1, 5, 0], sticky = {{ break_force = 20 }} }}
        body.down = {{ shape = "sphere", radius = 0.1, mass = 9, position = [2, {0}, 0], sticky = {{ break_force = 20 }} }})",
                                   1 + 0.004 * phase),
                "robust", {at_rate(phase % 2 == 0 ? 30 : 60)});
    EXPECT_NEAR(trial.until(1.5).body("up").pose.position.y, 1.9, 5e-4) << phase;
    EXPECT_EQ(trial.count(EventType::stick), 2) << phase;
    EXPECT_EQ(trial.count(EventType::snap), 0) << phase;
  }
}

TEST(Sticky, TheRecipeNeverLetsGoOfAWall) {
  Trial trial(ball_at_wall, "recipe", {at_rate(240)});
  trial.until(0.3).apply(SetParameter{"world.gravity", "[-5000, 0, 0]"});
  EXPECT_EQ(trial.until(1).frame().metrics.links, 1);
}

TEST(Sticky, TheRecipesStrengthFollowsTheRateAndBrokenPairsPassThroughEachOther) {
  // The link holds an impulse of 0.01 x 11 N s, and the ball weighs 9.81 N.
  const std::string text = yard + R"(
      body.crate = { mass = 10, position = [0, 2.5, 0] }
      joint.hook = { a = "crate" }
      body.ball = { shape = "sphere", radius = 0.1, mass = 1, position = [0, 1.900001, 0], sticky = { strength = 0.01, to = "dynamic" } })";
  EXPECT_EQ(Trial(text, "recipe", {at_rate(240)}).until(1).count(EventType::snap), 0);
  Trial slow(text, "recipe", {at_rate(60)});
  EXPECT_EQ(slow.until(1).count(EventType::snap), 1);
  slow.apply(SetParameter{"body.ball.velocity", "[0, 12, 0]"});
  EXPECT_GT(slow.until(2).body("ball").pose.position.y, 4);
}

TEST(Sticky, AClumpOfTwoHundredComesToRest) {
  // The shaft makes one clump of the 207 balls; in the open, they form rods that roll away.
  Trial trial(yard + R"([body.ball]
      shape = "sphere"
      radius = 0.1
      mass = 0.5
      position = [0, 0.3, 0]
      repeat = { count = [3, 23, 3], spacing = [0.3, 0.3, 0.3], jitter = [0.05, 0.04, 0.05] }
      sticky = { break_force = 2000, to = "dynamic" }
      [body.end]
      type = "static"
      size = [0.1, 9, 1]
      position = [0, 4.5, 0]
      repeat = { count = [2, 1, 1], spacing = [1.1, 0, 0] }
      [body.side]
      type = "static"
      size = [1, 9, 0.1]
      position = [0, 4.5, 0]
      repeat = { count = [1, 1, 2], spacing = [0, 0, 1.1] })");
  const double energy = trial.frame().metrics.potential_energy;
  for (double time = 0.25; time <= 6; time += 0.25) {
    const frame::Metrics metrics = trial.until(time).frame().metrics;
    ASSERT_LT(metrics.kinetic_energy + metrics.potential_energy, 1.001 * energy) << time;
  }
  const frame::Metrics end = trial.frame().metrics;
  EXPECT_GE(end.links, 195);
  EXPECT_EQ(end.awake, 0);
}

TEST(Sticky, TenThousandLinksMadeAndBrokenLeaveMemoryFlat) {
  // Gravity throws a hundred balls at the wall and tears them off again, over and over.
  Trial trial(weightless + ball_at_wall, "robust",
              {{"body.ball.repeat", "{ count = [1, 10, 10], spacing = [0, 0.5, 0.5] }"},
               {"body.ball.position", "[0.8, 0, 0]"},
               {"body.ball.velocity", "[0, 0, 0]"}});
  const auto cycle = [&](int times) {
    for (int turn = 0; turn < times; ++turn) {
      trial.apply(SetParameter{"world.gravity", "[100, 0, 0]"});
      trial.until(trial.time() + 0.25).apply(SetParameter{"world.gravity", "[-30, 0, 0]"});
      trial.until(trial.time() + 0.1);
    }
    // The log of events is the one thing that is meant to grow.
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd) -
           static_cast<double>(trial.events().capacity() * sizeof(frame::Event));
  };
  const double early = cycle(5);
  const double late = cycle(95);
  EXPECT_EQ(trial.count(EventType::snap), 10000);
  EXPECT_LT(late - early, 200e3);  // Each link alone takes over a kilobyte.
}

TEST(Sticky, AGrenadeRidesOnASwingingDoorAndBlowsItApart) {
  for (const std::string profile : {"recipe", "robust"}) {
    Trial trial("extends = 'sticky_grenade'", profile);
    const auto on_door = [&](double time) {
      trial.until(time);
      return trial.body("door").pose.to_local(trial.body("grenade").pose.position);
    };
    const glm::vec3 early = on_door(0.8);
    const glm::vec3 start = trial.body("grenade").pose.position;
    // The recipe's link is as soft as Bullet's solver leaves it.
    EXPECT_LT(glm::distance(on_door(1.8), early), profile == "robust" ? 0.001 : 0.1) << profile;
    EXPECT_GT(glm::distance(trial.body("grenade").pose.position, start), 0.3) << profile;
    EXPECT_EQ(trial.until(3).frame().metrics.splinters, 200) << profile;
  }
}

}  // namespace
}  // namespace impactlab::sim
