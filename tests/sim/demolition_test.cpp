#include <gtest/gtest.h>

#include "support/environment.hpp"
#include "trial.hpp"

namespace impactlab::sim {
namespace {

using frame::EventType;

const std::string bomb =
    "body.bomb = { shape = 'sphere', radius = 0.03, explosive = { fuse = 0.1 } }\n";

const std::string spinning_door = weightless + R"([body.door]
    size = [0.9, 2, 0.04]
    mass = 40
    position = [1, 2, 3]
    rotation = [10, 20, 30]
    velocity = [1, 0, -2]
    angular_velocity = [0.5, 2, -1]
    breakable = { pieces = 150 }
)";

TEST(Shattering, PiecesShareTheMassAndMoveAsTheirPartsDid) {
  for (const std::string& profile : profiles) {
    Trial trial(spinning_door, profile);
    trial.apply(Shatter{"door"});
    const frame::Frame frame = trial.frame();
    ASSERT_EQ(frame.bodies.size(), 150U);
    EXPECT_EQ(frame.bodies.back().info->name, "door/149");
    double mass = 0;
    const glm::vec3 spin(0.5, 2, -1);
    for (const frame::Body& piece : frame.bodies) {
      mass += piece.info->mass;
      EXPECT_EQ(piece.center_of_mass(), piece.pose.position);
      EXPECT_EQ(piece.angular_velocity, spin);
      EXPECT_LT(glm::distance(piece.velocity,
                              glm::vec3(1, 0, -2) +
                                  glm::cross(spin, piece.pose.position - glm::vec3(1, 2, 3))),
                1e-5);
    }
    EXPECT_NEAR(mass, 40, 1e-4);
  }
}

TEST(Shattering, KeepsTheMomentaOfEveryShape) {
  for (const char* shape :
       {"shape = 'box'", "shape = 'sphere'", "shape = 'capsule'", "shape = 'cylinder'",
        "shape = 'hull'\npoints = [[0,0,0], [1,0,0], [0,2,0], [0,0,1], [1,1,1]]",
        "shape = 'compound'\nparts = [{ position = [0, 1, 0] }, { shape = 'cylinder' }]"}) {
    Trial trial(weightless +
                "[body.it]\nangular_velocity = [1, 2, 3]\nbreakable = { pieces = 30 }\n" + shape);
    const frame::Metrics before = trial.frame().metrics;
    const double mass = trial.body("it").info->mass;
    trial.apply(Shatter{"it"});
    const frame::Metrics after = trial.until(0.5).frame().metrics;
    EXPECT_EQ(after.splinters, 30) << shape;
    EXPECT_LT(glm::distance(after.angular_momentum, before.angular_momentum),
              0.01 * glm::length(before.angular_momentum))
        << shape;
    // The surface moves at about 2 m/s, and round shapes are cut as polyhedra.
    EXPECT_LT(glm::length(after.momentum) / mass, 0.005) << shape;
  }
}

TEST(Shattering, RobustPiecesDoNotSpringApart) {
  Trial trial(spinning_door, "robust",
              {{"body.door.velocity", "[0, 0, 0]"}, {"body.door.angular_velocity", "[0, 0, 0]"}});
  trial.apply(Shatter{"door"});
  EXPECT_LT(trial.until(0.5).frame().metrics.top_speed, 1e-3);
}

TEST(Shattering, TheGrainRunsOnFromPieceToPiece) {
  Trial trial(spinning_door);
  const frame::Body door = trial.body("door");
  trial.apply(Shatter{"door"});
  for (const frame::Body& piece : trial.frame().bodies) {
    const glm::vec3 corner = piece.info->model->vertices[0].position;
    const glm::vec3 in_door =
        door.info->look.pattern.to_world(door.pose.to_local(piece.pose.to_world(corner)));
    EXPECT_LT(glm::distance(piece.info->look.pattern.to_world(corner), in_door), 1e-5);
  }
}

TEST(Shattering, TheSeedChoosesThePieces) {
  const auto hash = [](const char* seed) {
    Trial trial(spinning_door, "stock", {{"seed", seed}});
    trial.apply(Shatter{"door"});
    return trial.hash();
  };
  EXPECT_EQ(hash("1"), hash("1"));
  EXPECT_NE(hash("1"), hash("2"));
}

TEST(Blasts, FallOffWithDistanceWakeWhatIsNearAndStopAtWalls) {
  const std::string text = weightless + bomb + R"(
      body.near = { size = [0.2, 0.2, 0.2], mass = 10, position = [1, 0, 0] }
      body.far = { size = [0.2, 0.2, 0.2], mass = 10, position = [0, 2, 0] }
      body.beyond = { size = [0.2, 0.2, 0.2], mass = 10, position = [0, -5, 0] }
      body.hidden = { size = [0.2, 0.2, 0.2], mass = 10, position = [-1, 0, 0] }
      body.wall = { type = "static", size = [0.01, 1, 1], position = [-0.5, 0, 0] })";
  for (const std::string& profile : profiles) {
    Trial trial(text, profile, {{"body.bomb.explosive.fuse", "3"}});
    ASSERT_TRUE(trial.until(2.9).body("near").asleep) << profile;
    trial.until(3.1);
    // 900 N s/m², halved at 1 m and a fifth at 2 m, on 0.04 m² and 10 kg.
    EXPECT_NEAR(trial.body("near").velocity.x, 1.8, 0.03) << profile;
    EXPECT_NEAR(trial.body("far").velocity.y, 0.72 * 15 / 16, 0.02) << profile;
    EXPECT_TRUE(trial.body("beyond").asleep);
    EXPECT_TRUE(trial.body("hidden").asleep);
    EXPECT_EQ(trial.frame().find("bomb"), nullptr);
  }
}

TEST(Blasts, SetOffAChainOfExplosives) {
  Trial trial(weightless + bomb +
              "body.keg = { position = [0, 3, 0], size = [0.2, 0.2, 0.2], explosive = true, repeat "
              "= { count = [1, 3, 1], spacing = [0, 3, 0] } }");
  ASSERT_EQ(trial.until(1).count(EventType::explode), 4);
  EXPECT_EQ(trial.events()[0].time, 0.1);
  EXPECT_EQ(trial.events()[3].a, "keg/2");
}

TEST(Blasts, TheRecipesExtraStepMovesBodiesButNotTheClock) {
  const std::string text =
      weightless + bomb + "body.far = { position = [0, 20, 0], velocity = [10, 0, 0] }";
  Trial trial(text, "recipe");
  EXPECT_NEAR(trial.until(1).body("far").pose.position.x, 10.01, 1e-4);
  EXPECT_EQ(trial.steps(), 60);
  EXPECT_NEAR(Trial(text, "recipe", {{"world.fixes.blast_step", "false"}})
                  .until(1)
                  .body("far")
                  .pose.position.x,
              10, 1e-4);
}

TEST(Blasts, TheRecipesSplintersSlideFreelyForSixtyMilliseconds) {
  const std::string text = yard +
                           "body.tile = { size = [1, 0.1, 1], position = [0, 0.051, 0], velocity = "
                           "[5, 0, 0], mass = 1, breakable = { pieces = 2 } }";
  Trial trial(text, "recipe", {at_rate(1000)});
  trial.apply(Shatter{"tile"});
  EXPECT_NEAR(trial.until(0.06).frame().metrics.momentum.x, 5, 0.01);
  EXPECT_LT(trial.until(0.4).frame().metrics.momentum.x, 4.5);
}

TEST(DoorExplosion, BlowsUpTheDoorAndItsHingesInEveryProfile) {
  for (const std::string& profile : profiles) {
    Trial trial("extends = 'door_explosion'", profile);
    EXPECT_EQ(trial.frame().joints.size(), 2U);
    const frame::Frame after = trial.until(2.5).frame();
    EXPECT_EQ(after.metrics.splinters, 200) << profile;
    EXPECT_EQ(trial.count(EventType::snap), 0) << profile;
    EXPECT_TRUE(after.joints.empty());
  }
}

class SeededBlasts : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(DoorExplosion, SeededBlasts, testing::Range(0, 2));

TEST_P(SeededBlasts, AreAsleepByTenSecondsWithNothingStuck) {
  for (int seed = GetParam(); seed < test::trials(4, 600); seed += 2) {
    Trial trial("extends = 'door_explosion'", "robust", {{"seed", std::to_string(seed)}});
    const frame::Metrics end = trial.until(10).frame().metrics;
    EXPECT_EQ(end.awake, 0) << "seed " << seed;
    EXPECT_EQ(end.stuck_splinters, 0) << "seed " << seed;
    EXPECT_EQ(end.tunnelled, 0) << "seed " << seed;
  }
}

TEST(DoorExplosion, FiveHundredRobustSplintersStayOutOfEverythingAndComeToRest) {
  for (int seed = 1; seed <= test::trials(2, 20); ++seed) {
    Trial trial("extends = 'door_explosion'", "robust",
                {{"body.door.breakable.pieces", "500"}, {"seed", std::to_string(seed)}});
    const frame::Frame end = trial.until(10).frame();
    EXPECT_EQ(end.metrics.splinters, 500) << "seed " << seed;
    EXPECT_EQ(end.metrics.tunnelled, 0) << "seed " << seed;
    EXPECT_LE(end.metrics.deepest_overlap, 0.002) << "seed " << seed;
    EXPECT_EQ(end.metrics.awake, 0) << "seed " << seed;
    float lowest = 0;
    for (const frame::Body& body : end.bodies) {
      if (!body.info->splinter) continue;
      for (const frame::Vertex& vertex : body.info->model->vertices)
        lowest = std::min(lowest, body.pose.to_world(vertex.position).y);
    }
    EXPECT_GT(lowest, -0.002) << "seed " << seed;
  }
}

}  // namespace
}  // namespace impactlab::sim
