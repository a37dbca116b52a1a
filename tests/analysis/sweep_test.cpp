#include "impactlab/analysis/sweep.hpp"

#include <gmock/gmock.h>

#include "impactlab/files/errors.hpp"
#include "support/environment.hpp"

namespace impactlab::analysis {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

scene::Scene drifting() {
  return scene::parse(R"(
    duration = 1
    world = { profile = "stock", gravity = [0, 0, 0], sleeping = false }
    body.ball = { shape = "sphere", velocity = [1, 0, 0] }
    body.pane = { position = [0, 5, 0], breakable = { pieces = 4 } })");
}

SweepPlan plan(const std::vector<std::string>& varied, std::vector<std::string> measures) {
  SweepPlan result{.scene = drifting(), .measures = std::move(measures)};
  for (const std::string& text : varied)
    result.axes.push_back(SweepAxis::parse(text, result.scene));
  return result;
}

std::vector<std::string> values(const std::string& text) {
  return SweepAxis::parse(text, drifting()).values;
}

auto refused(const std::string& cause) {
  return ThrowsMessage<files::InputError>(HasSubstr(cause));
}

TEST(SweepAxis, RangesIncludeBothEndsAndReadWell) {
  EXPECT_THAT(values("duration=0:0.9:4"), ElementsAre("0", "0.3", "0.6", "0.9"));
  EXPECT_THAT(values("world.gravity.1=0.1:-0.2:4"), ElementsAre("0.1", "0", "-0.1", "-0.2"));
  EXPECT_THAT(values("duration=2:9:1"), ElementsAre("2"));
  EXPECT_THAT(values("body.pane.breakable.pieces=100:200:4"),
              ElementsAre("100", "133", "167", "200"));
}

TEST(SweepAxis, CommasInBracketsDoNotSplit) {
  EXPECT_THAT(values("world.gravity=[0,-1,0], [0,-2,0]"), ElementsAre("[0,-1,0]", "[0,-2,0]"));
}

TEST(SweepPlan, MistakesAreRefusedBeforeAnyRun) {
  const auto checking = [](std::vector<std::string> varied, std::string measure = "time") {
    return [varied = std::move(varied), measure = std::move(measure)] {
      plan(varied, {measure}).check();
    };
  };
  EXPECT_THAT(checking({"seed"}), refused("KEY=FROM:TO:COUNT"));
  EXPECT_THAT(checking({"seed=1:5"}), refused("FROM:TO:COUNT"));
  EXPECT_THAT(checking({"duration=0,5:1,5:3"}), refused("decimal points"));
  EXPECT_THAT(checking({"seed=1:5:0.5"}), refused("COUNT is"));
  EXPECT_THAT(checking({"seed=1,2", "seed=3"}), refused("twice"));
  EXPECT_THAT(checking({"seed=1:2000:2000", "duration=1:2:2000"}), refused("at most"));
  EXPECT_THAT(checking({"body.ball.restitution=0.5,7"}), refused("restitution"));
  EXPECT_THAT(checking({"body.ball.restitusion=0.5"}), refused("restitution"));
  EXPECT_THAT(checking({"seed=1"}, "bodies.bal.mass"), refused("choose from ball, pane"));
  EXPECT_THAT(checking({"seed=1"}, "bodies.ball.position"), refused("0 to 2"));
  EXPECT_THAT(checking({"seed=1"}, "bodies.pane/2.sped"), refused("speed"));
  EXPECT_NO_THROW(checking({"seed=1"}, "bodies.pane/2.speed")());
  EXPECT_NO_THROW(checking({"seed=1"}, "events.last.time")());
}

TEST(SweepPlan, EverySuggestedMeasureIsValid) {
  auto scene = scene::load((test::source_folder() / "tests/fixtures/every_record.toml").string());
  scene.expectations.push_back({.name = "low", .measure = "bodies.ball.height"});
  EXPECT_NO_THROW((SweepPlan{scene, {{"seed", {"1"}}}, suggested_measures(scene)}.check()));
}

TEST(Sweep, EachRowIsItsOwnRunWithTheLastAxisFastest) {
  const Sweep sweep(plan({"body.ball.velocity.0=1,2,3", "duration=0.5,2"},
                         {"bodies.ball.position.0", "bodies.ball.asleep", "bodies.pane/0.mass"}),
                    3);
  while (!sweep.has_ended(1s)) continue;
  const std::vector<double> distances{0.5, 2, 1, 4, 1.5, 6};
  for (std::size_t run = 0; run < distances.size(); ++run) {
    const auto& readings = sweep.row(run)->readings;
    EXPECT_NEAR(readings[0].number.value(), distances[run], 1e-4);
    EXPECT_EQ(readings[1].text, "false");
    EXPECT_EQ(readings[2].text, "") << "the pane never shatters";
  }
}

TEST(Sweep, ARunThatFailsSpoilsOnlyItsOwnRow) {
  const Sweep sweep(plan({"body.ball.mass=1,0,2"}, {"bodies.ball.mass"}), 1);
  while (!sweep.has_ended(1s)) continue;
  EXPECT_THAT(sweep.row(1)->failure, HasSubstr("mass"));
  EXPECT_EQ(sweep.csv(), "body.ball.mass,bodies.ball.mass\n1,1.0\n0,\n2,2.0\n");
}

TEST(Sweep, CancellingStopsRunsUnderWayAndKeepsTheFinished) {
  Sweep sweep(plan({"world.step_hz=5000", "duration=0.001,80000,0.002,80000"}, {"steps"}), 2);
  while (sweep.rows_done() < 2) ASSERT_FALSE(sweep.has_ended(5ms));
  sweep.cancel();
  while (!sweep.has_ended(1s)) continue;
  EXPECT_EQ(sweep.csv(), "world.step_hz,duration,steps\n5000,0.001,5\n5000,0.002,10\n");
}

}  // namespace
}  // namespace impactlab::analysis
