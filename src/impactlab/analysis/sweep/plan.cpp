#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "impactlab/analysis/numeric_key.hpp"
#include "impactlab/analysis/sweep.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/scene/settings.hpp"

namespace impactlab::analysis {
namespace {

std::vector<std::string> expand_range(const std::vector<std::string>& parts, bool whole,
                                      const files::Location& where) {
  if (parts.size() != 3 ||
      !std::ranges::all_of(parts, [](auto& part) { return as_number(part).has_value(); })) {
    throw files::InputError(where, "a range is FROM:TO:COUNT, three numbers with decimal points");
  }
  const double from = *as_number(parts[0]);
  const double to = *as_number(parts[1]);
  const double count = *as_number(parts[2]);
  if (count != std::floor(count) || count < 1 || count > max_sweep_runs) {
    throw files::InputError(
        where, fmt::format("COUNT is the number of values, from 1 to {}", max_sweep_runs));
  }
  std::vector<std::string> values;
  for (int index = 0; index < count; ++index) {
    double value = std::lerp(from, to, count > 1 ? index / (count - 1) : 0);
    if (std::abs(value) < 1e-14 * std::abs(to - from)) value = 0;
    // Fewer digits than a double has, so that a third of 0.9 reads as 0.3.
    values.push_back(fmt::format("{:.14g}", whole ? std::round(value) : value));
  }
  return values;
}

bool is_whole(const scene::Scene& scene, const std::string& key) {
  const auto found = scene::settings(scene, key);
  return found.size() == 1 && found.front().parameter.whole;
}

}  // namespace

SweepAxis SweepAxis::parse(std::string_view text, const scene::Scene& scene) {
  const files::Location where{fmt::format("vary {}", text)};
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos || equals == 0) {
    throw files::InputError(where, "expected KEY=A,B,... or KEY=FROM:TO:COUNT");
  }
  const scene::Override stated = scene::Override::parse(text);
  const auto range = split_list(stated.value, ':');
  const bool is_range = range.size() > 1 && as_number(split_list(range.front()).front());
  return {stated.key, is_range ? expand_range(range, is_whole(scene, stated.key), where)
                               : split_list(stated.value)};
}

std::size_t SweepPlan::combinations() const {
  std::size_t count = std::max<std::size_t>(variants.size(), 1);
  for (const SweepAxis& axis : axes)
    count = std::min(count * axis.values.size(), max_sweep_runs + 1);
  return count;
}

std::size_t SweepPlan::runs() const {
  return combinations() * std::clamp<std::size_t>(trials, 1, max_sweep_runs + 1);
}

std::vector<scene::Override> SweepPlan::overrides(std::size_t run) const {
  std::vector<scene::Override> all(axes.size());
  for (std::size_t index = axes.size(); index-- > 0;) {
    const SweepAxis& axis = axes[index];
    all[index] = {axis.key, axis.values[run % axis.values.size()]};
    run /= axis.values.size();
  }
  if (variants.empty()) return all;
  const std::vector<scene::Override>& first = variants[run % variants.size()].overrides;
  all.insert(all.begin(), first.begin(), first.end());
  return all;
}

std::vector<scene::Override> SweepPlan::noise(std::size_t run) const {
  if (trials == 0) return {};
  scene::Scene steady = scene;
  for (const scene::Override& change : overrides(run)) scene::assign(steady, change);
  return trial_changes(steady, noises, run / combinations());
}

scene::Scene SweepPlan::scene_of(std::size_t run) const {
  std::vector<scene::Override> changes = overrides(run);
  std::ranges::move(noise(run), std::back_inserter(changes));
  return scene::with(scene, changes);
}

std::vector<MeasureKind> SweepPlan::check(std::vector<std::string>* warnings) const {
  if ((axes.empty() && trials == 0) || (measures.empty() && goals.empty()) || runs() == 0) {
    throw files::InputError("a sweep needs something to vary, or trials, and something to measure");
  }
  if (!noises.empty() && trials == 0) throw files::InputError("noise needs a number of trials");
  if (runs() > max_sweep_runs) {
    throw files::InputError(fmt::format("a sweep takes at most {} runs", max_sweep_runs));
  }
  const scene::Scene first = scene::with(scene, overrides(0));
  const std::vector<std::string> remarks = check_noise(first, noises);
  if (warnings != nullptr) *warnings = remarks;
  for (const SweepAxis& axis : axes) {
    if (std::ranges::count(axes, axis.key, &SweepAxis::key) > 1) {
      throw files::InputError(fmt::format("{} is varied twice", axis.key));
    }
    scene::Scene trial = first;
    for (const std::string& value : axis.values) {
      scene::assign(trial, {axis.key, value});
      check_noise(trial, noises);
    }
  }
  std::vector<MeasureKind> kinds = check_measures(first, measures);
  const auto text = std::ranges::find(kinds, MeasureKind::text);
  if (trials > 0 && text != kinds.end()) {
    throw files::InputError(
        {"measure " + measures[text - kinds.begin()]},
        "this is text, which has no mean; a goal can count how often it is one word");
  }
  return kinds;
}

}  // namespace impactlab::analysis
