// The time and memory of a step in stock and robust.

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/scene/loader.hpp"
#include "impactlab/sim/simulation.hpp"

namespace {

using namespace impactlab;
using Changes = std::vector<scene::Override>;

constexpr int steps = 300;
constexpr std::string_view usage =
    "usage: step_bench [WORD] [SEED] [--rounds N]\n"
    "WORD chooses the cases whose names hold it: a workload, 'workloads', 'door', 'scaling' or\n"
    "such as 'scaling chairs', 'asleep', 'wall' or 'few'.\n";

struct Options {
  std::string word;
  std::uint32_t seed = 1;
  int rounds = 3;

  bool wants(std::string_view name) const { return name.find(word) != std::string_view::npos; }
};

struct Case {
  std::string name;
  std::string scene;
  Changes changes;
  Changes tenfold;  ///< Ten times as wide, so that heaps are as deep.
};

struct Run {
  const char* profile;
  int threads;
  Changes changes;
  int skipped_steps = 0;
};

/// Milliseconds, as means over the steps.
struct Result {
  double total = 0;
  double broadphase = 0;
  double narrowphase = 0;
  double solver = 0;
  double continuous = 0;
  double worst = 0;
  double megabytes = 0;
};

std::vector<Case> workloads() {
  const auto workload = [](const std::string& name, Changes tenfold) {
    return Case{name, "bench/" + name, {}, std::move(tenfold)};
  };
  return {
      workload("debris", {{"body.rock.repeat.count.0", "100"},
                          {"body.end.repeat.spacing.0", "68.4"},
                          {"body.side.size.0", "68.2"}}),
      // A ridge of 12,400 cubes.
      workload("pyramid", {{"body.cube.repeat.count.0", "108"}}),
      workload("terrain", {{"body.land.terrain", "{ size = [1000, 100], cells = [2000, 200] }"},
                           {"body.crate,ball,capsule,rock.repeat.count.0", "100"}}),
      workload("ragdolls", {{"body.hips.repeat.count", "[16, 6, 10]"}}),
      workload("chairs", {{"body.chair.repeat.count.0", "50"},
                          {"body.end.repeat.spacing.0", "60.6"},
                          {"body.side.size.0", "60.4"}}),
      // Ten levels would be more bodies than a scene may hold.
      workload("level", {}),
      // Ten times the splinters from one doorway would be ten times as crowded.
      workload("blast", {}),
  };
}

Case door(int splinters) {
  return {fmt::format("door, {} splinters", splinters),
          "door_explosion",
          {{"body.door.breakable.pieces", std::to_string(splinters)}}};
}

double heap_megabytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

Result measure_once(const scene::Scene& scene, const Run& run) {
  const double before = heap_megabytes();
  sim::Simulation simulation(scene, run.threads);
  simulation.skip_contacts_until(HUGE_VAL);
  for (int step = 0; step < run.skipped_steps; ++step) simulation.step();
  Result result;
  for (int step = 0; step < steps; ++step) {
    simulation.step();
    const frame::Timing& timing = simulation.timing();
    result.total += timing.total / steps;
    result.broadphase += timing.broadphase / steps;
    result.narrowphase += timing.narrowphase / steps;
    result.solver += timing.solver / steps;
    result.continuous += timing.continuous / steps;
    result.worst = std::max<double>(result.worst, timing.total);
  }
  result.megabytes = heap_megabytes() - before;
  return result;
}

Result median(std::span<Result> rounds) {
  Result middle;
  for (const auto part :
       {&Result::total, &Result::broadphase, &Result::narrowphase, &Result::solver,
        &Result::continuous, &Result::worst, &Result::megabytes}) {
    std::ranges::sort(rounds, {}, part);
    middle.*part = (rounds[(rounds.size() - 1) / 2].*part + rounds[rounds.size() / 2].*part) / 2;
  }
  return middle;
}

/// The runs take turns, so that a slow spell of the machine falls on all of them.
std::vector<Result> measure(const std::vector<scene::Scene>& scenes, const std::vector<Run>& runs,
                            const Options& options) {
  std::vector<std::vector<Result>> rounds(runs.size());
  for (int round = 0; round < options.rounds; ++round) {
    for (std::size_t index = 0; index < runs.size(); ++index)
      rounds[index].push_back(measure_once(scenes[index], runs[index]));
  }
  std::vector<Result> medians(runs.size());
  std::ranges::transform(rounds, medians.begin(), [](auto& results) { return median(results); });
  return medians;
}

std::vector<Result> measure(const Case& of, const std::vector<Run>& runs, const Options& options) {
  std::vector<scene::Scene> scenes;
  for (const Run& run : runs) {
    Changes changes{{"seed", std::to_string(options.seed)}, {"world.profile", run.profile}};
    changes.insert(changes.end(), of.changes.begin(), of.changes.end());
    changes.insert(changes.end(), run.changes.begin(), run.changes.end());
    scenes.push_back(scene::load(of.scene, changes));
  }
  return measure(scenes, runs, options);
}

/// Prints its head before its first row, and each row as soon as it is known.
class Table {
 public:
  explicit Table(std::string_view head) : head_(head) {}

  void add(const std::string& row) {
    if (!head_.empty()) {
      fmt::print("\n| {} |\n|---|", head_);
      for (auto left = std::ranges::count(head_, '|'); left > 0; --left) fmt::print("--:|");
      fmt::print("\n");
    }
    head_ = {};
    fmt::print("| {} |\n", row);
    std::fflush(stdout);
  }

 private:
  std::string_view head_;
};

/// Three digits, with no exponent.
std::string figure(double value) {
  return fmt::format("{:.{}f}", value, value >= 100 ? 0 : value >= 10 ? 1 : value >= 1 ? 2 : 3);
}

void print_comparisons(const Options& options) {
  Table table(
      "Scene | Stock, ms | Robust | On one thread | Speed | On one thread | Worst: stock | Robust "
      "| On one thread | Robust's broad phase | Narrow phase | Solver | Continuous "
      "| Memory, MB: stock | Robust");
  const auto compare = [&](const Case& of) {
    const auto results = measure(of, {{"stock", 1}, {"robust", 2}, {"robust", 1}}, options);
    const Result& stock = results[0];
    const Result& two = results[1];
    const Result& one = results[2];
    std::string row = fmt::format("{} | {} | {} | {} | **{:.1f}x** | {:.1f}x", of.name,
                                  figure(stock.total), figure(two.total), figure(one.total),
                                  stock.total / two.total, stock.total / one.total);
    for (const double time : {stock.worst, two.worst, one.worst, two.broadphase, two.narrowphase,
                              two.solver, two.continuous})
      row += " | " + figure(time);
    table.add(row + fmt::format(" | {:.0f} | {:.0f}", stock.megabytes, two.megabytes));
  };
  for (const Case& each : workloads()) {
    if (options.wants("workloads " + each.name)) compare(each);
  }
  for (const Case& each : {door(200), door(500), door(2000)}) {
    if (options.wants(each.name)) compare(each);
  }
}

void print_scaling(const Options& options) {
  Table table("Ten times the | Robust, ms | Times the time | Memory, MB | Times the memory");
  for (const Case& each : workloads()) {
    // A workload's name alone does not choose these long runs.
    const bool asked = options.word.empty() || options.word.starts_with("scaling");
    if (each.tenfold.empty() || !asked || !options.wants("scaling " + each.name)) continue;
    const auto results = measure(each, {{"robust", 2}, {"robust", 2, each.tenfold}}, options);
    const Result& ten = results[1];
    table.add(fmt::format("{} | {} | {:.1f} | {:.0f} | {:.1f}", each.name, figure(ten.total),
                          ten.total / results[0].total, ten.megabytes,
                          ten.megabytes / results[0].megabytes));
  }
}

void print_extremes(const Options& options) {
  if (options.wants("asleep")) {
    constexpr int settling_steps = 900;
    const auto results = measure({.scene = "bench/debris"},
                                 {{"robust", 2, {{"world.sleeping", "true"}}, settling_steps},
                                  {"robust", 2, {}, settling_steps}},
                                 options);
    fmt::print("\nThe settled debris costs {:.1f}% as much asleep as awake.\n",
               100 * results[0].total / results[1].total);
  }
  if (options.wants("few")) {
    const Case few{.scene = "bench/debris", .changes = {{"body.rock.repeat.count", "[1, 10, 1]"}}};
    const auto results = measure(few, {{"robust", 1}, {"robust", 2}}, options);
    fmt::print("\nTen hulls take {:.1f} µs a step on one thread, and {:.1f} µs with two allowed.\n",
               1000 * results[0].total, 1000 * results[1].total);
  }
}

/// What a standing wall of 5,000 bonded pieces adds to the debris: nearby, and as the pit's side.
void print_walls(const Options& options) {
  if (!options.wants("wall")) return;
  constexpr std::string_view wall = R"(extends = "bench/debris"
[body.wall]
size = [6.9, 5, 0.6]
position = [0, 2.5, 5]
breakable = { substance = "concrete", pieces = 5000, anchors = ["ground"] }
)";
  const scene::Override seed{"seed", std::to_string(options.seed)};
  const scene::Override in_place{"body.wall.position.2", "2.3"};
  const scene::Override one_side{"body.side.repeat.count.2", "1"};
  const scene::Override far_side{"body.side.position.2", "-2.1"};
  const auto results =
      measure({scene::load("bench/debris", {seed}), scene::parse(wall, "wall", {seed}),
               scene::parse(wall, "wall", {seed, in_place, one_side, far_side})},
              std::vector<Run>(3, {"robust", 2}), options);
  const auto added = [&](int run) { return 100 * (results[run].total / results[0].total - 1); };
  fmt::print(
      "\nA wall of 5,000 pieces adds {:.1f}% to the debris's step from nearby, and {:.1f}% when it "
      "bears the heap.\n",
      added(1), added(2));
}

bool read_number(std::string_view text, auto& number) {
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && stop == text.end();
}

std::optional<Options> read_options(std::span<char*> arguments) {
  Options options;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const std::string_view argument = arguments[index];
    if (argument == "--rounds") {
      ++index;
      if (index == arguments.size() || !read_number(arguments[index], options.rounds) ||
          options.rounds < 1)
        return std::nullopt;
    } else if (!read_number(argument, options.seed)) {
      if (!options.word.empty()) return std::nullopt;
      options.word = argument;
    }
  }
  std::string names =
      "door, 200 splinters\ndoor, 500 splinters\ndoor, 2000 splinters\nasleep\nwall\nfew";
  for (const Case& each : workloads())
    names += "\nworkloads " + each.name + (each.tenfold.empty() ? "" : "\nscaling " + each.name);
  return options.wants(names) ? std::optional(options) : std::nullopt;
}

}  // namespace

int main(int count, char** arguments) {
  const std::optional<Options> options = read_options(std::span(arguments, count).subspan(1));
  if (!options) {
    fmt::print(stderr, "{}", usage);
    return 2;
  }
  fmt::print("Seed {}; medians of {} rounds of {} steps.\n", options->seed, options->rounds, steps);
  print_comparisons(*options);
  print_scaling(*options);
  print_extremes(*options);
  print_walls(*options);
}
