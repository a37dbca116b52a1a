// run check [NAME...]                  fails if an example misbehaves on the robust world
// run bench [--threads N] [NAME...]    prints the time of a step on both worlds
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>
#include <vector>

#include "demos/trial.hpp"

namespace impactlab::demos {
namespace {

/// All that step a btDiscreteDynamicsWorld of rigid bodies.
constexpr Example examples[] = {
    {"Basic Example"},
    {"Rolling Friction"},
    {"Constraints"},
    {"Motorized Hinge"},
    {"TestHingeTorque"},
    {"6DofSpring2"},
    {"Motor Demo"},
    {"Gyroscopic"},
    {"Soft Contact"},
    {"Kinematic Body"},
    {"Spring constraint"},
    {"Import .bullet"},
    {"Obj2RigidBody (Show Hull)"},
    {"Obj2RigidBody Optimize"},
    {"Hinge2 Vehicle"},
    {"ForkLift"},
    {"Raytest"},
    {"Voronoi Fracture"},
    {"Fracture demo"},
    {.name = "Planar 2D", .push = 5},
    {"Simple Box"},
    {"Multiple Boxes"},
    {"Compound Boxes"},
    {"Simple Joint"},
    {"Simple Chain"},  // Its boxes lie face to face, and so cannot swing.
    {"Simple Bridge"},
    {"Inclined Plane"},
    {.name = "Newton's Cradle", .push = 5},
    {.name = "Multi-Pendulum", .push = 5},
    {"3000 boxes"},
    {"1000 stack"},
    {"Ragdolls"},
    {"Convex stack"},
    {"Prim vs Mesh"},
    {"Convex vs Mesh"},
    {"Raycast"},
    {"Convex Pack"},
    {"Heightfield"},
};

/// How much longer a step may take on the robust world.
constexpr double allowance_ms = 0.05;

/// Heaps are chaotic and stock has its faults, so outcomes need only be alike, or better.
std::vector<std::string> faults_of(const Outcome& ours, const Outcome& stock) {
  std::vector<std::string> faults;
  const auto require = [&](bool holds, const char* what, double found, double usual) {
    if (!holds) faults.push_back(fmt::format("{} {:.3g}, on stock {:.3g}", what, found, usual));
  };
  const auto at_most = [&](const char* what, auto measure, double limit) {
    require(ours.*measure <= limit, what, ours.*measure, stock.*measure);
  };
  const auto within = [&](const char* what, auto measure, double tolerance) {
    require(std::abs(ours.*measure - stock.*measure) <= tolerance, what, ours.*measure,
            stock.*measure);
  };
  if (!ours.is_finite) faults.emplace_back("not finite");
  at_most("escaped", &Outcome::escaped, stock.escaped + 0.02 * stock.bodies);
  at_most("top speed", &Outcome::top_speed, 1.5 * stock.top_speed + 0.5);
  at_most("late speed", &Outcome::speed, 2 * stock.speed + 0.5);
  at_most("widest joint", &Outcome::widest_joint, stock.widest_joint + 0.01);
  within("bodies", &Outcome::bodies, stock.bodies / 2.0);
  within("joints", &Outcome::joints, stock.joints / 2.0);
  within("height", &Outcome::height, 0.1 * stock.travel + 0.05);
  within("travel", &Outcome::travel, 0.3 * stock.travel + 0.1);
  return faults;
}

bool check(const Example& example) {
  const std::optional<Outcome> stock = try_example(example, Profile::stock, 1);
  const std::optional<Outcome> ours = try_example(example, Profile::robust, 1);
  if (!stock || !ours) {
    fmt::print("FAILED {}: it crashed on {}\n", example.name, stock ? "robust" : "stock");
    return false;
  }
  const std::vector<std::string> faults = faults_of(*ours, *stock);
  for (const std::string& fault : faults) fmt::print("FAILED {}: {}\n", example.name, fault);
  if (faults.empty()) fmt::print("ok     {}\n", example.name);
  for (const Outcome& outcome : {*stock, *ours}) {
    fmt::print(
        "         {} bodies, {} escaped, {} joints up to {:.4f} wide; top speed {:.2f}, late speed "
        "{:.2f}, height {:.2f}, travel {:.2f}; {:.3f} ms\n",
        outcome.bodies, outcome.escaped, outcome.joints, outcome.widest_joint, outcome.top_speed,
        outcome.speed, outcome.height, outcome.travel, outcome.step_ms);
  }
  return faults.empty();
}

/// The best of up to five runs, which stop after three seconds.
double best_step_ms(const Example& example, Profile profile, int threads) {
  double best = HUGE_VAL;
  double spent_ms = 0;
  for (int repeat = 0; repeat < 5 && spent_ms < 3000; ++repeat) {
    const std::optional<Outcome> outcome = try_example(example, profile, threads);
    if (!outcome) break;
    best = std::min(best, outcome->step_ms);
    spent_ms += outcome->step_ms * example.frames;
  }
  return best;
}

void bench(const std::vector<Example>& chosen, int threads) {
  fmt::print("| Example | Stock, ms | Robust, ms | Difference |\n|---|---|---|---|\n");
  int slower = 0;
  for (const Example& example : chosen) {
    const double stock = best_step_ms(example, Profile::stock, threads);
    const double ours = best_step_ms(example, Profile::robust, threads);
    const bool is_over = !(ours - stock <= allowance_ms);
    slower += is_over ? 1 : 0;
    fmt::print("| {} | {:.3f} | {:.3f} | {:+.3f}{} |\n", example.name, stock, ours, ours - stock,
               is_over ? " (over)" : "");
  }
  fmt::print("\n{} of {} take over {} ms a step longer on robust.\n", slower, chosen.size(),
             allowance_ms);
}

}  // namespace

int run(std::span<char* const> arguments) {
  const std::string_view command = arguments.empty() ? "" : arguments.front();
  if (command != "check" && command != "bench") {
    fmt::print(stderr, "Usage: run check [NAME...] | run bench [--threads N] [NAME...]\n");
    return 2;
  }
  arguments = arguments.subspan(1);
  int threads = 0;
  if (command == "bench" && arguments.size() > 1 && arguments[0] == std::string_view("--threads")) {
    threads = std::atoi(arguments[1]);
    arguments = arguments.subspan(2);
  }
  std::vector<Example> chosen;
  for (const std::string_view name : arguments) {
    const auto* found = std::ranges::find(examples, name, &Example::name);
    if (found == std::end(examples)) {
      fmt::print(stderr, "There is no example called '{}'.\n", name);
      return 2;
    }
    chosen.push_back(*found);
  }
  if (chosen.empty()) chosen.assign(std::begin(examples), std::end(examples));

  if (command == "bench") {
    bench(chosen, threads);
    return 0;
  }
  return std::ranges::count_if(chosen, check) == std::ssize(chosen) ? 0 : 1;
}

}  // namespace impactlab::demos
