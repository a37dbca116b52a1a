#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "impactlab/analysis/numeric_key.hpp"
#include "impactlab/analysis/tune.hpp"
#include "impactlab/analysis/variants.hpp"
#include "impactlab/scene/ignored.hpp"

namespace impactlab::analysis {

TunedKey TunedKey::parse(std::string_view text, const scene::Scene& scene) {
  const files::Location where{fmt::format("vary {}", text)};
  const std::size_t equals = text.find('=');
  const std::size_t colon = text.find(':', equals);
  const bool has_parts = equals != 0 && colon != text.npos;
  const auto from =
      has_parts ? as_number(text.substr(equals + 1, colon - equals - 1)) : std::nullopt;
  const auto to = has_parts ? as_number(text.substr(colon + 1)) : std::nullopt;
  if (!from || !to) throw files::InputError(where, "expected KEY=FROM:TO, with two numbers");
  if (!(*from < *to)) throw files::InputError(where, "FROM must be less than TO");

  const std::string key = scene::Override::parse(text).key;
  const scene::Parameter parameter = numeric_setting(scene, key, where).parameter;
  if (parameter.kind == scene::Kind::vector) {
    throw files::InputError(
        where, fmt::format("this is a vector; name a component, from {0}.0 to {0}.{1}", key,
                           parameter.width - 1));
  }
  if (*from < parameter.range.low || *to > parameter.range.high) {
    throw files::InputError(where, fmt::format("this leaves the key's range, {:g} to {:g}",
                                               parameter.range.low, parameter.range.high));
  }
  if (parameter.whole && (*from != std::floor(*from) || *to != std::floor(*to)))
    throw files::InputError(where, "this key takes whole numbers");
  return {key, *from, *to, parameter.whole};
}

std::vector<scene::Override> Attempt::overrides(const TunePlan& plan) const {
  std::vector<scene::Override> changes;
  changes.reserve(values.size());
  for (std::size_t index = 0; index < values.size(); ++index)
    changes.push_back({plan.keys[index].key, fmt::format("{}", values[index])});
  return changes;
}

std::vector<std::string> TunePlan::check() const {
  if (keys.empty() || goals.empty())
    throw files::InputError("a search needs something to vary and a goal");
  if (keys.size() > most_tuned_keys) {
    throw files::InputError(
        fmt::format("a search varies at most {} keys, not {}", most_tuned_keys, keys.size()));
  }
  if (!noises.empty() && trials == 0) throw files::InputError("noise needs a number of trials");

  Attempt middle;
  std::set<std::string> seen;
  for (const TunedKey& tuned : keys) {
    for (const std::string& key : scene::single_keys(tuned.key)) {
      if (!seen.insert(key).second) throw files::InputError(key + " is varied twice");
    }
    const double value = (tuned.low + tuned.high) / 2;
    middle.values.push_back(tuned.whole ? std::round(value) : value);
  }
  const scene::Scene typical = scene::with(scene, middle.overrides(*this));
  std::vector<std::string> warnings = check_noise(typical, noises);
  for (const TunedKey& tuned : keys) {
    if (!scene::has_effect(typical, tuned.key))
      warnings.push_back(fmt::format("vary {} has no effect, given the keys beside it", tuned.key));
  }
  return warnings;
}

std::vector<std::string> hints(const TunePlan& plan, const Tuning& tuning) {
  std::vector<std::string> lines;
  if (!tuning.best || tuning.best->met) return lines;
  const auto failed = [](const auto& attempt) { return !attempt->result.failure.empty(); };
  if (const auto first = std::ranges::find_if(tuning.attempts, failed);
      first != tuning.attempts.end()) {
    lines.push_back(fmt::format("{} runs failed, the first because {}",
                                std::ranges::count_if(tuning.attempts, failed),
                                (*first)->result.failure));
  }
  for (std::size_t index = 0; index < plan.goals.size(); ++index) {
    const Goal& goal = plan.goals[index];
    std::vector<double> values;
    for (const auto& attempt : tuning.attempts) {
      if (const auto value = goal.value_of(attempt->result.readings[index]))
        values.push_back(*value);
    }
    if (std::ranges::any_of(values, [&](double value) { return goal.miss(value) == 0; })) continue;
    if (values.empty()) {
      lines.push_back(fmt::format("No run ended with a value for {}", goal.path));
    } else if (goal.kind == MeasureKind::flag || goal.kind == MeasureKind::text) {
      lines.push_back(fmt::format("{} was never {}", goal.path, goal.wanted()));
    } else if (const auto [least, most] = std::ranges::minmax(values); least == most) {
      lines.push_back(fmt::format("{} was {:.6g} in every run", goal.path, least));
    } else {
      lines.push_back(fmt::format("{} ranged from {:.6g} to {:.6g}", goal.path, least, most));
    }
  }
  if (lines.empty()) lines.emplace_back("Each goal was met by some run, but never all at once");
  for (std::size_t index = 0; index < plan.keys.size(); ++index) {
    const TunedKey& tuned = plan.keys[index];
    const double value = tuning.best->values[index];
    if (std::min(value - tuned.low, tuned.high - value) <= (tuned.high - tuned.low) / 1000)
      lines.push_back(fmt::format("{} is at an end of the range that it was given", tuned.key));
  }
  return lines;
}

}  // namespace impactlab::analysis
