#include <gtest/gtest.h>

#include "trial.hpp"

namespace impactlab::sim {
namespace {

const std::string hard_floor = R"([body.floor]
type = "static"
shape = "box"
size = [100, 1, 100]
position = [0, -0.5, 0]
restitution = 1
friction = 1
material = "concrete"
)";

std::vector<frame::Impact> impacts_until(Trial& trial, double moment) {
  std::vector<frame::Impact> all;
  while (trial.time() < moment) {
    const double start = trial.time();
    trial.step();
    for (const frame::Impact& impact : trial.frame().impacts) {
      EXPECT_GE(impact.time, start);
      EXPECT_LT(impact.time, trial.time());
      all.push_back(impact);
    }
  }
  return all;
}

const std::string dropped_ball = hard_floor + R"([body.ball]
shape = "sphere"
radius = 0.1
mass = 2
position = [0, 2.1, 0]
restitution = 0.6
material = "rubber"
)";

TEST(Impacts, ADroppedBallMakesOneForEachBounce) {
  const double speed = std::sqrt(2 * 9.81 * 2);
  for (const std::string& profile : profiles) {
    for (const int rate : {60, 240, 1000}) {
      SCOPED_TRACE(profile + " at " + std::to_string(rate));
      Trial trial(dropped_ball, profile, {at_rate(rate)});
      const auto impacts = impacts_until(trial, 5);
      ASSERT_FALSE(impacts.empty());
      const frame::Impact& first = impacts.front();
      EXPECT_NEAR(first.time, speed / 9.81, 1.5 / rate);
      EXPECT_NEAR(first.closing_speed, speed, 2 * 9.81 / rate + 0.03);
      EXPECT_NEAR(first.energy(), 2 * 9.81 * 2, 4);
      EXPECT_NEAR(first.normal.y, -1, 1e-3);
      EXPECT_EQ(first.material_a, frame::Material::concrete);
      EXPECT_EQ(first.material_b, frame::Material::rubber);
      EXPECT_LT(impacts.back().time, 3);

      // The ball's own path says how often it was thrown back up.
      Trial again(dropped_ball, profile, {at_rate(rate)});
      int rises = 0;
      for (float before = 0; again.time() < 5;) {
        again.step();
        const float now = again.body("ball").velocity.y;
        if (std::exchange(before, now) <= 0 && now > 0.5F) ++rises;
      }
      const auto lively = std::ranges::count_if(
          impacts, [](const frame::Impact& impact) { return impact.parting_speed > 0.5F; });
      EXPECT_NEAR(static_cast<double>(lively), rises, rate == 60 ? 1 : 0);
      if (profile != "robust") continue;
      for (int bounce = 0; bounce < 4; ++bounce) {
        EXPECT_NEAR(impacts.at(bounce).parting_speed, speed * std::pow(0.6, bounce + 1), 0.1);
      }
    }
  }
}

TEST(Impacts, RestingRollingAndSlidingMakeNone) {
  const std::string scene = hard_floor + R"([body.crate]
shape = "box"
size = [0.5, 0.5, 0.5]
position = [0, 0.25, 0]
friction = 0.1
velocity = [4, 0, 0]
[body.ball]
shape = "sphere"
radius = 0.1
position = [0, 0.1, 2]
velocity = [5, 0, 0]
angular_velocity = [0, 0, -50]
[body.stack]
shape = "box"
size = [0.5, 0.5, 0.5]
position = [0, 0.25, -4]
)";
  for (const std::string& profile : profiles) {
    Trial trial(scene, profile);
    trial.until(0.3);
    EXPECT_EQ(impacts_until(trial, 3).size(), 0U) << profile;
  }
}

TEST(Impacts, TheImpulseIsTheMomentumHandedOver) {
  const std::string scene = weightless + R"([body.left]
shape = "sphere"
radius = 0.2
mass = 1
position = [-1, 0, 0]
velocity = [3, 0, 0]
restitution = 1
[body.right]
shape = "sphere"
radius = 0.2
mass = 3
restitution = 0.5
)";
  for (const std::string& profile : profiles) {
    SCOPED_TRACE(profile);
    Trial trial(scene, profile);
    trial.skip_contacts_until(100);
    const auto impacts = impacts_until(trial, 0.4);
    ASSERT_EQ(impacts.size(), 1U);
    const float right = trial.body("right").velocity.x;
    EXPECT_NEAR(impacts[0].closing_speed, 3, 0.01);
    EXPECT_NEAR(impacts[0].impulse, 3 * right, 0.02);
    EXPECT_NEAR(impacts[0].parting_speed, right - trial.body("left").velocity.x, 0.02);
    EXPECT_NEAR(impacts[0].point.x, -0.2, 0.06);
  }
}

TEST(Impacts, APlankThatTopplesSlapsTheFloorItStoodOn) {
  const std::string scene = hard_floor + R"([body.plank]
shape = "box"
size = [0.1, 2, 0.5]
position = [0, 1, 0]
angular_velocity = [0, 0, -0.6]
velocity = [0.6, 0.03, 0]
friction = 1
)";
  for (const std::string& profile : profiles) {
    Trial trial(scene, profile);
    const auto impacts = impacts_until(trial, 4);
    // Nearly all of its height's energy goes into one blow.
    const auto hard = std::ranges::count_if(
        impacts, [](const frame::Impact& impact) { return impact.closing_speed > 2; });
    EXPECT_EQ(hard, 1) << profile;
    EXPECT_LE(impacts.size(), 6U) << profile;
  }
}

}  // namespace
}  // namespace impactlab::sim
