#include <gmock/gmock.h>

#include <cmath>

#include "impactlab/analysis/sweep.hpp"
#include "impactlab/analysis/tune.hpp"
#include "impactlab/files/errors.hpp"

namespace impactlab::analysis {
namespace {

using testing::HasSubstr;
using Texts = std::vector<std::string>;

/// After its two seconds the ball is at twice its velocity.
scene::Scene coasting() {
  return scene::parse(R"(
    duration = 2
    world = { profile = "stock", gravity = [0, 0, 0], sleeping = false, step_hz = 2 }
    body.ball = { shape = "sphere", velocity = [5, 0, 0], restitution = 0.9 }
    body.twin = { shape = "sphere", position = [0, 0, 500], velocity = [1, 0, 0] }
    region.gate = { position = [5, 0, 0], size = [0.001, 1, 100] })");
}

SweepPlan trials_of(std::size_t count, const Texts& noises, Texts measures,
                    const Texts& goals = {}) {
  SweepPlan made{.scene = coasting(), .measures = std::move(measures), .trials = count};
  for (const std::string& text : noises) made.noises.push_back(Noise::parse(text));
  made.goals = Goal::parse(goals, made.scene);
  return made;
}

const Sweep& finished(const Sweep& sweep) {
  while (!sweep.has_ended(std::chrono::seconds(1))) continue;
  return sweep;  // NOLINT(bugprone-return-const-ref-from-parameter): used within the expression.
}

auto is_refused_for(const std::string& cause) {
  return testing::ThrowsMessage<files::InputError>(HasSubstr(cause));
}

TEST(Statistics, AgreeWithWorkedExamples) {
  const Summary summary = summarize({9, 2, 4, 4, 5, 4, 5, 7}).value();
  EXPECT_DOUBLE_EQ(summary.mean, 5);
  EXPECT_DOUBLE_EQ(summary.sd.value(), std::sqrt(32.0 / 7));
  EXPECT_DOUBLE_EQ(summary.p5, 2.7);
  EXPECT_DOUBLE_EQ(summary.p50, 4.5);
  EXPECT_DOUBLE_EQ(summary.p95, 8.3);
  EXPECT_EQ(summarize({3}).value().sd, std::nullopt);
  // Each end of Wilson's interval is the rate from which the sample lies 1.96 standard errors away.
  const Rate rate{81, 263};
  for (const double end : {rate.low(), rate.high()})
    EXPECT_NEAR(std::abs(rate.share() - end) / std::sqrt(end * (1 - end) / 263), 1.96, 1e-4);
  EXPECT_LT(rate.low(), rate.high());
  EXPECT_EQ((Rate{0, 20}.low()), 0);
}

TEST(Trials, GiveTheNormalDistributionsSpreadAndOdds) {
  const Sweep sweep(trials_of(600, {"body.ball.velocity=0.5"},
                              {"bodies.ball.position.0", "bodies.ball.position.1"},
                              {"bodies.ball.position.0=10:1", "bodies.ball.position.1>0"}));
  const Summary along = summarize(finished(sweep).values(0, 0)).value();
  EXPECT_NEAR(along.mean, 10, 0.15);
  EXPECT_NEAR(along.sd.value(), 1, 0.1);
  EXPECT_NEAR(along.p95 - along.p5, 2 * 1.645, 0.4);
  EXPECT_NEAR(summarize(sweep.values(0, 1)).value().sd.value(), 1, 0.1);
  EXPECT_NEAR(sweep.pass_rate(0).share(), 0.6827 / 2, 0.06) << "the components are independent";
}

TEST(Trials, FollowFromTheSeedAndNotFromTheThreads) {
  SweepPlan plan = trials_of(12, {"body.ball.velocity.1=0.7"},
                             {"bodies.ball.passed.gate", "bodies.ball.entry_time.gate"});
  plan.axes = {{"body.ball.velocity.0", {"1", "5"}}};
  const std::string table = finished(Sweep(plan, 1)).csv();
  EXPECT_EQ(finished(Sweep(plan, 5)).csv(), table);
  EXPECT_THAT(table, HasSubstr("\n1,0,0,0,0,0,0,0,0.24")) << "too slow to get there";
  EXPECT_THAT(table, HasSubstr(",,,,,,12,12\n5,0.")) << "so its times are all missing";
  EXPECT_EQ(plan.noise(6).at(0).value, plan.noise(7).at(0).value) << "both are equally sloppy";
  const std::string each = finished(Sweep(plan, 1)).runs_csv();
  EXPECT_EQ(finished(Sweep(plan, 5)).runs_csv(), each);
  ++plan.scene.seed;
  EXPECT_NE(finished(Sweep(plan, 1)).runs_csv(), each);
}

TEST(Noise, StaysInRangeAndAboutEachNamesOwnValue) {
  const SweepPlan plan =
      trials_of(300, {"body.ball.restitution=0.2", "body.ball,twin.speed=1%"}, {"time"});
  std::vector<std::string> warnings;
  plan.check(&warnings);
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("31% of the draws")));
  for (std::size_t run = 0; run < plan.runs(); ++run) {
    const std::vector<scene::Override> changes = plan.noise(run);
    EXPECT_LT(std::stod(changes.at(0).value), 1) << "drawn again, not held at the end";
    EXPECT_NEAR(std::stod(changes.at(1).value), 5, 0.25);
    EXPECT_NEAR(std::stod(changes.at(2).value), 1, 0.05);
  }
}

TEST(Trials, MistakesAreRefusedBeforeAnyRun) {
  const auto checking = [](const Texts& noises, const std::string& measure = "time",
                           const Texts& goals = {}) {
    return [=] { trials_of(5, noises, {measure}, goals).check(); };
  };
  EXPECT_THAT(checking({"body.ball.mass"}), is_refused_for("KEY=SIGMA"));
  EXPECT_THAT(checking({"body.ball.mass=-1"}), is_refused_for("0 or more"));
  EXPECT_THAT(checking({"body.ball.velocty=1"}), is_refused_for("velocity"));
  EXPECT_THAT(checking({"world.profile=1"}), is_refused_for("not a number"));
  EXPECT_THAT(checking({"body.ball.restitution=50"}), is_refused_for("outside its range"));
  EXPECT_THAT(checking({"body.ball.velocity=1", "body.ball.velocity.1=1"}),
              is_refused_for("twice"));
  EXPECT_THAT(checking({}, "hash"), is_refused_for("no mean"));
  EXPECT_THAT(checking({}, "bodies.ball.passed.gat"), is_refused_for("did you mean 'gate'"));
  EXPECT_THAT(checking({}, "bodies.ball.distance.twn"), is_refused_for("did you mean 'twin'"));
  EXPECT_THAT(checking({}, "breakables.ball.standing"), is_refused_for("not breakable"));
  EXPECT_THAT(checking({}, "time", {"bodies.ball.bounces=2.5"}), is_refused_for("whole number"));
  EXPECT_THAT(checking({}, "time", {"bodies.ball.asleep=yes"}), is_refused_for("true or false"));
  EXPECT_THAT(checking({}, "time", {"bodies.ball.speed=1:-1"}), is_refused_for("tolerance"));
}

TEST(Goal, HasTheUsualTolerances) {
  const auto accepts = [](const std::string& text, double value) {
    return Goal::parse(Texts{text}, coasting()).at(0).is_met({"", value});
  };
  EXPECT_TRUE(accepts("bodies.ball.position.0=-12", -12.11));
  EXPECT_FALSE(accepts("bodies.ball.position.0=-12", -12.13));
  EXPECT_TRUE(accepts("bodies.ball.position.0=0", 0.009));
  EXPECT_FALSE(accepts("bodies.ball.position.0=0", 0.011));
  EXPECT_FALSE(accepts("bodies.ball.bounces=300", 301));
  EXPECT_TRUE(accepts("bodies.ball.bounces=3:1", 4));
  EXPECT_TRUE(accepts("bodies.ball.bounces<=3", 3));
  EXPECT_FALSE(accepts("bodies.ball.bounces<3", 3));
}

TunePlan search_of(scene::Scene scene, const Texts& varied, const Texts& goals) {
  TunePlan made{.scene = std::move(scene)};
  for (const std::string& text : varied) made.keys.push_back(TunedKey::parse(text, made.scene));
  made.goals = Goal::parse(goals, made.scene);
  made.check();
  return made;
}

TEST(Tune, FindsTheRestitutionAndHeightThatTheClosedFormHas) {
  const scene::Scene drop = scene::parse(R"(
    extends = "_yard"
    duration = 6  # by when any fourth bounce has come
    body.ball = { shape = "sphere", radius = 0.1, position = [0, 1, 0] })");
  const TunePlan plan =
      search_of(drop, {"body.ball.restitution=0:0.9", "body.ball.position.1=0.5:5"},
                {"bodies.ball.bounces=3", "bodies.ball.first_hit_speed=8"});
  const Tuning tuning = tune(plan, 1);
  ASSERT_TRUE(tuning.best->met);
  EXPECT_LT(tuning.runs, 200);
  EXPECT_NEAR(std::sqrt(2 * 9.81 * (tuning.best->values[1] - 0.1)), 8, 0.1);
  EXPECT_GT(8 * std::pow(tuning.best->values[0], 3), 0.19);
  EXPECT_LT(8 * std::pow(tuning.best->values[0], 4), 0.21);
  EXPECT_EQ(tune(plan, 3).best->values, tuning.best->values);
}

TEST(Tune, GivesTheNearestResultOfGoalsThatCannotBeMet) {
  const TunePlan plan =
      search_of(coasting(), {"body.ball.velocity.0=1:7"}, {"bodies.ball.position.0=20"});
  const Tuning tuning = tune(plan);
  EXPECT_FALSE(tuning.best->met);
  EXPECT_EQ(tuning.best->values.at(0), 7);
  EXPECT_THAT(hints(plan, tuning),
              testing::ElementsAre(HasSubstr("to 14"), HasSubstr("at an end")));
}

TEST(Tune, WithNoisePrefersWhatWorksMostOften) {
  // Every speed from 2.5 m/s gets through the gate, and the same error turns a faster throw less.
  TunePlan plan =
      search_of(coasting(), {"body.ball.velocity.0=1:20"}, {"bodies.ball.passed.gate=true"});
  EXPECT_EQ(tune(plan).best->values.at(0), 5) << "without noise, what it has will do";
  plan.trials = 40;
  plan.noises = {Noise::parse("body.ball.velocity.1=1")};
  const Tuning tuning = tune(plan);
  EXPECT_GT(tuning.best->values.at(0), 15);
  EXPECT_GT(tuning.pass_rate.value().share(), 0.75) << "at 5 m/s it is 38%";
  EXPECT_LE(tuning.runs, plan.most_runs());
}

TEST(Tune, KeepsItsBestWhenStopped) {
  const TunePlan plan =
      search_of(coasting(), {"body.ball.velocity.0=1:7"}, {"bodies.ball.position.0=20"});
  const Tuning tuning = tune(plan, 1, [](const Tuning& so_far) { return so_far.runs < 3; });
  EXPECT_TRUE(tuning.stopped);
  EXPECT_LT(tuning.runs, 20);
  EXPECT_GE(tuning.best->values.at(0), 5);
}

TEST(Tune, BadRangesAreRefused) {
  const auto varying = [](const Texts& varied) {
    return [=] { search_of(coasting(), varied, {"time=2"}); };
  };
  EXPECT_THAT(varying({"body.ball.friction=1"}), is_refused_for("FROM:TO"));
  EXPECT_THAT(varying({"body.ball.friction=0:1:5"}), is_refused_for("two numbers"));
  EXPECT_THAT(varying({"body.ball.friction=1:0"}), is_refused_for("less than"));
  EXPECT_THAT(varying({"body.ball.restitution=0:7"}), is_refused_for("leaves the key's range"));
  EXPECT_THAT(varying({"body.ball.velocity=0:7"}), is_refused_for("component"));
  EXPECT_THAT(varying({"seed=0.5:7"}), is_refused_for("whole"));
  EXPECT_THAT(varying({"seed=1:2", "seed=3:4"}), is_refused_for("twice"));
  EXPECT_THAT(varying(Texts(7, "seed=1:2")), is_refused_for("at most 6"));
}

}  // namespace
}  // namespace impactlab::analysis
