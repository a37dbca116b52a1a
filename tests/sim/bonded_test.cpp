#include <gmock/gmock.h>

#include "impactlab/files/errors.hpp"
#include "sim/trial.hpp"
#include "support/art.hpp"
#include "support/environment.hpp"

namespace impactlab::sim {
namespace {

using frame::EventType;
using testing::HasSubstr;

const std::string bonded_wall = yard + R"(
[body.wall]
size = [2, 1.5, 0.15]
position = [0, 0.75, 0]
breakable = { substance = "concrete", pieces = 40, max_pieces = 90, anchors = ["ground"] }
)";

const std::string locked_door = yard + R"(
[body.post]
type = "static"
size = [0.1, 2, 0.1]
position = [-0.52, 1.02, 0]
[body.door]
size = [0.9, 2, 0.04]
position = [0, 1.02, 0]
breakable = { substance = "wood" }
[joint.hinge]
type = "hinge"
a = "door"
b = "post"
anchor = [-0.45, 1, 0]
[joint.lock]
type = "point"
a = "door"
anchor = [0.42, 1, 0]
)";

double mass_of_parts(const Trial& trial, const std::string& source) {
  double mass = 0;
  for (const frame::Body& body : trial.frame().bodies)
    mass += body.info->source == source ? body.info->mass : 0;
  return mass;
}

TEST(Bonded, AnAnchoredBodyIsDynamicAndStandsAsleep) {
  for (const std::string& profile : profiles) {
    const frame::Body wall = Trial(bonded_wall, profile).until(1).body("wall");
    EXPECT_EQ(wall.info->type, frame::BodyType::dynamic);
    EXPECT_TRUE(wall.asleep);
    EXPECT_NEAR(wall.info->mass, 0.45 * 2400, 0.01);
    EXPECT_LT(glm::distance(wall.pose.position, {0, 0.75, 0}), 1e-6);
    EXPECT_GT(wall.info->stress, 0);
  }
}

TEST(Bonded, PartsAreNumberedUnderTheFullName) {
  Trial trial(bonded_wall, "robust",
              {{"body.wall.repeat", "{ count = [2, 1, 1], spacing = [10, 0, 0] }"}});
  trial.apply(Explode{{5, 0.9, 0.3}, 1});
  trial.until(0.5);
  EXPECT_EQ(trial.events().at(1).type, EventType::fracture);
  EXPECT_EQ(trial.events().at(1).a, "wall/1");
  EXPECT_TRUE(trial.body("wall/1").info->held);
  EXPECT_LT(glm::distance(trial.body("wall/1").pose.position, {5, 0.75, 0}), 1e-5);
  const frame::Frame frame = trial.frame();
  EXPECT_GT(frame.metrics.splinters, 10);
  for (int part = 0; part < frame.metrics.splinters; ++part)
    EXPECT_NE(frame.find("wall/1/" + std::to_string(part)), nullptr);
  EXPECT_NEAR(mass_of_parts(trial, "wall"), 2 * 0.45 * 2400, 0.1);
}

TEST(Bonded, AShotgunTakesOutALock) {
  const std::string shotgun =
      "[projectile.shot]\nposition = [0.4, 1, 2]\nvelocity = [0, 0, -400]\nmass = 0.0035\nradius = "
      "0.004\ncount = 9\nspread = 1.2\n";
  for (const int rate : {30, 240}) {
    Trial trial(locked_door + shotgun, "robust", {at_rate(rate)});
    trial.until(0.3);
    const frame::Body door = trial.body("door");
    EXPECT_EQ(trial.joint(0).a, door.id);
    EXPECT_NE(trial.joint(1).a, door.id);
    EXPECT_GT(door.info->mass, 0.85 * 0.072 * 520);
    EXPECT_LT(glm::distance(trial.joint(1).frame_a.position, {0.42, 1, 0}), 0.005);
  }
}

TEST(Bonded, AStickyLinkStaysWithItsPiece) {
  for (const std::string& profile : {profiles[0], profiles[2]}) {
    Trial trial(bonded_wall +
                    "[body.gum]\nshape = \"sphere\"\nradius = 0.03\nposition = [0.6, 1.2, "
                    "0.15]\nvelocity = [0, 0, -1]\nsticky = true\n",
                profile);
    trial.until(0.3);
    ASSERT_EQ(trial.frame().metrics.links, 1);
    trial.apply(Shatter{"wall"});
    const frame::Frame frame = trial.frame();
    ASSERT_EQ(frame.metrics.links, 1);
    const frame::Joint& link = frame.joints.at(0);
    const frame::Body& piece = *frame.find(frame.find(link.a)->info->sticky ? link.b : link.a);
    EXPECT_LT(glm::distance(piece.center_of_mass(), link.frame_a.position), 0.3);
  }
}

TEST(Bonded, LosingAnAnchorIsAFractureAndWeakeningIsLive) {
  Trial removed(bonded_wall);
  removed.apply(Remove{"ground"});
  EXPECT_EQ(removed.count(EventType::fracture), 1);
  EXPECT_NEAR(removed.until(0.5).body("wall").velocity.y, -9.81 / 2, 0.01);

  Trial weakened(bonded_wall);
  weakened.until(0.1).apply(SetParameter{"body.wall.breakable.compressive_strength", "1e4"});
  EXPECT_GT(weakened.count(EventType::fracture), 0);
}

TEST(Bonded, AChargeShattersPlainBreakablesAndAnImpulseLoadsBonds) {
  const std::string bomb =
      "[body.bomb]\nshape = \"sphere\"\nradius = 0.04\nposition = [0, 0.8, 0.3]\n";
  Trial plain(bonded_wall + bomb + "explosive = { fuse = 0, charge = 0.2 }\n", "robust",
              {{"body.wall.breakable", "false"}, {"body.wall.breakable", "{ pieces = 10 }"}});
  EXPECT_EQ(plain.count(EventType::shatter), 1);
  EXPECT_LT(plain.frame().metrics.momentum.z, -100);
  EXPECT_GT(Trial(bonded_wall + bomb + "explosive = { fuse = 0, impulse = 6000 }\n")
                .count(EventType::fracture),
            0);
}

TEST(Bonded, ASlantingOrSpinningBallKeepsOverHalfItsSpeedThroughGlass) {
  for (const int rate : {30, 240}) {
    for (const char* spin : {"[0, 0, 0]", "[0, 100, 0]"}) {
      Simulation simulation(scene::load(
          "window",
          {{"world.profile", "robust"}, at_rate(rate), {"body.ball.angular_velocity", spin}}));
      while (simulation.time() < 0.46) simulation.step();
      EXPECT_LT(simulation.frame().find("ball")->velocity.z, -10) << rate << " Hz, " << spin;
    }
  }
}

TEST(Bonded, ABlastObeysTheFactors) {
  for (const double charge : {0.01, 1.0}) {
    Trial trial(bonded_wall, "robust",
                {{"body.wall.breakable.anchors", "[]"},
                 {"body.wall.position", "[0, 5, 0]"},
                 {"body.wall.linear_factor", "[1, 1, 0]"},
                 {"body.wall.angular_factor", "[0, 0, 1]"}});
    trial.apply(Explode{{0.5, 5.2, 0.4}, charge});
    const frame::Frame frame = trial.frame();
    EXPECT_EQ(frame.metrics.splinters > 0, charge == 1);
    EXPECT_LT(frame.metrics.momentum.x, 0);
    for (const frame::Body& body : frame.bodies) {
      EXPECT_NEAR(body.velocity.z, 0, 1e-5);
      EXPECT_NEAR(std::hypot(body.angular_velocity.x, body.angular_velocity.y), 0, 1e-5);
    }
  }
}

TEST(Bonded, TheVelocityOfAHeldBodyGetsAWarning) {
  const auto warnings = [](const std::string& velocity) {
    return Simulation(scene::parse(bonded_wall + velocity, "test", {})).warnings();
  };
  EXPECT_THAT(warnings(""), testing::IsEmpty());
  EXPECT_THAT(warnings("velocity = [1, 0, 0]"), testing::ElementsAre(HasSubstr("'wall' is held")));
}

TEST(Bonded, RunsRepeatToTheBitOnAnyThreads) {
  std::vector<std::uint64_t> hashes;
  for (const int threads : {1, 2, 1}) {
    Simulation simulation(scene::parse(bonded_wall, "test", {{"world.profile", "robust"}}),
                          threads);
    simulation.apply(Hammer{"wall", {0.5, 1.2, 0.075}, {0, 0, -25}, 20});
    simulation.apply(Explode{{-0.4, 0.9, 0.3}, 0.7});
    for (int step = 0; step < 40; ++step) {
      simulation.step();
      if (hashes.size() == 2) simulation.frame();
    }
    hashes.push_back(simulation.hash());
  }
  EXPECT_THAT(hashes, testing::Each(hashes[0]));
}

TEST(Bonded, ANodeWithAFaceMissingIsCappedAndAnchoredToTheRestOfItsLevel) {
  const test::ScratchFolder folder;
  std::string door = test::obj_box("Door", {0, 1, 0}, {1, 3, 0.05});
  door.erase(door.rfind("f "));
  folder.write("level.obj", test::obj_box("Post", {-0.2, 0, -0.1}, {0, 3, 0.1}) + door);
  std::vector<std::string> warnings;
  Simulation simulation(scene::load(folder.write("level.toml", R"([body.level]
    shape = "mesh"
    file = "level.obj"
    type = "static"
    split = true
    [body.level.nodes.Door]
    type = "dynamic"
    breakable = { substance = "wood", pieces = 20, anchors = ["level"] })"),
                                    {}, nullptr, &warnings));
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("1 hole is capped")));
  for (int step = 0; step < 20; ++step) simulation.step();
  const frame::Frame frame = simulation.frame();
  EXPECT_TRUE(frame.find("level/Door")->info->held);
  EXPECT_NEAR(frame.find("level/Door")->info->mass, 520 * 1 * 2 * 0.05, 1e-3);
}

TEST(Bonded, BadInputNamesItsLineAndCause) {
  const test::ScratchFolder folder;
  const auto refuses = [&](const std::string& keys, const std::string& cause) {
    const std::string file = folder.write(
        "bad.toml",
        yard + "[body.wall]\nposition = [0, 0.5, 0]\nbreakable.substance = \"wood\"\n" + keys);
    EXPECT_THAT([&] { scene::load(file); },
                testing::ThrowsMessage<files::InputError>(
                    testing::AllOf(HasSubstr("bad.toml:5"), HasSubstr(cause))));
  };
  refuses("breakable.pieces = 5000000\n", "20000");
  refuses("breakable.tensile_strength = -1\n", "tensile_strength");
  refuses("breakable.max_pieces = 10\n", "at least the 200");
  refuses("breakable.anchors = [\"gound\"]\n", "did you mean 'ground'");
  refuses("breakable.anchors = [\"far\"]\n[body.far]\nposition = [9, 9, 9]\n",
          "does not touch its anchor 'far'");
  refuses(
      "triangles = [[0, 2, 1], [0, 1, 3], [0, 3, 2]]\nshape = \"mesh\"\nvertices = [[0, 0, 0], [1, "
      "0, 0], [0, 1, 0], [0, 0, 1]]\n",
      "the mesh is open");
}

TEST(Bonded, TheOpeningDoorTearsAndHangsOnItsUpperHinge) {
  Simulation simulation(scene::load("door_breach", {{"world.profile", "robust"}}));
  const double whole = simulation.frame().find("door")->info->mass;
  while (simulation.time() < 3) simulation.step();
  const frame::Frame frame = simulation.frame();
  const frame::Body& door = *frame.find("door");
  EXPECT_GT(door.info->mass, 0.3 * whole);
  EXPECT_LT(door.info->mass, 0.85 * whole);
  EXPECT_FALSE(frame.joints.at(0).broken);
  EXPECT_EQ(frame.joints.at(0).a, door.id);
}

}  // namespace
}  // namespace impactlab::sim
