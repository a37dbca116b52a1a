// The time of a step in stock and robust: `step_bench [WORD]` runs the cases whose names hold WORD.

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/scene/loader.hpp"
#include "impactlab/sim/simulation.hpp"

namespace {

using namespace impactlab;
using Changes = std::vector<scene::Override>;

constexpr int steps = 300;
constexpr int repeats = 3;

struct Case {
  std::string name;
  std::string scene;
  Changes changes;
};

struct Result {
  frame::Timing mean;
  float worst = 0;
  double megabytes = 0;
};

double heap_megabytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

/// Runs repeat bit for bit, so each step counts at its fastest: the machine's noise only adds.
Result measure(const Case& of, const char* profile, int threads = 0, int skipped = 0) {
  const scene::Scene scene =
      scene::with(scene::load(of.scene, of.changes), {{"world.profile", profile}});
  std::vector<frame::Timing> best(steps, {.total = 1e9F});
  Result result;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const double before = heap_megabytes();
    sim::Simulation simulation(scene, threads);
    for (int step = 0; step < skipped; ++step) simulation.step();
    for (frame::Timing& timing : best) {
      simulation.step();
      if (simulation.timing().total < timing.total) timing = simulation.timing();
    }
    result.megabytes = heap_megabytes() - before;
  }
  using frame::Timing;
  for (const Timing& timing : best) {
    result.worst = std::max(result.worst, timing.total);
    for (const auto part : {&Timing::total, &Timing::broadphase, &Timing::narrowphase,
                            &Timing::solver, &Timing::continuous, &Timing::behaviours}) {
      result.mean.*part += timing.*part / steps;
    }
  }
  return result;
}

void print_row(std::string_view name, std::string_view profile, const Result& result,
               const std::string& ratio) {
  const frame::Timing& mean = result.mean;
  fmt::print("| {} | {} | {:.2f} | {:.1f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.0f} | {} |\n",
             name, profile, mean.total, result.worst, mean.broadphase, mean.narrowphase,
             mean.solver, mean.continuous, result.megabytes, ratio);
  std::fflush(stdout);
}

void compare(const Case& of) {
  const Result stock = measure(of, "stock");
  print_row(of.name, "stock", stock, "");
  const Result robust = measure(of, "robust");
  print_row("", "robust", robust, fmt::format("**{:.1f}x**", stock.mean.total / robust.mean.total));
}

Case door(int splinters) {
  return {fmt::format("door, {} splinters", splinters),
          "door_explosion",
          {{"body.door.breakable.pieces", std::to_string(splinters)}}};
}

/// The pit grows with the debris, so that the pile is as deep.
Case wider_debris(int times) {
  return {"debris",
          "bench/debris",
          {{"body.rock.repeat.count.0", std::to_string(10 * times)},
           {"body.end.repeat.spacing.0", fmt::format("{}", 6.8 * times + 0.4)},
           {"body.side.size.0", fmt::format("{}", 6.8 * times + 0.2)}}};
}

void print_scaling() {
  const Result one = measure(wider_debris(1), "robust");
  const Result ten = measure(wider_debris(10), "robust");
  print_row("debris, ten times", "robust", ten, "");
  fmt::print("\n- Ten times the debris takes {:.1f} times the time and {:.1f} times the memory.\n",
             ten.mean.total / one.mean.total, ten.megabytes / one.megabytes);

  constexpr int settling_steps = 900;
  const auto settled = [](const char* sleeping) {
    const Case pile{"", "bench/debris", {{"world.sleeping", sleeping}}};
    return measure(pile, "robust", 0, settling_steps).mean.total;
  };
  fmt::print("- The settled pile costs {:.1f}% as much asleep as awake.\n",
             100 * settled("true") / settled("false"));

  const Case few{"", "bench/debris", {{"body.rock.repeat.count", "[1, 10, 1]"}}};
  fmt::print("- Ten hulls take {:.1f} µs a step on one thread, and {:.1f} µs with all allowed.\n",
             1000 * measure(few, "robust", 1).mean.total, 1000 * measure(few, "robust").mean.total);
}

}  // namespace

int main(int count, char** arguments) {
  const std::string_view word = count > 1 ? arguments[1] : "";
  fmt::print(
      "| Scene | Profile | Mean, ms | Worst | Broad phase | Narrow phase | Solver | Continuous "
      "| Memory, MB | Speed |\n|---|---|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  for (const Case& each : {Case{"debris", "bench/debris"}, Case{"pyramid", "bench/pyramid"},
                           door(200), door(500), door(2000)}) {
    if (each.name.find(word) != std::string::npos) compare(each);
  }
  if (std::string_view("scaling").find(word) != std::string_view::npos) print_scaling();
}
