// Collision filters, factors, conveyors, height fields and air drag, in every profile.
#include <gmock/gmock.h>

#include <numbers>

#include "impactlab/files/errors.hpp"
#include "impactlab/scene/writer.hpp"
#include "sim/trial.hpp"

namespace impactlab::sim {
namespace {

class BodyKeys : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Profiles, BodyKeys, testing::ValuesIn(profiles));

const std::string slab = R"(
body.slab = { type = "static", size = [60, 1, 60], position = [0, -0.5, 0] }
)";

const std::string shelf_and_ball = slab + R"(
body.shelf = { type = "static", size = [2, 0.2, 2], position = [0, 1, 0], group = 4 }
body.ball = { shape = "sphere", radius = 0.2, position = [0, 1.3, 0] }
)";

TEST_P(BodyKeys, AMaskLetsABodyThroughWithoutCountingAsTunnelling) {
  EXPECT_NEAR(Trial(shelf_and_ball, GetParam()).until(2).body("ball").pose.position.y, 1.3, 0.01);
  for (const scene::Override& change : std::vector<scene::Override>{
           {"body.ball.mask", "3"}, {"body.ball.mask", "0xFFFFFFFB"}, {"body.shelf.mask", "2"}}) {
    Trial trial(shelf_and_ball, GetParam(), {change});
    EXPECT_NEAR(trial.until(2).body("ball").pose.position.y, 0.2, 0.01) << change.value;
    EXPECT_EQ(trial.frame().metrics.tunnelled, 0);
  }
}

TEST_P(BodyKeys, AFilterChangesUnderASleeperAndBack) {
  Trial trial(shelf_and_ball, GetParam());
  ASSERT_TRUE(trial.until(3).body("ball").asleep);
  trial.apply(SetParameter{"body.shelf.mask", "0"});
  EXPECT_NEAR(trial.until(5).body("ball").pose.position.y, 0.2, 0.01);
  trial.apply(SetParameter{"body.shelf.mask", "auto"});
  trial.apply(Throw{"ball", {0, 1.5, 0}, {0, 0, 0}});
  EXPECT_NEAR(trial.until(7).body("ball/0").pose.position.y, 1.3, 0.01);
}

TEST_P(BodyKeys, ProjectilesAndRaysHaveFiltersToo) {
  Trial trial(weightless + R"(
body.screen = { type = "static", position = [2, 0, 0], group = 4 }
body.wall = { type = "static", position = [5, 0, 0] }
projectile.shot = { velocity = [50, 0, 0], mask = 3 }
ray.masked = { to = [9, 0, 0], mask = 3 }
ray.plain = { to = [9, 0, 0] }
)",
              GetParam());
  const frame::Frame frame = trial.until(0.5).frame();
  EXPECT_NEAR(frame.projectiles.at(0).position.x, 4.5, 0.01);
  EXPECT_NEAR(frame.rays.at(0).to.x, 4.5, 0.01);
  EXPECT_NEAR(frame.rays.at(1).to.x, 1.5, 0.01);
}

TEST_P(BodyKeys, FactorsHoldAgainstGravityImpulsesShotsAndBlasts) {
  Trial trial(R"(
body.pawn = { mass = 2, linear_factor = [1, 0.5, 0], angular_factor = [0, 1, 0] }
body.bomb = { position = [0, -6, 2], size = [0.1, 0.1, 0.1], linear_factor = 0, explosive = { fuse = 1.1 } }
projectile.shot = { position = [0.2, 0.3, 1], velocity = [0, 0, -300] }
action.kick = { at = 0.1, do = "impulse", body = "pawn", impulse = [2, 0, 2], point = [0, 0.3, 0.4] }
)",
              GetParam());
  EXPECT_NEAR(trial.until(1).body("pawn").velocity.y, -9.81 / 2, 0.01);
  EXPECT_NEAR(trial.body("pawn").velocity.x, 1, 0.01);
  const frame::Body pawn = trial.until(1.5).body("pawn");
  EXPECT_EQ(trial.count(frame::EventType::hit), 1);
  EXPECT_EQ(trial.count(frame::EventType::explode), 1);
  EXPECT_EQ(pawn.pose.position.z, 0);
  EXPECT_EQ(glm::vec2(pawn.angular_velocity.x, pawn.angular_velocity.z), glm::vec2(0));
  EXPECT_GT(std::abs(pawn.angular_velocity.y), 0.1);
}

TEST_P(BodyKeys, SplintersKeepTheKeysOfTheirBody) {
  Trial trial(slab + R"(
body.shelf = { type = "static", size = [9, 0.2, 9], position = [0, 1, 0], group = 4 }
body.bomb = { position = [0.3, 2.8, 0.7], size = [0.1, 0.1, 0.1], explosive = { fuse = 0.1, max_speed = 2 } }
action.smash = { do = "shatter", body = "pane" }
[body.pane]
type = "static"
size = [1, 1, 0.3]
position = [0, 2, 0]
breakable = { pieces = 6 }
mask = 3
linear_factor = [1, 1, 0]
)",
              GetParam());
  const frame::Frame first = trial.frame();
  const frame::Frame last = trial.until(3).frame();
  ASSERT_GE(last.metrics.splinters, 4);
  for (const frame::Body& body : last.bodies) {
    if (!body.info->splinter) continue;
    EXPECT_NEAR(body.center_of_mass().y, 0.4, 0.4);
    EXPECT_NEAR(body.center_of_mass().z, first.find(body.info->name)->center_of_mass().z, 1e-4);
  }
}

const std::string belt_and_parcel = R"(
body.belt = { type = "static", size = [40, 0.2, 2], friction = 1, surface_velocity = [0.5, 0, 0] }
body.parcel = { size = [0.5, 0.2, 0.5], position = [0, 0.2, 0], friction = 0.1 }
)";

TEST_P(BodyKeys, AConveyorBringsItsLoadUpToSpeedByFrictionAndStays) {
  for (const char* type : {"static", "kinematic"}) {
    Trial trial(belt_and_parcel, GetParam(), {{"body.belt.type", type}});
    EXPECT_NEAR(trial.until(0.3).body("parcel").velocity.x, 0.1 * 9.81 * 0.3, 0.03) << type;
    // Slower than Bullet's sleeping speed, and for longer than its patience.
    const frame::Body parcel = trial.until(6).body("parcel");
    EXPECT_NEAR(parcel.velocity.x, 0.5, 0.005) << type;
    EXPECT_NEAR(parcel.pose.position.x, 0.5 * 6 - 0.25 / (2 * 0.981), 0.03) << type;
    EXPECT_EQ(trial.body("belt").pose.position, glm::vec3(0));
    EXPECT_EQ(trial.body("belt").velocity, glm::vec3(0));
  }
}

TEST_P(BodyKeys, AConveyorStartsAndStopsUnderASleeper) {
  Trial trial(belt_and_parcel, GetParam(), {{"body.belt.surface_velocity", "[0, 0, 0]"}});
  for (int round = 0; round < 2; ++round) {
    ASSERT_TRUE(trial.until(trial.time() + 4).body("parcel").asleep);
    trial.apply(SetParameter{"body.belt.surface_velocity", "[-1, 0, 0]"});
    EXPECT_NEAR(trial.until(trial.time() + 2).body("parcel").velocity.x, -1, 0.01);
    trial.apply(SetParameter{"body.belt.surface_velocity", "[0, 0, 0]"});
  }
}

const std::string plateau = R"(
[body.field]
type = "static"
shape = "heightfield"
position = [10, 1, 20]
spacing = [2, 4]
heights = [[5, 5, 7, 7], [5, 5, 7, 7], [3, 3, 3, 3], [3, 3, 3, 3]]
[body.ball]
shape = "sphere"
radius = 0.25
position = [12, 9, 16]
)";

TEST_P(BodyKeys, AHeightFieldLiesWhereItsNumbersSay) {
  Trial trial(plateau + R"(
[ray]
low = { from = [8, 20, 24], to = [8, 0, 24] }
slope = { from = [10, 20, 15], to = [10, 0, 15] }
beyond = { from = [13.1, 20, 16], to = [13.1, 0, 16] }
[projectile.shot]
position = [8, 20, 16]
velocity = [0, -100, 0]
)",
              GetParam());
  const frame::Frame frame = trial.until(2).frame();
  EXPECT_NEAR(frame.find("ball")->pose.position.y, 1 + 7 + 0.25, 0.01);
  EXPECT_NEAR(frame.rays.at(0).to.y, 1 + 3, 1e-3);
  EXPECT_NEAR(frame.rays.at(1).to.y, 1 + 6, 1e-3);
  EXPECT_EQ(frame.rays.at(2).body, frame::no_body);
  EXPECT_NEAR(frame.projectiles.at(0).position.y, 1 + 5, 0.01);
  EXPECT_EQ(frame.find("field")->info->model->high, glm::vec3(3, 7, 6));
}

TEST(HeightField, TunnellingThroughItIsCountedAndCured) {
  for (const char* profile : {"stock", "robust"}) {
    Trial trial(plateau, profile, {{"body.ball.velocity", "[0, -110, 0]"}});
    EXPECT_EQ(trial.until(0.5).frame().metrics.tunnelled, profile[0] == 's' ? 1 : 0) << profile;
  }
}

TEST(HeightField, IsWrittenAsItWasRead) {
  const scene::Shape shape = scene::parse(scene::write(scene::parse(plateau))).bodies.at(0).shape;
  EXPECT_THAT(shape.field.heights.at(1), testing::ElementsAre(5, 5, 7, 7));
  EXPECT_EQ(shape.field.rows(), 4);
  EXPECT_EQ(shape.field.spacing, glm::dvec2(2, 4));
}

TEST(BodyKeyErrors, NameTheirCause) {
  const std::string field = "type = 'static'\nshape = 'heightfield'\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {field, "needs heights"},
      {field + "heights = [[0, 0], [0]]", "row 1 has 1"},
      {field + "heights = [[0, 0]]", "two rows of two"},
      {field + "heights = [0, 0]", "a list of numbers in each row"},
      {field + "heights = [[0, 0], [0, nan]]", "finite"},
      {"shape = 'heightfield'\nheights = [[0, 0], [0, 0]]", "no volume"},
      {"heights = [[0, 0], [0, 0]]", "heights"},
      {"mask = 1.5", "whole"},
      {"group = 4294967296", "range"},
      {"type = 'kinematic'\nvelocity = [1, 0, 0]\nsurface_velocity = [1, 0, 0]", "stays"},
      {"[action.go]\ndo = 'fire'", "needs a projectile"},
      {"[projectile.shot]\n[action.go]\ndo = 'fire'\nprojectile = 'shto'", "did you mean 'shot'"}};
  for (const auto& each : cases) {
    EXPECT_THAT([&] { scene::parse("[body.a]\n" + each.first); },
                testing::ThrowsMessage<files::InputError>(testing::HasSubstr(each.second)));
  }
}

TEST_P(BodyKeys, DragGivesTheClosedFormOfAFall) {
  const double terminal = std::sqrt(2 * 80 * 9.81 / (1.225 * 1.1 * 0.7));
  Trial trial("body.diver = { mass = 80, drag = { cd = 1.1, area = 0.7 } }", GetParam());
  for (const double time : {1.0, 4.0, 25.0}) {
    const double speed = terminal * std::tanh(9.81 * time / terminal);
    EXPECT_NEAR(-trial.until(time).body("diver").velocity.y, speed, 0.002 * speed) << time;
  }
}

TEST_P(BodyKeys, DragIsStableOnAFeatherAndKnowsABallsArea) {
  Trial trial(R"(
body.feather = { mass = 0.001, velocity = [200, 0, 0], drag = { cd = 1, area = 1 } }
body.ball = { shape = "sphere", radius = 0.3, mass = 0.1, position = [0, 0, 5], drag = true }
)",
              GetParam());
  trial.until(5);
  EXPECT_NEAR(-trial.body("feather").velocity.y, std::sqrt(2 * 0.001 * 9.81 / 1.225), 1e-3);
  EXPECT_NEAR(-trial.body("ball").velocity.y,
              std::sqrt(2 * 0.1 * 9.81 / (1.225 * 0.47 * std::numbers::pi * 0.09)), 0.01);
}

TEST_P(BodyKeys, WindCarriesABodyAndWakesOne) {
  // Its airspeed falls as w / (1 + k w t).
  const std::string box =
      "body.box = { mass = 1, position = [0, 0.5, 0], drag = { cd = 1, area = 1 } }\n";
  Trial adrift(weightless + "world.wind = [10, 0, 0]\n" + box, GetParam());
  EXPECT_NEAR(adrift.until(2).body("box").velocity.x, 10 - 10 / (1 + 1.225 / 2 * 10 * 2), 0.01);

  Trial lying(slab + box, GetParam());
  ASSERT_TRUE(lying.until(3).body("box").asleep);
  lying.apply(SetParameter{"world.wind", "[1, 0, 0]"});
  EXPECT_NEAR(lying.until(6).body("box").pose.position.x, 0, 0.002);
  EXPECT_TRUE(lying.body("box").asleep);
  // It slides at the speed at which drag equals friction.
  lying.apply(SetParameter{"world.wind", "[5, 0, 0]"});
  EXPECT_NEAR(lying.until(11).body("box").velocity.x, 5 - std::sqrt(0.25 * 9.81 * 2 / 1.225), 0.03);
}

}  // namespace
}  // namespace impactlab::sim
