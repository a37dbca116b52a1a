#include <gmock/gmock.h>

#include <numbers>
#include <thread>

#include "impactlab/files/errors.hpp"
#include "trial.hpp"

namespace impactlab::sim {
namespace {

using std::numbers::pi;

const std::string ball = "[body.ball]\nshape = \"sphere\"\nradius = 0.1\nmass = 2\n";

TEST(Simulation, StockFallsAsSemiImplicitEulerDoes) {
  Trial trial(ball, "stock");
  EXPECT_NEAR(trial.until(1).body("ball").pose.position.y, -9.81 / 2 * (1 + 1.0 / 60), 1e-4);
  EXPECT_EQ(trial.until(5).time(), 5);
  EXPECT_EQ(trial.steps(), 300);
}

TEST(Simulation, EveryShapeGetsItsMassFromItsDensityAndRestsOnTheGround) {
  const std::vector<std::pair<std::string, double>> shapes{
      {"shape = 'sphere'\nradius = 0.5", pi / 6},
      {"shape = 'box'\nsize = [2, 1, 3]", 6},
      {"shape = 'cylinder'\nradius = 1\nheight = 1", pi},
      {"shape = 'capsule'\nradius = 0.5\nheight = 2\nrotation = [0, 0, 90]", pi / 2 + pi / 6},
      {"shape = 'hull'\npoints = [[-1,-0.5,-1], [1,-0.5,-1], [1,-0.5,1], [-1,-0.5,1], [0,1,0]]", 2},
      {"shape = 'mesh'\nvertices = [[-1,-0.5,-1], [2,-0.5,-1], [-1,-0.5,2], [0,0.5,0]]\ntriangles "
       "= [[0,1,2], [0,3,1], [1,3,2], [2,3,0]]",
       1.5},
      {"shape = 'compound'\nparts = [{ position = [1, 0, 0] }, { position = [-1, 0, 0] }]", 2},
  };
  for (const std::string& profile : profiles) {
    for (const auto& [shape, volume] : shapes) {
      const std::string text = yard + "[body.it]\nposition = [0, 0.6, 0]\nmargin = 0.002\n";
      const frame::Body body = Trial(text + shape, profile).until(2).body("it");
      EXPECT_NEAR(body.info->mass, 1000 * volume, 1e-3 * volume) << shape;
      EXPECT_NEAR(body.pose.position.y, 0.5, 0.005) << profile << "\n" << shape;
    }
  }
}

TEST(Simulation, APositionIsThatOfTheShapeWhereverItsCentreOfMassIs) {
  const std::string text = weightless + R"([body.it]
      shape = "hull"
      points = [[0,0,0], [4,0,0], [0,4,0], [0,0,4]]
      position = [1, 2, 3]
      rotation = [0, 0, 90])";
  for (const std::string& profile : profiles) {
    const frame::Body body = Trial(text, profile).until(0.1).body("it");
    EXPECT_LT(glm::distance(body.pose.position, {1, 2, 3}), 1e-5) << profile;
    EXPECT_LT(glm::distance(body.center_of_mass(),
                            profile == "stock" ? glm::vec3(1, 2, 3) : glm::vec3(0, 3, 4)),
              1e-5)
        << profile;
  }
}

TEST(Simulation, AnActionAppliesOnceItsRoundedNumberOfStepsIsDone) {
  Trial trial(weightless + ball +
                  "[action.kick]\nat = 0.106\ndo = 'impulse'\nbody = 'ball'\nimpulse = [6, 0, 0]",
              "stock", {at_rate(100)});
  EXPECT_EQ(trial.until(0.10).body("ball").velocity.x, 0);
  EXPECT_EQ(trial.until(0.11).body("ball").velocity.x, 3);
  EXPECT_NEAR(trial.until(1.11).body("ball").pose.position.x, 3, 1e-4);
}

TEST(Simulation, LiveChangesReachTheBodies) {
  for (const std::string& profile : profiles) {
    Trial trial(weightless + ball, profile);
    trial.until(3);
    trial.apply(SetParameter{"world.gravity", "[2, 0, 0]"});
    EXPECT_NEAR(trial.until(4).body("ball").velocity.x, 2, 1e-4) << profile;
    const glm::vec3 place = trial.body("ball").pose.position;
    trial.apply(SetParameter{"body.ball.mass", "5"});
    trial.apply(SetParameter{"body.ball.center_shift", "[0, 0.05, 0]"});
    trial.apply(Push{"ball", trial.body("ball").center_of_mass(), {10, 0, 0}});
    EXPECT_NEAR(trial.body("ball").velocity.x, 4, 1e-4) << profile;
    EXPECT_LT(glm::distance(trial.body("ball").center_of_mass(), place + glm::vec3(0, 0.05, 0)),
              1e-6)
        << profile;
    trial.apply(SetParameter{"world.step_hz", "1000"});
    EXPECT_EQ(trial.until(5).steps(), 240 + 1000);
  }
}

TEST(Simulation, ARefusedChangeLeavesNoTrace) {
  Trial trial(ball);
  EXPECT_THROW(trial.apply(SetParameter{"body.ball.mass", "0"}), files::InputError);
  EXPECT_THROW(trial.apply(SetParameter{"body.ball.radius", "1"}), files::InputError);
  EXPECT_EQ(trial.scene().bodies[0].mass, 2);
  EXPECT_TRUE(trial.commands().empty());
}

TEST(Simulation, TheHandBringsLightAndHeavyBodiesAlikeToItself) {
  for (const char* mass : {"0.01", "500"}) {
    Trial trial(weightless + ball, "robust", {{"body.ball.mass", mass}});
    trial.apply(Grab{"ball", {0.1, 0, 0}});
    trial.apply(Drag{{1, 2, 0}});
    EXPECT_LT(glm::distance(trial.until(2).body("ball").pose.to_world({0.1, 0, 0}), {1, 2, 0}),
              0.005);
  }
}

TEST(Simulation, TheSameCommandsGiveTheSameBitsOnAnyThread) {
  for (const std::string& profile : profiles) {
    const std::string text = "extends = 'door_explosion'\nbody.door.breakable.pieces = 40";
    Trial original(text, profile);
    for (int step = 0; step < 130; ++step) {
      if (step == 20) original.apply(Throw{"grenade", {1, 1, 2}, {0, 2, -3}});
      if (step == 90) original.apply(SetParameter{"body.door.restitution", "0.5"});
      original.step(step % 7 == 0 ? 0.01 + step * 1e-4 : 1.0 / 60);
      original.frame();
    }
    std::array<std::uint64_t, 2> hashes{};
    const auto again = [&](std::uint64_t& hash) {
      Trial copy(text, profile);
      for (auto next = original.commands().begin(); copy.steps() < original.steps(); copy.step()) {
        for (; next != original.commands().end() && next->step == copy.steps(); ++next)
          copy.apply(next->command);
      }
      hash = copy.hash();
    };
    std::thread other(again, std::ref(hashes[0]));
    again(hashes[1]);
    other.join();
    EXPECT_THAT(hashes, testing::Each(original.hash())) << profile;
  }
}

TEST(Simulation, CountsTunnellingButNotPassingBy) {
  const std::string text = weightless + R"(
      body.wall = { type = "static", size = [0.04, 1, 1], position = [1, 0, 0] }
      body.sheet = { type = "static", shape = "mesh", vertices = [[1,4,-1], [1,6,0], [1,4,1]], triangles = [[0,1,2]] }
      body.shot = { shape = "sphere", radius = 0.03, velocity = [100, 0, 0], repeat = { count = [1, 3, 1], spacing = [0, 2.5, 0] } })";
  Trial trial(text, "stock");
  EXPECT_EQ(trial.until(0.1).frame().metrics.tunnelled, 2);
  EXPECT_FALSE(trial.body("shot/1").tunnelled);
}

TEST(Simulation, ABodyBetweenWallsThatAreTooCloseIsEmbedded) {
  const std::string text =
      weightless + ball +
      "[body.wall]\ntype = 'static'\nrepeat = { count = [2, 1, 1], spacing = [1.18, 0, 0] }";
  const frame::Metrics metrics = Trial(text, "stock").until(0.5).frame().metrics;
  EXPECT_EQ(metrics.embedded, 1);
  // It is 2 cm too wide, which the two sides share in any way.
  EXPECT_NEAR(metrics.deepest_overlap, 0.015, 0.0051);
}

TEST(Simulation, StopsAndNamesABodyThatIsNoLongerFinite) {
  for (const std::string& profile : profiles) {
    Trial trial(ball, profile);
    trial.apply(Push{"ball", {0, 0, 0}, {1e300, 0, 0}});
    EXPECT_THAT([&] { trial.step(); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("'ball'")))
        << profile;
  }
}

}  // namespace
}  // namespace impactlab::sim
