#include "impactlab/analysis/goal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "impactlab/analysis/numeric_key.hpp"
#include "impactlab/files/text.hpp"

namespace impactlab::analysis {
namespace {

constexpr std::string_view comparisons = "=<>";

double usual_tolerance(double value) {
  return value == 0 ? 0.01 : 0.01 * std::abs(value);
}

/// `demand` follows the path: `=3:0.1`, `<2` or `>=1`.
void read_demand(Goal& goal, std::string_view demand, const files::Location& where) {
  const char comparison = demand.front();
  const bool is_strict = comparison != '=' && !demand.substr(1).starts_with('=');
  demand = files::trimmed(demand.substr(comparison == '=' || is_strict ? 1 : 2));
  if (goal.kind == MeasureKind::text) {
    if (comparison != '=' || demand.empty())
      throw files::InputError(where, "this measure is text; write PATH=TEXT");
    goal.text = demand;
    goal.low = goal.high = 1;
    return;
  }

  const std::size_t colon = demand.find(':');
  const std::string_view stated = files::trimmed(demand.substr(0, colon));
  std::optional<double> value = as_number(stated);
  if (goal.kind == MeasureKind::flag) {
    if (stated == "true" || stated == "false") value = stated == "true" ? 1 : 0;
    if (comparison != '=' || (value != 0 && value != 1))
      throw files::InputError(where,
                              "this measure is true or false; write PATH=true or PATH=false");
  }
  if (!value) throw files::InputError(where, fmt::format("'{}' is not a number", stated));

  const bool is_exact = goal.kind != MeasureKind::number;
  double tolerance = is_exact ? 0 : usual_tolerance(*value);
  goal.unit = is_exact ? 1 : tolerance;
  if (comparison != '=') {
    if (colon != demand.npos) throw files::InputError(where, "a bound takes no tolerance");
    const double open_end = comparison == '<' ? -HUGE_VAL : HUGE_VAL;
    double end = is_strict ? std::nextafter(*value, open_end) : *value;
    if (is_exact) end = comparison == '<' ? std::floor(end) : std::ceil(end);
    goal.low = std::min(end, open_end);
    goal.high = std::max(end, open_end);
    return;
  }
  if (colon != demand.npos) {
    std::string_view amount = files::trimmed(demand.substr(colon + 1));
    const bool relative = amount.ends_with('%');
    if (relative) amount.remove_suffix(1);
    const std::optional<double> number = as_number(amount);
    if (!number || *number < 0)
      throw files::InputError(where, "a tolerance is a number of 0 or more, such as 0.25 or 5%");
    tolerance = relative ? *number / 100 * std::abs(*value) : *number;
    if (!is_exact && tolerance > 0) goal.unit = tolerance;
  }
  goal.low = *value - tolerance;
  goal.high = *value + tolerance;
  if (is_exact && std::ceil(goal.low) > goal.high)
    throw files::InputError(where, "this measure is a count, so it is always a whole number");
}

}  // namespace

std::vector<Goal> Goal::parse(std::span<const std::string> texts, const scene::Scene& scene) {
  if (texts.empty()) return {};
  std::vector<std::string> paths;
  paths.reserve(texts.size());
  for (const std::string& each : texts) {
    const std::size_t end = each.find_first_of(comparisons);
    if (end == 0 || end == std::string::npos) {
      throw files::InputError(
          {"goal " + each}, "expected PATH=VALUE, PATH=VALUE:TOLERANCE, PATH<VALUE or PATH>VALUE");
    }
    paths.emplace_back(files::trimmed(std::string_view(each).substr(0, end)));
  }
  const std::vector<MeasureKind> kinds = check_measures(scene, paths);
  std::vector<Goal> goals(texts.size());
  for (std::size_t index = 0; index < texts.size(); ++index) {
    const std::string_view each = texts[index];
    goals[index] = {.path = paths[index], .kind = kinds[index]};
    read_demand(goals[index], each.substr(each.find_first_of(comparisons)),
                {"goal " + texts[index]});
  }
  return goals;
}

std::optional<double> Goal::value_of(const Reading& reading) const {
  if (kind == MeasureKind::text) return reading.text == text ? 1 : 0;
  return reading.number;
}

double Goal::miss(double value) const {
  return std::max({low - value, value - high, 0.0});
}

bool Goal::is_met(const Reading& reading) const {
  const std::optional<double> value = value_of(reading);
  return value && miss(*value) == 0;
}

std::string Goal::wanted() const {
  if (kind == MeasureKind::text) return text;
  if (kind == MeasureKind::flag && low == high) return low == 1 ? "true" : "false";
  // A strict bound of 0 is the least number that there is.
  const auto shown = [](double end) { return static_cast<float>(end) + 0.0F; };
  if (std::isinf(low)) return fmt::format("at most {:g}", shown(high));
  if (std::isinf(high)) return fmt::format("at least {:g}", shown(low));
  if (low == high) return fmt::format("{:g}", low);
  return fmt::format("{:g} ± {:g}", (low + high) / 2, (high - low) / 2);
}

bool meets_all(std::span<const Goal> goals, std::span<const Reading> readings) {
  return std::ranges::equal(
      goals, readings.last(goals.size()),
      [](const Goal& goal, const Reading& reading) { return goal.is_met(reading); });
}

}  // namespace impactlab::analysis
