#include "impactlab/analysis/sweep.hpp"

#include <fmt/core.h>

#include "commands.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/platform/interruption.hpp"
#include "impactlab/scene/ignored.hpp"
#include "progress.hpp"
#include "scene_options.hpp"

namespace impactlab::app {
namespace {

struct SweepOptions {
  SceneOptions scene;
  std::vector<std::string> varied;
  std::vector<std::string> measures;
  std::string csv;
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
  std::vector<std::size_t> empty_cells(plan.measures.size());
  for (std::size_t run = 0; run < plan.runs(); ++run) {
    const analysis::SweepRow* row = sweep.row(run);
    if (row == nullptr) continue;
    if (row->failure.empty()) {
      for (std::size_t column = 0; column < empty_cells.size(); ++column) {
        if (row->readings[column].text.empty()) ++empty_cells[column];
      }
      continue;
    }
    whole = false;
    std::string values;
    for (const auto& [key, value] : plan.overrides(run))
      values += fmt::format(" {}={}", key, value);
    fmt::print(stderr, "impactlab: the run with{} failed: {}\n", values, row->failure);
  }
  for (std::size_t column = 0; column < empty_cells.size(); ++column) {
    if (empty_cells[column] == 0) continue;
    fmt::print(stderr, "{} of {} runs ended with no {}; those cells are empty\n",
               empty_cells[column], sweep.rows_done(), plan.measures[column]);
  }
  if (sweep.rows_done() < plan.runs()) {
    fmt::print(stderr, "impactlab: cancelled; kept the {} finished rows of {}\n", sweep.rows_done(),
               plan.runs());
  }
  return whole;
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

int run_sweep(const SweepOptions& options) {
  analysis::SweepPlan plan{.scene = options.scene.load(), .measures = options.measures};
  for (const std::string& text : options.varied) {
    plan.axes.push_back(analysis::SweepAxis::parse(text, plan.scene));
  }
  analysis::Sweep sweep(std::move(plan), options.scene.threads.value_or(0));
  warn_of_idle_axes(sweep.plan());
  // Opened before the wait, so that an unwritable place does not cost a whole sweep.
  std::optional<files::OutputFile> file;
  if (!options.csv.empty()) file.emplace(options.csv);

  wait_for(sweep);
  if (file) {
    std::filesystem::path path = options.csv;
    if (sweep.rows_done() < sweep.plan().runs() && std::filesystem::is_regular_file(path))
      file.emplace(path = files::partial_name(path));
    file->write(sweep.csv());
    file->commit();
    fmt::print(stderr, "Wrote {} rows to {}\n", sweep.rows_done(), path.string());
  } else {
    fmt::print("{}", sweep.csv());
  }
  return report_gaps(sweep) ? exit_done : exit_failed;
}

}  // namespace

void add_sweep(CommandLine& line) {
  const auto options = std::make_shared<SweepOptions>();
  Command& command = line.add("sweep", "Runs a scene once for each combination of values");
  options->scene.add_to(command);
  command
      .add(options->varied, {"--vary", "KEY=VALUES", "A,B,... or FROM:TO:COUNT; repeatable", true})
      .add(options->measures,
           {"--measure", "PATH",
            "A path into the JSON of run, such as bodies.ball.position.1; repeatable", true})
      .add(options->csv, {"--csv", "FILE", "Where the table goes; otherwise to standard output"})
      .on_run([options] { return run_sweep(*options); });
}

}  // namespace impactlab::app
