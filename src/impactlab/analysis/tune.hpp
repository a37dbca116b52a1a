#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/analysis/goal.hpp"
#include "impactlab/analysis/noise.hpp"
#include "impactlab/analysis/statistics.hpp"

namespace impactlab::analysis {

inline constexpr std::size_t most_tuned_keys = 6;

/// A key that the search may change, and between which values.
struct TunedKey {
  std::string key;
  double low = 0;
  double high = 1;
  bool whole = false;

  /// Reads `KEY=FROM:TO`. Throws files::InputError.
  static TunedKey parse(std::string_view text, const scene::Scene& scene);
};

struct TunePlan {
  scene::Scene scene;
  std::vector<TunedKey> keys;
  std::vector<Goal> goals;
  /// With trials, it goes on from values that meet the goals to those that do so most often.
  std::size_t trials = 0;
  std::vector<Noise> noises;
  std::size_t tries = 0;  ///< How many sets of values it tries before giving up; 0 for the usual.
  std::string followed;   ///< As in Probe.

  /// It takes no more runs than this.
  std::size_t most_runs() const;
  /// Throws files::InputError without taking a step, or returns warnings.
  std::vector<std::string> check() const;
};

/// One set of values, and how its run without noise went.
struct Attempt {
  std::vector<double> values;  ///< For each key.
  RunResult result;            ///< With a reading for each goal.
  bool met = false;

  std::vector<scene::Override> overrides(const TunePlan& plan) const;
};

struct Tuning {
  /// One that meets the goals, or else the nearest. Null until a run has ended.
  std::shared_ptr<const Attempt> best;
  /// Of `best`, with noise. Unless it was stopped, these trials had no part in the choice.
  std::optional<Rate> pass_rate;
  std::vector<std::shared_ptr<const Attempt>> attempts;
  std::size_t runs = 0;  ///< Trials included.
  bool stopped = false;
};

/// Sees the state every so often, and returns whether to go on.
using TuneWatcher = std::function<bool(const Tuning&)>;

/// Searches for values that meet a checked plan's goals. The result does not depend on `threads`,
/// which is 0 for all cores.
Tuning tune(const TunePlan& plan, int threads = 0, const TuneWatcher& watcher = {},
            platform::Priority priority = platform::Priority::normal);

/// A line for each thing that the user could change after a search that failed.
std::vector<std::string> hints(const TunePlan& plan, const Tuning& tuning);

}  // namespace impactlab::analysis
