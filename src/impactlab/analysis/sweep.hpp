#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/platform/job.hpp"
#include "impactlab/scene/loader.hpp"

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

/// One run for each combination of values, with the last axis changing fastest.
struct SweepPlan {
  scene::Scene scene;
  std::vector<SweepAxis> axes;
  std::vector<std::string> measures;  ///< Paths into the JSON of analysis::report.

  std::size_t runs() const;
  std::vector<scene::Override> overrides(std::size_t run) const;

  /// Throws files::InputError for a bad key, value or measure, without taking a step.
  void check() const;
};

/// What a measure's path led to. Both are empty if that run had no such thing.
struct Reading {
  std::string text;
  std::optional<double> number;  ///< Flags read as 0 or 1.
};

struct SweepRow {
  std::vector<Reading> readings;  ///< One for each measure.
  std::string failure;            ///< Why the run did not reach its end, if it did not.
};

/// Carries out a plan on threads of its own, from construction until it is done or destroyed.
class Sweep {
 public:
  /// Checks the plan. `threads` is 0 for all cores.
  explicit Sweep(SweepPlan plan, int threads = 0,
                 platform::Priority priority = platform::Priority::normal);
  ~Sweep();
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;

  const SweepPlan& plan() const { return plan_; }

  /// Null until that run is done; from then on it does not change.
  const SweepRow* row(std::size_t run) const;
  std::size_t rows_done() const { return rows_done_; }

  /// Runs under way stop at their next step and get no row.
  void cancel();
  /// Whether every thread has ended, waiting for that no longer than `patience`.
  bool has_ended(std::chrono::milliseconds patience = {}) const;

  /// A column for each key and measure, and a line for each finished run, in order.
  std::string csv() const;

 private:
  void work(int threads, const platform::Progress& progress);
  std::optional<SweepRow> measure(std::size_t run, int threads,
                                  const platform::Progress& progress) const;

  SweepPlan plan_;
  std::atomic<std::size_t> next_run_ = 0;
  std::atomic<std::size_t> rows_done_ = 0;
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<const SweepRow>> rows_;
  std::deque<platform::Job<void>> workers_;  ///< Last, so that they end before the rest goes.
};

/// Measures that make sense for a scene, to choose from.
std::vector<std::string> suggested_measures(const scene::Scene& scene);

}  // namespace impactlab::analysis
