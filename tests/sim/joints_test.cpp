#include <fmt/core.h>
#include <gtest/gtest.h>

#include <numbers>

#include "trial.hpp"

namespace impactlab::sim {
namespace {

using std::numbers::pi;

/// A cube of 0.2 m and 10 kg, joined to the world.
std::string joined(const std::string& joint, const std::string& body = "") {
  return "world.sleeping = false\n[body.it]\nsize = [0.2, 0.2, 0.2]\nmass = 10\n" + body +
         "\n[joint.j]\na = 'it'\n" + joint;
}

class Joints : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Profiles, Joints, testing::ValuesIn(profiles),
                         [](const auto& test) { return test.param; });

TEST_P(Joints, AFixedJointCarriesTheWeightAndItsMoment) {
  Trial trial(joined("anchor = [-0.2, 0, 0]"), GetParam());
  const frame::Joint joint = trial.until(2).joint();
  EXPECT_NEAR(joint.force, 98.1, 1);
  EXPECT_NEAR(joint.torque, 98.1 * 0.2, 0.3);
  EXPECT_LT(glm::length(trial.body("it").pose.position), GetParam() == "robust" ? 1e-4 : 0.005);
}

TEST_P(Joints, APendulumHasItsPeriod) {
  for (const char* type : {"point", "hinge", "cone_twist"}) {
    const std::string axis = std::string(type) == "hinge" ? "[0, 0, 1]" : "[0, -1, 0]";
    Trial trial(joined(fmt::format("type = '{}'\nanchor = [0, 1, 0]\naxis = {}", type, axis),
                       "velocity = [0.1, 0, 0]\nangular_velocity = [0, 0, 0.1]"),
                GetParam(), {at_rate(240)});
    trial.until(0.5);
    while (trial.body("it").pose.position.x > 0 && trial.time() < 2) trial.step();
    EXPECT_NEAR(trial.time(), pi * std::sqrt((1 + 0.04 / 6) / 9.81), 0.01) << type;
  }
}

TEST_P(Joints, MotorsTurnAndSlideAInTheDirectionOfTheAxisUpToTheLimit) {
  const std::vector<std::tuple<std::string, double, double>> cases{
      {"type = 'hinge'\nlimits = [-10, 70]", glm::degrees(0.5), 70},
      {"type = 'six_dof'\nangular_low = [-10, 0, 0]\nangular_high = [70, 0, 0]", glm::degrees(0.5),
       70},
      {"type = 'slider'\nlimits = [-0.1, 0.8]", 0.5, 0.8},
  };
  for (const auto& [joint, halfway, limit] : cases) {
    const std::string text =
        joined(joint + "\naxis = [0, 0.6, 0.8]\nmotor = { speed = 1, max_force = 2000 }");
    Trial trial(weightless + text, GetParam());
    EXPECT_NEAR(trial.until(0.5).joint().coordinate, halfway, 0.04 * halfway) << joint;
    const frame::Body body = trial.body("it");
    EXPECT_LT(glm::distance(body.velocity + body.angular_velocity, {0, 0.6, 0.8}), 0.02) << joint;
    EXPECT_NEAR(trial.until(3).joint().coordinate, limit, 0.03 * limit) << joint;
  }
}

TEST_P(Joints, AMotorGivesItsStatedForceAtEveryRate) {
  for (const int rate : {30, 1000}) {
    const auto after_a_second = [&](const std::string& type) {
      const std::string text =
          joined(fmt::format("type = '{}'\nmotor = {{ speed = 100, max_force = 1 }}", type));
      return Trial(weightless + text, GetParam(), {at_rate(rate)}).until(1).body("it");
    };
    EXPECT_NEAR(after_a_second("slider").velocity.y, 0.1, 0.002) << rate;
    EXPECT_NEAR(after_a_second("hinge").angular_velocity.y, 6 / (10 * 0.04), 0.3) << rate;
  }
}

TEST_P(Joints, ASpringSagsByWeightOverStiffness) {
  Trial trial(joined("type = 'six_dof'\nlinear_low = [1, 0, 0]\nlinear_high = [-1, 0, 0]\nspring = "
                     "{ stiffness = 500, damping = 100 }"),
              GetParam());
  EXPECT_NEAR(trial.until(4).body("it").pose.position.y, -98.1 / 500, 0.004);
}

TEST_P(Joints, AConeBoundsTheSwing) {
  Trial trial(
      joined("type = 'cone_twist'\nanchor = [-0.3, 0, 0]\naxis = [1, 0, 0]\nlimits = [30, 10]"),
      GetParam(), {at_rate(240)});
  EXPECT_NEAR(trial.until(4).body("it").pose.position.y, -0.3 * std::sin(pi / 6), 0.01);
}

TEST_P(Joints, ARemovedBodyTakesItsJointsAndANewMassKeepsThem) {
  Trial trial(joined("b = 'hook'\n[body.hook]\ntype = 'static'\nposition = [0, 1, 0]"), GetParam());
  trial.until(0.5).apply(SetParameter{"body.it.mass", "20"});
  EXPECT_NEAR(trial.until(1).joint().force, 196.2, 2);
  trial.apply(Remove{"hook"});
  EXPECT_TRUE(trial.frame().joints.empty());
  EXPECT_NEAR(trial.until(2).body("it").velocity.y, -9.81, 0.01);
}

TEST(JointBreaking, RobustBreaksAtTheStatedForceAndTorqueAtEveryRate) {
  for (const int rate : {30, 60, 240, 1000, 5000}) {
    for (const double share : {0.95, 1.05}) {
      for (const std::string& rating : {fmt::format("break_force = {}", 98.1 / share),
                                        fmt::format("break_torque = {}", 19.62 / share)}) {
        Trial trial(joined("anchor = [-0.2, 0, 0]\n" + rating), "robust", {at_rate(rate)});
        EXPECT_EQ(trial.until(0.5).joint().broken, share > 1) << rate << " Hz, " << rating;
        EXPECT_EQ(trial.count(frame::EventType::snap), share > 1 ? 1 : 0);
      }
    }
  }
}

TEST(JointBreaking, StockStrengthGrowsWithTheRate) {
  for (const int rate : {60, 240, 1000}) {
    for (const double share : {0.95, 1.05}) {
      Trial trial(joined(fmt::format("break_force = {}", 98.1 / share * 60 / rate)), "stock",
                  {at_rate(rate)});
      EXPECT_EQ(trial.until(0.5).joint().broken, share > 1) << rate;
    }
  }
}

TEST(Joints, EachCopyHangsFromItsOwnAndBreaksAlone) {
  for (const std::string& profile : profiles) {
    Trial lamps(R"(
      body.lamp = { mass = 2, position = [0, 3, 0], repeat = { count = [3, 1, 1], spacing = [4, 0, 0], yaw = 180 } }
      body.bulb = { mass = 1, position = [0, 1, 0], repeat = { with = "lamp" } }
      joint.hook = { type = "point", a = "lamp", anchor = [0, 4, 0] }
      joint.wire = { type = "point", a = "bulb", b = "lamp", anchor = [0, 2, 0], break_force = 100 }
      action.tug = { at = 0.3, do = "impulse", body = "bulb/1", impulse = [0, -20, 0] }
    )",
                profile);
    lamps.until(1);
    ASSERT_EQ(lamps.events().size(), 1U) << profile;
    EXPECT_EQ(lamps.events()[0].joint, "wire/1");
    EXPECT_EQ(lamps.events()[0].b, "lamp/1");
    EXPECT_EQ(lamps.joint(2).name, "hook/2");
    EXPECT_NEAR(lamps.joint(2).force, 3 * 9.81, 0.3) << profile;
    EXPECT_NEAR(lamps.joint(1).force, 2 * 9.81, 0.3) << profile;
    EXPECT_NEAR(lamps.body("bulb/2").pose.position.x, 4, 1e-3);
  }
}

TEST(Joints, ASpinningAssemblyStartsAsOnePiece) {
  Trial bolas(weightless + R"(
    body.a = { repeat = { count = [2, 1, 1], spacing = [9, 0, 0], tumble = true, spin = 3, burst = true } }
    body.b = { position = [2, 0, 0], center_shift = [0, 0.2, 0], repeat = { with = "a" } }
  )");
  const frame::Body a = bolas.body("a/1");
  const frame::Body b = bolas.body("b/1");
  const glm::vec3 arm = b.center_of_mass() - a.center_of_mass();
  EXPECT_EQ(a.angular_velocity, b.angular_velocity);
  EXPECT_LT(glm::distance(b.velocity, a.velocity + glm::cross(a.angular_velocity, arm)), 1e-4);
  EXPECT_GT(glm::distance(b.velocity, a.velocity), 0.5);
}

}  // namespace
}  // namespace impactlab::sim
