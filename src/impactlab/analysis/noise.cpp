#include "impactlab/analysis/noise.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "impactlab/analysis/numeric_key.hpp"
#include "impactlab/files/text.hpp"
#include "impactlab/geometry/random.hpp"
#include "impactlab/scene/ignored.hpp"

namespace impactlab::analysis {
namespace {

/// Of the draws that fall within a key's range: with fewer it warns, and with fewer still refuses.
constexpr double share_to_warn = 0.99;
constexpr double share_to_refuse = 0.05;

/// One number that gets noise.
struct NoisyNumber {
  std::string key;
  double value;
  double sigma;
  scene::Range range;
  bool whole;

  double share_in_range() const {
    if (sigma == 0) return 1;
    const auto below = [&](double end) {
      return std::erfc((value - end) / (sigma * std::numbers::sqrt2)) / 2;
    };
    return below(range.high) - below(range.low);
  }
};

files::Location place_of(const Noise& noise) {
  return {"noise " + noise.key};
}

std::vector<NoisyNumber> numbers_of(const scene::Scene& scene, const Noise& noise) {
  std::vector<NoisyNumber> numbers;
  for (const std::string& single : scene::single_keys(noise.key)) {
    const scene::Setting setting = numeric_setting(scene, single, place_of(noise));
    const scene::Parameter& parameter = setting.parameter;
    const std::size_t first = numbers.size();
    double length = 0;
    for (int axis = 0; axis < parameter.width; ++axis) {
      const std::string key = parameter.kind == scene::Kind::vector
                                  ? fmt::format("{}.{}", setting.key, axis)
                                  : setting.key;
      const std::optional<double> value = present_value(scene, key);
      if (!value) {
        throw files::InputError(
            place_of(noise),
            fmt::format("{} has no value to scatter about; give it one with --set", single));
      }
      length = std::hypot(length, *value);
      numbers.push_back({key, *value, noise.sigma, parameter.range, parameter.whole});
    }
    if (!noise.relative) continue;
    for (NoisyNumber& number : std::span(numbers).subspan(first)) number.sigma *= length;
  }
  return numbers;
}

/// Box and Muller's transform.
double standard_normal(geometry::Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return radius * std::cos(random.uniform(0, 2 * std::numbers::pi));
}

double draw(const NoisyNumber& number, geometry::Random random) {
  constexpr int most_draws = 10'000;
  for (int count = 0; count < most_draws; ++count) {
    const double value = number.value + number.sigma * standard_normal(random);
    if (value >= number.range.low && value <= number.range.high)
      return number.whole ? std::round(value) : value;
  }
  return number.value;
}

}  // namespace

Noise Noise::parse(std::string_view text) {
  const std::size_t equals = text.find('=');
  std::string_view amount = equals == text.npos ? "" : files::trimmed(text.substr(equals + 1));
  const bool relative = amount.ends_with('%');
  if (relative) amount.remove_suffix(1);
  const std::optional<double> sigma = as_number(amount);
  if (equals == 0 || !sigma || *sigma < 0) {
    throw files::InputError({fmt::format("noise {}", text)},
                            "expected KEY=SIGMA, with a standard deviation of 0 or more, such as "
                            "0.3 or 5%");
  }
  return {std::string(files::trimmed(text.substr(0, equals))), *sigma / (relative ? 100 : 1),
          relative};
}

std::vector<std::string> check_noise(const scene::Scene& scene, std::span<const Noise> noises) {
  std::vector<std::string> warnings;
  std::set<std::string> keys;
  for (const Noise& noise : noises) {
    const std::vector<NoisyNumber> numbers = numbers_of(scene, noise);
    if (numbers.empty()) throw files::InputError(place_of(noise), "this names too many keys");
    for (const NoisyNumber& number : numbers) {
      if (!keys.insert(number.key).second)
        throw files::InputError(place_of(noise), number.key + " has noise twice");
    }
    const NoisyNumber worst = std::ranges::min(numbers, {}, &NoisyNumber::share_in_range);
    const std::string outside = fmt::format(
        "{:.0f}% of the draws about {:g} fall outside its range, {:g} to {:g}",
        100 * (1 - worst.share_in_range()), worst.value, worst.range.low, worst.range.high);
    if (worst.share_in_range() < share_to_refuse)
      throw files::InputError(place_of(noise), outside + "; use less noise");
    if (worst.share_in_range() < share_to_warn)
      warnings.push_back(fmt::format("noise {}: {}; those are drawn again", worst.key, outside));
    if (!scene::has_effect(scene, noise.key))
      warnings.push_back(
          fmt::format("noise {} has no effect, given the keys beside it", noise.key));
    else if (noise.sigma > 0 && std::ranges::max(numbers, {}, &NoisyNumber::sigma).sigma == 0)
      warnings.push_back(fmt::format("noise {} has no effect: it is a share of 0", noise.key));
  }
  return warnings;
}

std::vector<scene::Override> trial_changes(const scene::Scene& scene, std::span<const Noise> noises,
                                           std::size_t trial) {
  if (noises.empty())
    return {{"seed", std::to_string(static_cast<std::uint32_t>(scene.seed + trial))}};
  std::vector<scene::Override> changes;
  for (const Noise& noise : noises) {
    for (const NoisyNumber& number : numbers_of(scene, noise)) {
      geometry::Random stream(scene.seed, fmt::format("{} in trial {}", number.key, trial));
      changes.push_back(
          {number.key, fmt::format("{}", draw(number, geometry::Random(stream.next())))});
    }
  }
  return changes;
}

}  // namespace impactlab::analysis
