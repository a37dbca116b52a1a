#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "impactlab/analysis/runs.hpp"
#include "impactlab/analysis/tune.hpp"
#include "impactlab/geometry/random.hpp"
#include "impactlab/scene/loader.hpp"
#include "support/environment.hpp"

namespace impactlab::analysis {
namespace {

struct TwoKeyProblem {
  std::string name;
  std::string scene;
  std::vector<std::string> keys;
  std::vector<std::string> measures;
};

std::vector<TwoKeyProblem> two_key_problems() {
  const std::string window = "extends = \"grenade_window\"\n";
  const std::string yard = "extends = \"_yard\"\nduration = 6\n";
  const std::vector<std::string> bounce_keys{"body.grenade.restitution=0.1:0.8",
                                             "body.grenade.velocity.0=5:12"};
  const std::vector<std::string> bounce_measures{"bodies.grenade.position.0",
                                                 "bodies.grenade.bounces"};
  return {{"arrow in a wind",
           yard + R"(
             world.wind = [-3, 0, 2]
             [projectile.arrow]
             position = [0, 1.5, 0]
             velocity = [12, 10, 0]
             mass = 0.025
             drag = { model = "quadratic", cd = 1.9, diameter = 0.008 })",
           {"projectile.arrow.velocity.0=5:20", "projectile.arrow.velocity.1=2:20"},
           {"projectiles.arrow.position.0", "events.0.time"}},
          {"grenade's place",
           window,
           {"body.grenade.velocity.0=3:11", "body.grenade.velocity.2=-4:4"},
           {"bodies.grenade.position.0", "bodies.grenade.position.2"}},
          {"grenade's bounces", window, bounce_keys, bounce_measures},
          {"the same on stock", window + "world.profile = \"stock\"", bounce_keys, bounce_measures},
          {"spinning capsule",
           yard + R"(
             [body.can]
             shape = "capsule"
             radius = 0.034
             height = 0.04
             mass = 0.4
             position = [0, 1.5, 0]
             velocity = [5, 3, 0]
             angular_velocity = [0, 0, -8]
             rolling_friction = 0.01
             spinning_friction = 0.02)",
           {"body.can.velocity.0=2:9", "body.can.restitution=0.1:0.6"},
           {"bodies.can.position.0", "bodies.can.bounces"}},
          {"tumbling crate",
           yard + R"(
             [body.crate]
             size = [0.3, 0.2, 0.25]
             mass = 3
             position = [0, 1, 0]
             velocity = [4, 2, 0]
             angular_velocity = [1, 2, -3]
             restitution = 0.3)",
           {"body.crate.velocity.0=2:9", "body.crate.friction=0.3:1"},
           {"bodies.crate.position.0", "bodies.crate.rest_time"}}};
}

/// The goals are what a run with random values measures, so there is an answer.
TunePlan solvable_plan(const TwoKeyProblem& problem, geometry::Random& random) {
  TunePlan plan{.scene = scene::parse(problem.scene, "test", {})};
  Attempt hidden;
  for (const std::string& text : problem.keys) {
    const TunedKey& key = plan.keys.emplace_back(TunedKey::parse(text, plan.scene));
    hidden.values.push_back(random.uniform(key.low, key.high));
  }
  const Runs run(
      1, [&](std::size_t) { return scene::with(plan.scene, hidden.overrides(plan)); },
      {problem.measures}, 1, platform::Priority::normal);
  while (!run.has_ended(std::chrono::seconds(1))) continue;
  std::vector<std::string> goals = problem.measures;
  for (std::size_t index = 0; index < goals.size(); ++index)
    goals[index] += "=" + run.row(0)->readings[index].text;
  plan.goals = Goal::parse(goals, plan.scene);
  return plan;
}

// The full tests print the table of docs/tuning.md.
TEST(Tune, TwoKeysTypicallyTakeUnder200Runs) {
  const int each = test::trials(1, 20);
  int searches = 0;
  int quick = 0;
  for (const TwoKeyProblem& problem : two_key_problems()) {
    geometry::Random random(1, problem.name);
    std::vector<double> runs;
    runs.reserve(each);
    int under_200 = 0;
    for (int search = 0; search < each; ++search) {
      const Tuning tuning = tune(solvable_plan(problem, random));
      runs.push_back(static_cast<double>(tuning.runs));
      under_200 += tuning.best->met && tuning.runs < 200 ? 1 : 0;
    }
    fmt::print("{}: a median of {} runs; {} of {} met in under 200\n", problem.name,
               summarize(runs)->p50, under_200, each);
    searches += each;
    quick += under_200;
  }
  EXPECT_GE(3 * quick, 2 * searches);
}

}  // namespace
}  // namespace impactlab::analysis
