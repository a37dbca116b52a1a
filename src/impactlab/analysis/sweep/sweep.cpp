#include "impactlab/analysis/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "impactlab/files/csv.hpp"

namespace impactlab::analysis {
namespace {

using Cells = std::vector<std::string>;

void add_line(std::string& csv, const Cells& cells) {
  for (const std::string& cell : cells) csv += files::csv_cell(cell) + ',';
  csv.back() = '\n';
}

Probe probe_of(const SweepPlan& plan) {
  Probe probe{plan.measures, plan.followed};
  for (const Goal& goal : plan.goals) probe.measures.push_back(goal.path);
  return probe;
}

Cells axis_titles(const SweepPlan& plan) {
  Cells cells;
  if (!plan.variants.empty()) cells.emplace_back("variant");
  for (const SweepAxis& axis : plan.axes) cells.push_back(axis.key);
  return cells;
}

Cells axis_cells(const SweepPlan& plan, std::size_t run) {
  Cells cells;
  if (!plan.variants.empty()) {
    const std::size_t combinations = plan.combinations();
    cells.push_back(plan.variants[run % combinations * plan.variants.size() / combinations].label);
  }
  const std::vector<scene::Override> changes = plan.overrides(run);
  for (const scene::Override& change : std::span(changes).last(plan.axes.size()))
    cells.push_back(change.value);
  return cells;
}

void add_numbers(Cells& cells, std::initializer_list<std::optional<double>> numbers) {
  for (const std::optional<double>& number : numbers)
    cells.push_back(number ? fmt::format("{}", *number) : "");
}

}  // namespace

Sweep::Sweep(SweepPlan plan, int threads, platform::Priority priority)
    : plan_(std::move(plan)),
      kinds_(plan_.check(&warnings_)),
      runs_(
          plan_.runs(), [this](std::size_t run) { return plan_.scene_of(run); }, probe_of(plan_),
          threads, priority) {}

std::vector<double> Sweep::values(std::size_t combination, std::size_t measure) const {
  std::vector<double> numbers;
  for (std::size_t run = combination; run < plan_.runs(); run += plan_.combinations()) {
    const RunResult* finished = row(run);
    if (finished != nullptr && finished->readings[measure].number)
      numbers.push_back(*finished->readings[measure].number);
  }
  return numbers;
}

Rate Sweep::pass_rate(std::size_t combination) const {
  Rate rate;
  for (std::size_t run = combination; run < plan_.runs(); run += plan_.combinations()) {
    const RunResult* finished = row(run);
    if (finished == nullptr) continue;
    ++rate.trials;
    if (meets_all(plan_.goals, finished->readings)) ++rate.passes;
  }
  return rate;
}

std::string Sweep::runs_csv() const {
  std::string text;
  Cells cells = axis_titles(plan_);
  if (plan_.trials > 0) {
    cells.emplace_back("trial");
    for (const scene::Override& change : plan_.noise(0)) cells.push_back("trial." + change.key);
  }
  cells.insert(cells.end(), plan_.measures.begin(), plan_.measures.end());
  if (!plan_.goals.empty()) cells.emplace_back("pass");
  add_line(text, cells);
  for (std::size_t run = 0; run < plan_.runs(); ++run) {
    const RunResult* finished = row(run);
    if (finished == nullptr) continue;
    cells = axis_cells(plan_, run);
    if (plan_.trials > 0) {
      cells.push_back(std::to_string(run / plan_.combinations()));
      for (const scene::Override& change : plan_.noise(run)) cells.push_back(change.value);
    }
    for (const Reading& reading : std::span(finished->readings).first(plan_.measures.size()))
      cells.push_back(reading.text);
    if (!plan_.goals.empty())
      cells.emplace_back(meets_all(plan_.goals, finished->readings) ? "true" : "false");
    add_line(text, cells);
  }
  return text;
}

std::string Sweep::statistics_csv() const {
  std::string text;
  Cells cells = axis_titles(plan_);
  for (std::size_t measure = 0; measure < kinds_.size(); ++measure) {
    const std::string& path = plan_.measures[measure];
    for (const char* part : {".mean", ".sd", ".p5", ".p50", ".p95", ".missing"})
      cells.push_back(path + part);
    if (kinds_[measure] == MeasureKind::flag)
      cells.insert(cells.end(), {path + ".low", path + ".high"});
  }
  if (!plan_.goals.empty()) cells.insert(cells.end(), {"pass.rate", "pass.low", "pass.high"});
  cells.emplace_back("trials");
  add_line(text, cells);

  for (std::size_t combination = 0; combination < plan_.combinations(); ++combination) {
    const Rate passed = pass_rate(combination);
    if (passed.trials == 0) continue;
    cells = axis_cells(plan_, combination);
    for (std::size_t measure = 0; measure < kinds_.size(); ++measure) {
      const std::vector<double> numbers = values(combination, measure);
      if (const std::optional<Summary> summary = summarize(numbers)) {
        add_numbers(cells, {summary->mean, summary->sd, summary->p5, summary->p50, summary->p95});
      } else {
        add_numbers(cells, {{}, {}, {}, {}, {}});
      }
      cells.push_back(std::to_string(std::max(passed.trials, numbers.size()) - numbers.size()));
      if (kinds_[measure] != MeasureKind::flag) continue;
      const Rate rate{static_cast<std::size_t>(std::ranges::count(numbers, 1)), numbers.size()};
      add_numbers(cells, {rate.low(), rate.high()});
    }
    if (!plan_.goals.empty()) add_numbers(cells, {passed.share(), passed.low(), passed.high()});
    cells.push_back(std::to_string(passed.trials));
    add_line(text, cells);
  }
  return text;
}

}  // namespace impactlab::analysis
