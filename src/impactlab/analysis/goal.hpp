#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/analysis/reading.hpp"

namespace impactlab::analysis {

/// What a measure should come to.
struct Goal {
  std::string path;
  MeasureKind kind = MeasureKind::number;
  double low = 0;  ///< The values that meet it, ends included. One end may be infinite.
  double high = 0;
  double unit = 1;   ///< How large a miss is worth speaking of: the tolerance, where there is one.
  std::string text;  ///< What a measure of text must be.

  /// Reads `PATH=VALUE[:TOLERANCE]`, or a bound such as `PATH<VALUE`, for each text. Throws
  /// files::InputError, also for a measure that the scene does not have.
  static std::vector<Goal> parse(std::span<const std::string> texts, const scene::Scene& scene);

  /// The number to hold against `low` and `high`; text gives 1 if it is the right one, else 0.
  std::optional<double> value_of(const Reading& reading) const;
  /// How far a value lies outside.
  double miss(double value) const;
  bool is_met(const Reading& reading) const;

  /// Such as "12 ± 0.12" or "at most 3".
  std::string wanted() const;
};

/// `readings` ends with one for each goal.
bool meets_all(std::span<const Goal> goals, std::span<const Reading> readings);

}  // namespace impactlab::analysis
