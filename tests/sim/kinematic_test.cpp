#include <gtest/gtest.h>

#include <numbers>

#include "trial.hpp"

namespace impactlab::sim {
namespace {

/// A belt that carries a crate along X at 0.5 m/s.
const std::string belt = R"(
    body.crate = { size = [0.2, 0.2, 0.2], position = [0, 0.2, 0], friction = 1 }
    [body.belt]
    type = "kinematic"
    size = [20, 0.2, 2]
    velocity = [0.5, 0, 0]
    friction = 1
)";

const std::string hinged_door = R"([body.door]
    type = "kinematic"
    size = [1, 2, 0.05]
    position = [0.5, 0, 0]
    pivot = [0, 0, 0]
    motion = { keyframes = [{ at = 2, turn = [0, 90, 0] }] }
)";

TEST(Kinematic, SteadyMotionTurnsAboutThePivot) {
  for (const std::string& profile : profiles) {
    Trial trial(hinged_door, profile,
                {{"body.door.motion", "false"}, {"body.door.angular_velocity", "[0, 2, 0]"}});
    const frame::Body door = trial.until(1).body("door");
    EXPECT_LT(
        glm::distance(door.pose.position, glm::vec3(0.5 * std::cos(2), 0, -0.5 * std::sin(2))),
        1e-5)
        << profile;
    EXPECT_NEAR(door.angular_velocity.y, 2, 0.01) << profile;
  }
}

TEST(Kinematic, KeyframesAreEasedAndPlayOnceInALoopOrBackAndForth) {
  const auto angle = [](const char* playback, double time) {
    const glm::vec3 place = Trial(hinged_door, "recipe", {{"body.door.motion.playback", playback}})
                                .until(time)
                                .body("door")
                                .pose.position;
    return glm::degrees(std::atan2(-place.z, place.x));
  };
  const double quarter = 90 * (3.0 / 16 - 2.0 / 64);
  EXPECT_NEAR(angle("once", 0.5), quarter, 1e-3);
  EXPECT_NEAR(angle("once", 2.5), 90, 1e-3);
  EXPECT_NEAR(angle("loop", 2.5), quarter, 1e-3);
  EXPECT_NEAR(angle("back_and_forth", 2.5), 90 - quarter, 1e-3);
}

TEST(Kinematic, EachWayOfMovingABeltHasItsEffect) {
  for (const std::string profile : {"recipe", "robust"}) {
    Trial both(belt, profile);
    EXPECT_NEAR(both.until(5).body("crate").velocity.x, 0.5, 0.01) << profile;

    Trial teleported(belt, profile, {{"body.belt.motion.method", "teleport"}});
    EXPECT_NEAR(teleported.until(1).body("belt").pose.position.x, 0.5, 1e-5) << profile;
    EXPECT_NEAR(teleported.body("crate").pose.position.x, 0, 0.01) << profile;

    Trial overridden(belt, profile, {{"body.belt.motion.method", "transform_only"}});
    EXPECT_NEAR(overridden.until(1).body("belt").pose.position.x, profile == "robust" ? 0.5 : 0,
                1e-5)
        << profile;
  }
}

TEST(Kinematic, ASlowBodyThatMaySleepLeavesItsLoadBehind) {
  Trial trial(belt, "stock");
  const float asleep_at = trial.until(4.5).body("crate").pose.position.x;
  EXPECT_EQ(trial.until(5).body("crate").pose.position.x, asleep_at);
  EXPECT_NEAR(trial.body("belt").pose.position.x, 2.5, 1e-5);
}

TEST(Kinematic, ALiftWakesAndCarriesWhatSleptOnIt) {
  Trial trial(belt, "robust",
              {{"body.belt.velocity", "[0, 0, 0]"},
               {"body.belt.motion.keyframes", "[{ at = 3 }, { at = 5, move = [0, -1, 0] }]"}});
  EXPECT_TRUE(trial.until(2.9).body("crate").asleep);
  EXPECT_NEAR(trial.until(4).body("crate").pose.position.y, -0.3, 0.002);
}

TEST(Kinematic, MovedWhilePausedItIsFoundByRaysOnlyIfItsBoxIsRefreshed) {
  for (const std::string& profile : profiles) {
    for (const bool refresh : {false, true}) {
      Trial trial(hinged_door + "[ray.r]\nfrom = [-1, 0, -0.7]\nto = [1, 0, -0.7]", profile,
                  {{"body.door.motion.manual", "0"},
                   {"body.door.motion.refresh_box", refresh ? "true" : "false"}});
      trial.until(0.1).apply(SetParameter{"body.door.motion.manual", "1"});
      trial.apply(MoveNow{});
      EXPECT_NEAR(trial.body("door").pose.position.z, -0.5, 1e-5);
      EXPECT_EQ(trial.frame().rays.at(0).body != frame::no_body, refresh) << profile;
      trial.step();
      EXPECT_NE(trial.frame().rays.at(0).body, frame::no_body) << profile;
      EXPECT_LT(glm::length(trial.body("door").angular_velocity), 1e-3) << profile;
    }
  }
}

TEST(Kinematic, TheHandMovesADoorAlongItsPathOnly) {
  Trial trial(hinged_door);
  trial.apply(Grab{"door", {0.5, 0, 0}});
  trial.apply(Drag{{2, 0.5, -2}});
  const float diagonal = std::numbers::sqrt2_v<float> / 4;
  EXPECT_LT(glm::distance(trial.until(1).body("door").pose.position, {diagonal, 0, -diagonal}),
            0.005);
}

TEST(Kinematic, ADoorStrikesABallToOnePlusRestitutionTimesItsSpeedAtEveryRate) {
  for (const int rate : {30, 60, 240, 5000}) {
    Trial trial("extends = 'pitfalls/door_strike'", "robust", {at_rate(rate)});
    EXPECT_NEAR(glm::length(trial.until(0.6).body("ball").velocity), 2.4, 0.12) << rate;
  }
}

TEST(Kinematic, ASqueezedBodyStaysOutOfTheWallAndIsNotShotAway) {
  for (const int rate : {30, 60, 1000}) {
    for (const char* shape :
         {"shape = 'box'\nsize = [0.3, 0.3, 0.3]", "shape = 'sphere'\nradius = 0.15",
          "shape = 'cylinder'\nradius = 0.15\nheight = 0.3"}) {
      Trial trial(std::string("extends = 'pitfalls/squeeze'\n[body.crate]\n") + shape, "robust",
                  {at_rate(rate)});
      float deepest = 0;
      float fastest = 0;
      while (trial.time() < 3) {
        trial.step();
        const frame::Body crate = trial.body("crate");
        deepest = std::max(deepest, crate.pose.position.x - 0.85F);
        fastest = std::max(fastest, glm::length(crate.velocity));
      }
      EXPECT_LT(deepest, 0.002) << rate << " Hz, " << shape;
      EXPECT_LT(fastest, 0.5 + 1) << rate << " Hz, " << shape;
    }
  }
}

}  // namespace
}  // namespace impactlab::sim
