#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace impactlab::test {
namespace {

using testing::HasSubstr;

TEST(TuneCommand, WritesASceneWhoseRunAndReplayMeetTheGoals) {
  const ScratchFolder folder;
  const Outcome tuned = run_impactlab(
      {"tune", "grenade_window", "--vary", "body.grenade.restitution=0.1:0.8", "--vary",
       "body.grenade.velocity.0=5:12", "--goal", "bodies.grenade.position.0=12", "--goal",
       "bodies.grenade.bounces=3", "--json", "-o", folder / "tuned.toml"});
  ASSERT_EQ(tuned.status, 0) << tuned.errors;
  const auto answer = nlohmann::json::parse(tuned.output);
  EXPECT_EQ(answer["met"], true);
  EXPECT_LT(answer["runs"], 200);

  run_impactlab({"run", folder / "tuned.toml", "--save-replay", folder / "tuned.replay"});
  const auto report =
      nlohmann::json::parse(run_impactlab({"replay", folder / "tuned.replay", "--json"}).output);
  const auto& grenade = report["bodies"]["grenade"];
  EXPECT_EQ(grenade["bounces"], 3);
  EXPECT_NEAR(grenade["position"][0].get<double>(), 12, 0.12);
  EXPECT_EQ(grenade["position"][0], answer["measured"]["bodies.grenade.position.0"]);
  EXPECT_EQ(report["regions"]["window"]["visitors"]["grenade"]["passed"], true);
}

TEST(TuneCommand, SaysPlainlyWhenTheGoalsAreOutOfReach) {
  const Outcome outcome =
      run_impactlab({"tune", "grenade_window", "--duration", "1", "--tries", "12", "--vary",
                     "body.grenade.velocity.0=1:3", "--goal", "bodies.grenade.passed.window=true"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, HasSubstr("NOT met"));
  EXPECT_THAT(outcome.errors, HasSubstr("was never true"));
}

TEST(SweepCommand, SaysInHowManyRunsAnActionCouldNotBeCarriedOut) {
  const Outcome outcome =
      run_impactlab({"sweep", "grenade_window", "--duration", "0.2", "--set",
                     R"(action.bang={ do = "detonate", body = "grenade" })", "--set",
                     "body.grenade.explosive={ fuse = 0.1 }", "--vary",
                     "action.bang.at=0.05,0.15,0.18", "--measure", "events.count"});
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.errors, HasSubstr("cannot detonate (in 2 of 3 runs)"));
}

TEST(SweepCommand, RefusesAMeasureOfOneBodyThatNamesSeveral) {
  const Outcome outcome = run_impactlab(
      {"sweep", "grenade_window", "--trials", "2", "--measure", "max.bodies.pier.height"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, HasSubstr("name one, as in 'pier/0'"));
}

TEST(SweepCommand, TrialsNeedNothingToVary) {
  const Outcome outcome =
      run_impactlab({"sweep", "grenade_window", "--duration", "1.2", "--trials", "4", "--noise",
                     "body.grenade.velocity=0.01", "--measure", "bodies.grenade.passed.window"});
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.output, testing::StartsWith("bodies.grenade.passed.window.mean,"));
  EXPECT_THAT(outcome.output, HasSubstr("\n1,0,1,1,1,0,0.51"));
}

}  // namespace
}  // namespace impactlab::test
