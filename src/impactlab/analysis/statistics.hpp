#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace impactlab::analysis {

struct Summary {
  double mean = 0;
  std::optional<double> sd;  ///< The sample's, with n - 1; nothing for a single value.
  double p5 = 0;             ///< Percentiles, linear between the sorted values.
  double p50 = 0;
  double p95 = 0;
};

/// Nothing for no values.
std::optional<Summary> summarize(std::vector<double> values);

/// How often something came true.
struct Rate {
  std::size_t passes = 0;
  std::size_t trials = 0;

  double share() const;
  /// The ends of Wilson's 95% confidence interval, which holds up near 0 and 1.
  double low() const;
  double high() const;
};

}  // namespace impactlab::analysis
