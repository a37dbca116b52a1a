#include "impactlab/analysis/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace impactlab::analysis {
namespace {

constexpr double z_95 = 1.959963984540054;

double wilson(const Rate& rate, double z) {
  const auto n = static_cast<double>(rate.trials);
  const double p = rate.share();
  return (n * p + z * z / 2 + z * std::sqrt(n * p * (1 - p) + z * z / 4)) / (n + z * z);
}

}  // namespace

std::optional<Summary> summarize(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  const auto percentile = [&](double share) {
    const double place = share * (count - 1);
    const auto below = static_cast<std::size_t>(place);
    return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                     place - std::floor(place));
  };
  Summary summary{.p5 = percentile(0.05), .p50 = percentile(0.5), .p95 = percentile(0.95)};
  // About the least value, so that equal values have exactly that mean and no spread.
  double sum = 0;
  for (const double value : values) sum += value - values.front();
  summary.mean = values.front() + sum / count;
  double squares = 0;
  for (const double value : values) squares += (value - summary.mean) * (value - summary.mean);
  if (count > 1) summary.sd = std::sqrt(squares / (count - 1));
  return summary;
}

double Rate::share() const {
  return trials > 0 ? static_cast<double>(passes) / static_cast<double>(trials) : 0;
}

double Rate::low() const {
  return passes == 0 ? 0 : wilson(*this, -z_95);
}

double Rate::high() const {
  return passes == trials ? 1 : wilson(*this, z_95);
}

}  // namespace impactlab::analysis
