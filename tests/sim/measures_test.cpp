#include <gtest/gtest.h>

#include <cmath>

#include "impactlab/frame/measure.hpp"
#include "trial.hpp"

namespace impactlab::sim {
namespace {

std::optional<double> measured(const Trial& trial, const std::string& path) {
  return frame::Measure(path).read(trial.frame());
}

const std::string measured_ball = yard + R"(
  body.ball = { shape = "sphere", radius = 0.1, position = [1, 2.1, 0], restitution = 0.5 })";

TEST(History, ADroppedBallBouncesAndRestsAsNewtonsLawSays) {
  // It lands at 6.26 m/s and leaves at 3.13, 1.57, 0.78 and 0.39; 0.196 is too slow to count.
  const double fall = std::sqrt(2 * 2 / 9.81);
  for (const int rate : {60, 240, 1000}) {
    SCOPED_TRACE(rate);
    Trial trial(measured_ball, "robust", {at_rate(rate)});
    EXPECT_EQ(measured(trial.until(fall - 0.05), "bodies.ball.first_hit_time"), std::nullopt);
    while (trial.time() < 2.5 * fall) {
      trial.step();
      ASSERT_EQ(measured(trial, "bodies.ball.rest_time"), std::nullopt) << trial.time();
    }
    trial.until(4);
    EXPECT_EQ(measured(trial, "bodies.ball.bounces"), 4);
    EXPECT_NEAR(measured(trial, "bodies.ball.first_hit_time").value(), fall, 0.005);
    EXPECT_NEAR(measured(trial, "bodies.ball.first_hit_speed").value(), 9.81 * fall, 0.05);
    EXPECT_NEAR(measured(trial, "bodies.ball.first_hit_point.0").value(), 1, 1e-3);
    EXPECT_NEAR(measured(trial, "bodies.ball.rest_time").value(), 3 * fall, 0.1);
    EXPECT_EQ(trial.first_hit_of(trial.body("ball").id), "ground");
    EXPECT_EQ(measured(trial, "bodies.ground.bounces"), 0);
  }
}

TEST(History, APebbleBouncesOffASlabAndTheSlabDoesNot) {
  const std::string pair = weightless + R"(
    body.slab = { restitution = 1 }
    [body.pebble]
    shape = "sphere"
    radius = 0.05
    mass = 0.1
    position = [-1, 0, 0]
    velocity = [4, 0, 0]
    restitution = 0.5)";
  // The slab leaves at 1.5 × 4 m/s × 0.1 kg over the two masses.
  for (const auto& [mass, bounces] : {std::pair("100", 0), std::pair("1", 1)}) {
    Trial trial(pair, "robust", {{"body.slab.mass", mass}});
    EXPECT_EQ(measured(trial.until(0.5), "bodies.pebble.bounces"), 1) << mass;
    EXPECT_EQ(measured(trial, "bodies.slab.bounces"), bounces) << mass;
  }
}

TEST(History, ABounceOnASeamCountsOnce) {
  Trial trial(R"(
    body.left = { type = "static", size = [2, 1, 2], position = [-1, -0.5, 0], restitution = 1 }
    body.right = { type = "static", size = [2, 1, 2], position = [1, -0.5, 0], restitution = 1 }
    body.crate = { size = [0.4, 0.4, 0.4], position = [0, 2.2, 0], restitution = 0.5 })");
  EXPECT_EQ(measured(trial.until(0.9), "bodies.crate.bounces"), 1);
}

TEST(History, ASlidingCrateRestsWhenFrictionHasStoppedItAndNotOnceItIsPushed) {
  for (const std::string& profile : profiles) {
    SCOPED_TRACE(profile);
    Trial trial(yard + R"(
      body.crate = { size = [1, 0.2, 1], mass = 1, position = [0, 0.1, 0], velocity = [4, 0, 0], friction = 0.5 }
      action.push = { at = 1.5, do = "impulse", body = "crate", impulse = [3, 0, 0] })",
                profile);
    EXPECT_NEAR(measured(trial.until(1.4), "bodies.crate.rest_time").value(), 4 / (0.5 * 9.81),
                0.06);
    EXPECT_EQ(measured(trial, "bodies.crate.bounces"), 0);
    EXPECT_EQ(measured(trial.until(1.6), "bodies.crate.rest_time"), std::nullopt);
  }
}

TEST(Regions, NothingIsTooFastForAThinOne) {
  Trial trial(weightless + R"(
    body.ball = { shape = "sphere", radius = 0.05, velocity = [100, 0, 0] }
    projectile.shot = { position = [0, 0.3, 0], velocity = [900, 0, 0] }
    region.pane = { position = [5.5, 0, 0], size = [1, 1, 0.01], rotation = [0, 90, 0] }
    region.beside = { position = [5.5, 0, 0.6], size = [0.01, 1, 1] }
    region.end = { shape = "sphere", position = [50, 1, 0], radius = 2 })");
  trial.until(0.5);
  EXPECT_EQ(measured(trial, "bodies.ball.passed.pane"), 1);
  EXPECT_EQ(measured(trial, "projectiles.shot.passed.pane"), 1);
  EXPECT_EQ(measured(trial, "regions.pane.passed"), 2);
  EXPECT_EQ(measured(trial, "regions.pane.inside"), 0);
  EXPECT_NEAR(measured(trial, "bodies.ball.entry_time.pane").value(), 0.05495, 1e-5);
  EXPECT_EQ(measured(trial, "bodies.ball.entered.beside"), 0);
  EXPECT_EQ(measured(trial, "bodies.ball.entry_time.beside"), std::nullopt);
  EXPECT_EQ(measured(trial, "bodies.ball.inside.end"), 1);
  EXPECT_EQ(measured(trial, "bodies.ball.passed.end"), 0);
  EXPECT_NEAR(measured(trial, "bodies.ball.entry_time.end").value(), (50 - std::sqrt(3)) / 100,
              1e-4);
  EXPECT_NEAR(measured(trial, "bodies.ball.distance.end").value(), 1, 1e-3);
}

TEST(Regions, WhatTurnsBackHasNotPassed) {
  Trial trial(measured_ball + "\nregion.low = { position = [1, 0, 0] }");
  trial.until(0.95);
  EXPECT_EQ(measured(trial, "bodies.ball.entered.low"), 1);
  EXPECT_EQ(measured(trial, "bodies.ball.inside.low"), 0);
  EXPECT_EQ(measured(trial, "bodies.ball.passed.low"), 0);
}

TEST(Regions, AThrownCopyThatBlowsUpHasEndedWhereItWas) {
  Trial trial(weightless + R"(
    body.bomb = { shape = "sphere", placed = false, velocity = [4, 0, 0], explosive = { fuse = 0.5 } }
    action.lob = { at = 0.1, do = "throw", body = "bomb" }
    region.room = { position = [2, 0, 0] })");
  trial.until(2);
  EXPECT_EQ(measured(trial, "bodies.bomb/0.speed"), std::nullopt);
  EXPECT_EQ(measured(trial, "bodies.bomb.inside.room"), 1);
  EXPECT_EQ(measured(trial, "bodies.bomb/0.inside.room"), 1);
  EXPECT_EQ(measured(trial, "bodies.bomb/1.inside.room"), 0);
}

TEST(Standing, FallsWithEachCopyThatShatters) {
  Trial trial(weightless + R"(
    body.pane = { breakable = { pieces = 3 }, repeat = { count = [4, 1, 1], spacing = [3, 0, 0] } }
    action.first = { at = 0, do = "shatter", body = "pane/1" }
    action.rest = { at = 0.1, do = "shatter", body = "pane" })");
  EXPECT_EQ(measured(trial, "breakables.pane.standing"), 0.75);
  EXPECT_NEAR(measured(trial, "bodies.pane/0.distance.pane/3").value(), 9, 1e-5);
  EXPECT_EQ(measured(trial.until(0.2), "breakables.pane.standing"), 0);
}

const std::string anchored_slab = yard + R"(
  [body.slab]
  size = [1, 1.5, 0.1]
  position = [0, 0.75, 0]
  restitution = 1
  breakable = { substance = "concrete", pieces = 20, max_pieces = 40, anchors = ["ground"] }
)";

TEST(Standing, IsTheMassOfABondedBodyThatIsHeldOrInItsPlace) {
  Trial trial(anchored_slab + "repeat = { count = [2, 1, 1], spacing = [40, 0, 0] }");
  EXPECT_EQ(measured(trial.until(0.1), "breakables.slab.standing"), 1);
  trial.apply(Explode{{20, 1.3, 0.2}, 0.6});
  trial.until(1);
  double held = 0;
  for (const frame::Body& body : trial.frame().bodies)
    held += body.info->held ? body.info->mass : 0;
  const double both = 2 * 0.15 * 2400;
  ASSERT_LT(held, 0.95 * both);
  EXPECT_NEAR(measured(trial, "breakables.slab.standing").value(), held / both, 0.01);
}

TEST(Standing, OutlastsTheAnchorUntilTheBodyHasLeftItsPlace) {
  Trial trial(anchored_slab + R"([action.sink]
    do = "remove"
    body = "ground"
    at = 0.1)");
  // A fall of 5 cm takes 0.101 s.
  EXPECT_EQ(measured(trial.until(0.17), "bodies.slab.held"), 0);
  EXPECT_EQ(measured(trial, "breakables.slab.standing"), 1);
  EXPECT_EQ(measured(trial.until(0.24), "breakables.slab.standing"), 0);
}

TEST(Standing, IsTheLargestPartOfWhatWasNeverHeld) {
  Trial trial(anchored_slab, "robust",
              {{"body.slab.breakable.anchors", "[]"}, {"body.slab.position.1", "20"}});
  EXPECT_EQ(measured(trial.until(0.3), "breakables.slab.standing"), 1);
  trial.apply(Explode{{0, 20, 0.2}, 0.6});
  const double largest = trial.until(0.4).body("slab").info->mass / (0.15 * 2400);
  ASSERT_LT(largest, 0.95);
  EXPECT_NEAR(measured(trial, "breakables.slab.standing").value(), largest, 1e-5);
}

TEST(History, ABallBouncesOffAPaneThatHoldsAndNotOffOneThatGivesWay) {
  const std::string range = weightless + R"(
    body.sill = { type = "static", size = [1, 0.1, 0.1], position = [0, -0.35, 0] }
    body.ball = { shape = "sphere", radius = 0.03, position = [0, 0, -0.1], restitution = 0.8 }
    [body.pane]
    size = [0.6, 0.6, 0.004]
    restitution = 1
    breakable = { substance = "glass", pieces = 20, max_pieces = 40, anchors = ["sill"] })";
  Trial soft(range, "robust", {{"body.ball.mass", "0.005"}, {"body.ball.velocity.2", "0.5"}});
  EXPECT_EQ(measured(soft.until(0.3), "bodies.ball.bounces"), 1);
  EXPECT_EQ(measured(soft, "bodies.pane.bounces"), 0);
  EXPECT_EQ(measured(soft, "bodies.pane.rest_time"), 0);
  EXPECT_NEAR(measured(soft, "bodies.pane.first_hit_time").value(), 0.068 / 0.5, 0.005);

  Trial hard(range, "robust", {{"body.ball.mass", "1"}, {"body.ball.velocity.2", "15"}});
  ASSERT_GT(hard.until(0.1).body("ball").pose.position.z, 0.5);
  EXPECT_EQ(measured(hard, "bodies.ball.bounces"), 0);
  EXPECT_NEAR(measured(hard, "bodies.ball.first_hit_speed").value(), 15, 0.1);
}

}  // namespace
}  // namespace impactlab::sim
