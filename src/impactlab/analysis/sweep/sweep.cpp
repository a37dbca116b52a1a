#include "impactlab/analysis/sweep.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "impactlab/analysis/report.hpp"
#include "impactlab/analysis/run.hpp"
#include "impactlab/analysis/sweep/reading.hpp"
#include "impactlab/files/csv.hpp"

namespace impactlab::analysis {
namespace {

void add_line(std::string& csv, const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) csv += files::csv_cell(cell) + ',';
  csv.back() = '\n';
}

}  // namespace

Sweep::Sweep(SweepPlan plan, int threads, platform::Priority priority) : plan_(std::move(plan)) {
  plan_.check();
  rows_.resize(plan_.runs());
  const std::size_t allowed = threads > 0 ? threads : platform::usable_cores();
  const std::size_t workers = std::min(allowed, rows_.size());
  // Whole runs share the cores best; only the cores that are left over go into a run's own steps.
  const int threads_each =
      priority == platform::Priority::normal ? static_cast<int>(allowed / workers) : 1;
  for (std::size_t index = 0; index < workers; ++index) {
    workers_.emplace_back().start(
        [this, threads_each](const platform::Progress& progress) {
          return work(threads_each, progress);
        },
        priority);
  }
}

Sweep::~Sweep() {
  cancel();
}

void Sweep::cancel() {
  for (auto& worker : workers_) worker.cancel();
}

const SweepRow* Sweep::row(std::size_t run) const {
  const std::scoped_lock lock(mutex_);
  return rows_.at(run).get();
}

bool Sweep::has_ended(std::chrono::milliseconds patience) const {
  return std::ranges::all_of(workers_,
                             [&](const auto& worker) { return worker.has_ended(patience); });
}

std::string Sweep::csv() const {
  std::string text;
  std::vector<std::string> cells;
  cells.reserve(plan_.axes.size() + plan_.measures.size());
  for (const SweepAxis& axis : plan_.axes) cells.push_back(axis.key);
  cells.insert(cells.end(), plan_.measures.begin(), plan_.measures.end());
  add_line(text, cells);
  for (std::size_t run = 0; run < rows_.size(); ++run) {
    const SweepRow* finished = row(run);
    if (finished == nullptr) continue;
    cells.clear();
    for (const scene::Override& change : plan_.overrides(run)) cells.push_back(change.value);
    for (const Reading& reading : finished->readings) cells.push_back(reading.text);
    add_line(text, cells);
  }
  return text;
}

void Sweep::work(int threads, const platform::Progress& progress) {
  for (std::size_t run = next_run_++; run < rows_.size() && !progress.cancelled;
       run = next_run_++) {
    std::optional<SweepRow> result = measure(run, threads, progress);
    if (!result) break;
    const std::scoped_lock lock(mutex_);
    rows_[run] = std::make_unique<const SweepRow>(std::move(*result));
    ++rows_done_;
  }
}

std::optional<SweepRow> Sweep::measure(std::size_t run, int threads,
                                       const platform::Progress& progress) const {
  SweepRow result{std::vector<Reading>(plan_.measures.size())};
  try {
    sim::Simulation simulation(scene::with(plan_.scene, plan_.overrides(run)), threads);
    bool stopped = false;
    const auto expectations =
        analysis::run(simulation, {.cancelled = [&] { return stopped = progress.cancelled; }});
    if (stopped) return std::nullopt;
    const auto json = report(simulation, expectations);
    std::ranges::transform(plan_.measures, result.readings.begin(),
                           [&](const std::string& path) { return read_report(json, path); });
  } catch (const std::exception& error) {
    result.failure = error.what();
  }
  return result;
}

}  // namespace impactlab::analysis
