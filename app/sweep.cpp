#include "impactlab/analysis/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "commands.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/platform/interruption.hpp"
#include "impactlab/scene/ignored.hpp"
#include "progress.hpp"
#include "scene_options.hpp"
#include "trial_options.hpp"

namespace impactlab::app {
namespace {

struct SweepOptions {
  SceneOptions scene;
  std::vector<std::string> varied;
  std::vector<std::string> measures;
  TrialOptions trials;
  std::vector<std::string> goals;
  std::string csv;
  std::string each;
};

void wait_for(analysis::Sweep& sweep) {
  const platform::Interruption interruption;
  ProgressBar bar(sweep.plan().runs(), "runs");
  for (bool ended = false; !ended;) {
    ended = sweep.has_ended(std::chrono::milliseconds(50));
    if (interruption.requested()) sweep.cancel();
    bar.show(sweep.rows_done());
  }
}

/// Says what is missing from the table, and returns whether every run reached its end.
bool report_gaps(const analysis::Sweep& sweep) {
  const analysis::SweepPlan& plan = sweep.plan();
  bool whole = sweep.rows_done() == plan.runs();
  int failures = 0;
  std::vector<std::size_t> empty_cells(plan.measures.size());
  for (std::size_t run = 0; run < plan.runs(); ++run) {
    const analysis::RunResult* row = sweep.row(run);
    if (row == nullptr) continue;
    if (row->failure.empty()) {
      for (std::size_t column = 0; column < empty_cells.size(); ++column) {
        if (row->readings[column].text.empty()) ++empty_cells[column];
      }
      continue;
    }
    whole = false;
    constexpr int most_named = 20;
    ++failures;
    if (failures > most_named && plan.trials > 0) continue;
    std::string values;
    for (const auto& [key, value] : plan.overrides(run))
      values += fmt::format(" {}={}", key, value);
    for (const auto& [key, value] : plan.noise(run)) values += fmt::format(" {}={}", key, value);
    fmt::print(stderr, "impactlab: the run with{} failed: {}\n", values, row->failure);
  }
  if (failures > 0 && plan.trials > 0)
    fmt::print(stderr, "impactlab: {} trials failed; they count as missing and as not passing\n",
               failures);
  for (std::size_t column = 0; column < empty_cells.size(); ++column) {
    if (empty_cells[column] == 0) continue;
    fmt::print(stderr, "{} of {} runs ended with no {}; {}\n", empty_cells[column],
               sweep.rows_done(), plan.measures[column],
               plan.trials > 0 ? "its statistics leave them out" : "those cells are empty");
  }
  if (sweep.rows_done() < plan.runs()) {
    fmt::print(stderr, "impactlab: cancelled; kept the {} finished {} of {}\n", sweep.rows_done(),
               plan.trials > 0 ? "trials" : "rows", plan.runs());
  }
  return whole;
}

/// Each cause once, with the time that it had in the first of its runs.
void warn_of_ignored_actions(const analysis::Sweep& sweep) {
  constexpr std::size_t most_causes = 20;
  std::map<std::string, std::pair<std::string, std::size_t>> by_cause;
  for (std::size_t run = 0; run < sweep.plan().runs(); ++run) {
    if (sweep.row(run) == nullptr) continue;
    for (const std::string& warning : sweep.row(run)->warnings)
      ++by_cause.try_emplace(warning.substr(warning.find(':') + 1), warning, 0)
            .first->second.second;
  }
  for (const auto& [warning, runs] : by_cause | std::views::values | std::views::take(most_causes))
    warn({fmt::format("{} (in {} of {} runs)", warning, runs, sweep.rows_done())});
  if (by_cause.size() > most_causes)
    warn({fmt::format("and {} more like these", by_cause.size() - most_causes)});
}

/// Another axis may give a key its effect, so the last run counts as well as the first.
void warn_of_idle_axes(const analysis::SweepPlan& plan) {
  const std::vector<scene::Override> first = plan.overrides(0);
  std::vector<std::string> idle;
  idle.reserve(first.size());
  for (const scene::Override& change : first) idle.push_back(change.key);
  for (const std::vector<scene::Override>& changes : {first, plan.overrides(plan.runs() - 1)}) {
    scene::Scene scene = plan.scene;
    for (const scene::Override& change : changes) scene::assign(scene, change);
    std::erase_if(idle, [&](const std::string& key) { return scene::has_effect(scene, key); });
  }
  for (const std::string& key : idle)
    warn({fmt::format("--vary {} has no effect, given the keys beside it", key)});
}

/// A table's file. It is opened before the wait, so that a place that cannot be written does not
/// cost a whole sweep.
class TableFile {
 public:
  explicit TableFile(const std::string& path) : path_(path) {
    if (!path.empty()) file_.emplace(path_);
  }

  void write(const std::string& table, bool whole) {
    if (!whole && std::filesystem::is_regular_file(path_))
      file_.emplace(path_ = files::partial_name(path_));
    file_->write(table);
    file_->commit();
    fmt::print(stderr, "Wrote {} rows to {}\n", std::ranges::count(table, '\n') - 1,
               path_.string());
  }

 private:
  std::filesystem::path path_;
  std::optional<files::OutputFile> file_;
};

int run_sweep(const SweepOptions& options) {
  analysis::SweepPlan plan{.scene = options.scene.load(),
                           .measures = options.measures,
                           .trials = options.trials.count(),
                           .noises = options.trials.noises()};
  plan.goals = analysis::Goal::parse(options.goals, plan.scene);
  if (!options.each.empty() && options.each == options.csv)
    throw files::InputError("--csv and --each need a file each");
  for (const std::string& text : options.varied) {
    plan.axes.push_back(analysis::SweepAxis::parse(text, plan.scene));
  }
  analysis::Sweep sweep(std::move(plan), options.scene.threads.value_or(0));
  warn_of_idle_axes(sweep.plan());
  warn(sweep.warnings());
  TableFile table(options.csv);
  TableFile each(options.each);

  wait_for(sweep);
  warn_of_ignored_actions(sweep);
  const bool whole = sweep.rows_done() == sweep.plan().runs();
  if (options.csv.empty()) {
    fmt::print("{}", sweep.csv());
  } else {
    table.write(sweep.csv(), whole);
  }
  if (!options.each.empty()) each.write(sweep.runs_csv(), whole);
  return report_gaps(sweep) ? exit_done : exit_failed;
}

}  // namespace

void add_sweep(CommandLine& line) {
  const auto options = std::make_shared<SweepOptions>();
  Command& command = line.add(
      "sweep", "Runs a scene once for each combination of values, or many times with noise");
  options->scene.add_to(command);
  command.add(options->varied, {"--vary", "KEY=VALUES", "A,B,... or FROM:TO:COUNT; repeatable"})
      .add(options->measures,
           {"--measure", "PATH", "A measure, such as bodies.ball.position.1; repeatable"})
      .add(options->goals,
           {"--goal", "PATH=VALUE[:TOLERANCE]", "What a run must meet to pass; repeatable"});
  options->trials.add_to(command);
  command.add(options->each, {"--each", "FILE", "Also writes a table with a row for each trial"})
      .add(options->csv, {"--csv", "FILE", "Where the table goes; otherwise to standard output"})
      .on_run([options] { return run_sweep(*options); });
}

}  // namespace impactlab::app
