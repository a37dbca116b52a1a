#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "impactlab/analysis/goal.hpp"
#include "impactlab/analysis/noise.hpp"
#include "impactlab/analysis/runs.hpp"
#include "impactlab/analysis/statistics.hpp"
#include "impactlab/analysis/variants.hpp"

namespace impactlab::analysis {

inline constexpr std::size_t max_sweep_runs = 1'000'000;

/// A key and the values that it takes, each as `--set` would be given it.
struct SweepAxis {
  std::string key;
  std::vector<std::string> values;

  /// Reads `KEY=A,B,...` or `KEY=FROM:TO:COUNT`. The range of a whole-numbered key of the scene is
  /// rounded. Throws files::InputError.
  static SweepAxis parse(std::string_view text, const scene::Scene& scene);
};

/// One run for each combination of values, with the last axis changing fastest. With trials, all
/// combinations have their first trial, then all their second, and so on.
struct SweepPlan {
  scene::Scene scene;
  std::vector<SweepAxis> axes;
  std::vector<std::string> measures;  ///< See reading.hpp.
  std::size_t trials = 0;             ///< For each combination; 0 for one run without noise.
  std::vector<Noise> noises;
  std::vector<Goal> goals;        ///< A run passes if it meets them all.
  std::vector<Variant> variants;  ///< If there are any, they are one more axis, the slowest.
  std::string followed;           ///< As in Probe.

  std::size_t combinations() const;
  std::size_t runs() const;
  /// What a run's combination sets, and what its trial then changes.
  std::vector<scene::Override> overrides(std::size_t run) const;
  std::vector<scene::Override> noise(std::size_t run) const;
  scene::Scene scene_of(std::size_t run) const;

  /// Throws files::InputError for a bad key, value, noise or measure, without taking a step.
  /// Returns each measure's kind.
  std::vector<MeasureKind> check(std::vector<std::string>* warnings = nullptr) const;
};

/// Carries out a plan on threads of its own, from construction until it is done or destroyed.
class Sweep {
 public:
  /// Checks the plan. `threads` is 0 for all cores.
  explicit Sweep(SweepPlan plan, int threads = 0,
                 platform::Priority priority = platform::Priority::normal);

  const SweepPlan& plan() const { return plan_; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  MeasureKind kind(std::size_t measure) const { return kinds_.at(measure); }

  // As in Runs. A row has a reading for each measure, and then one for each goal.
  const RunResult* row(std::size_t run) const { return runs_.row(run); }
  std::size_t rows_done() const { return runs_.rows_done(); }
  void cancel() { runs_.cancel(); }
  bool has_ended(std::chrono::milliseconds patience = {}) const {
    return runs_.has_ended(patience);
  }

  /// Over a combination's finished trials: the values that a measure had, and how often all goals
  /// were met.
  std::vector<double> values(std::size_t combination, std::size_t measure) const;
  Rate pass_rate(std::size_t combination) const;

  /// A line for each finished run, in order; with trials, the statistics of each combination.
  std::string csv() const { return plan_.trials > 0 ? statistics_csv() : runs_csv(); }
  /// A line for each finished run, with the values that its noise gave.
  std::string runs_csv() const;

 private:
  std::string statistics_csv() const;

  SweepPlan plan_;
  std::vector<std::string> warnings_;
  std::vector<MeasureKind> kinds_;
  Runs runs_;
};

}  // namespace impactlab::analysis
