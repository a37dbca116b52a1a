#include "impactlab/analysis/tune.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/platform/interruption.hpp"
#include "impactlab/scene/saving.hpp"
#include "progress.hpp"
#include "scene_options.hpp"
#include "trial_options.hpp"

namespace impactlab::app {
namespace {

struct TuneOptions {
  SceneOptions scene;
  TrialOptions trials;
  std::vector<std::string> varied;
  std::vector<std::string> goals;
  std::optional<int> tries;
  bool json = false;
  std::string output;
};

analysis::Tuning search(const analysis::TunePlan& plan, int threads) {
  const platform::Interruption interruption;
  ProgressBar bar(plan.most_runs(), "runs at most");
  return analysis::tune(plan, threads, [&](const analysis::Tuning& so_far) {
    bar.show(so_far.runs);
    return !interruption.requested();
  });
}

void print_tuning_json(const analysis::TunePlan& plan, const analysis::Tuning& tuning) {
  using Json = nlohmann::ordered_json;
  const analysis::Attempt& best = *tuning.best;
  Json json{{"met", best.met}, {"runs", tuning.runs}, {"stopped", tuning.stopped}};
  for (std::size_t index = 0; index < plan.keys.size(); ++index) {
    const double value = best.values[index];
    json["values"][plan.keys[index].key] =
        plan.keys[index].whole ? Json(std::llround(value)) : Json(value);
  }
  json["measured"] = Json::object();
  json["missed"] = Json::array();
  for (std::size_t index = 0; index < plan.goals.size(); ++index) {
    const analysis::Goal& goal = plan.goals[index];
    const analysis::Reading& reading = best.result.readings[index];
    Json& entry = json["measured"][goal.path];
    if (!reading.text.empty())
      entry = reading.number ? Json::parse(reading.text) : Json(reading.text);
    if (!goal.is_met(reading)) json["missed"].push_back(goal.path);
  }
  if (const auto& rate = tuning.pass_rate) {
    json["pass"] = {{"rate", rate->share()},
                    {"low", rate->low()},
                    {"high", rate->high()},
                    {"trials", rate->trials}};
  }
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

void print_tuning(const analysis::TunePlan& plan, const analysis::Tuning& tuning) {
  const analysis::Attempt& best = *tuning.best;
  if (best.met) {
    fmt::print("The goals are met, after {} runs:\n", tuning.runs);
  } else {
    fmt::print("The goals were NOT met in {} runs. The nearest result:\n", tuning.runs);
  }
  for (const auto& [key, value] : best.overrides(plan)) fmt::print("  {} = {}\n", key, value);
  fmt::print("\n");
  for (std::size_t index = 0; index < plan.goals.size(); ++index) {
    const analysis::Goal& goal = plan.goals[index];
    const analysis::Reading& reading = best.result.readings[index];
    const bool is_number = reading.number && goal.kind == analysis::MeasureKind::number;
    const std::string shown = is_number ? fmt::format("{:.6g}", *reading.number) : reading.text;
    fmt::print("  {:<6}  {}: {}, against {}\n", goal.is_met(reading) ? "met" : "MISSED", goal.path,
               shown.empty() ? "no value" : shown, goal.wanted());
  }
  if (const auto& rate = tuning.pass_rate) {
    fmt::print(
        "\n{} of {} trials meet them: {:.0f}%, and {:.0f}% to {:.0f}% with 95% confidence.\n",
        rate->passes, rate->trials, 100 * rate->share(), 100 * rate->low(), 100 * rate->high());
  }
}

int run_tune(const TuneOptions& options) {
  analysis::TunePlan plan{.scene = options.scene.load(),
                          .trials = options.trials.count(),
                          .noises = options.trials.noises(),
                          .tries = static_cast<std::size_t>(options.tries.value_or(0))};
  for (const std::string& text : options.varied)
    plan.keys.push_back(analysis::TunedKey::parse(text, plan.scene));
  plan.goals = analysis::Goal::parse(options.goals, plan.scene);
  warn(plan.check());
  // Before the search, so that a place that cannot be written does not cost a whole one.
  std::optional<files::OutputFile> file;
  if (!options.output.empty()) file.emplace(options.output);
  const scene::Scene original = scene::load(options.scene.scene);

  const analysis::Tuning tuning = search(plan, options.scene.threads.value_or(0));
  if (!tuning.best) throw std::runtime_error("cancelled before the first run had ended");
  warn(tuning.best->result.warnings);
  const bool met = tuning.best->met;
  options.json ? print_tuning_json(plan, tuning) : print_tuning(plan, tuning);
  std::fflush(stdout);
  if (tuning.stopped) {
    fmt::print(stderr, "impactlab: cancelled; this is the best of {} runs\n", tuning.runs);
  } else if (!met) {
    fmt::print(stderr, "impactlab: found no values in these ranges that meet the goals\n");
    for (const std::string& hint : analysis::hints(plan, tuning))
      fmt::print(stderr, "  {}\n", hint);
  }

  if (file) {
    std::filesystem::path path = options.output;
    // A worse answer does not replace an earlier one.
    if ((!met || tuning.stopped) && std::filesystem::is_regular_file(path))
      file.emplace(path = files::partial_name(path));
    file->write(met ? "# These values meet:\n"
                    : "# These values come nearest to, but do NOT meet:\n");
    for (const analysis::Goal& goal : plan.goals)
      file->write(fmt::format("#   {}\n", scene::toml_string(goal.path + ": " + goal.wanted())));
    file->write(scene::extending(scene::with(plan.scene, tuning.best->overrides(plan)),
                                 options.scene.scene, original, path.parent_path()));
    file->commit();
    fmt::print(stderr, "Wrote {}\n", path.string());
  }
  return met && !tuning.stopped ? exit_done : exit_failed;
}

}  // namespace

void add_tune(CommandLine& line) {
  const auto options = std::make_shared<TuneOptions>();
  Command& command = line.add("tune", "Searches for values that meet goals");
  options->scene.add_to(command);
  command
      .add(options->varied, {"--vary", "KEY=FROM:TO", "A number that may change; up to six", true})
      .add(options->goals,
           {"--goal", "PATH=VALUE[:TOLERANCE]",
            "What a measure should come to, or a bound such as 'PATH<VALUE'; repeatable", true});
  options->trials.add_to(command);
  command
      .add(options->tries,
           {"--tries", "N", "Gives up after this many sets of values; 150 for each key by default"},
           1, 10'000)
      .add(options->json, {"--json", "", "Prints the result as JSON"})
      .add(options->output,
           {"-o,--output", "FILE.toml", "Writes a scene that extends this one with the answer"})
      .on_run([options] { return run_tune(*options); });
}

}  // namespace impactlab::app
