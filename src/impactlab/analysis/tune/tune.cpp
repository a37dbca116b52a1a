#include "impactlab/analysis/tune.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "impactlab/analysis/numeric_key.hpp"
#include "impactlab/analysis/tune/search.hpp"

namespace impactlab::analysis {
namespace {

using AttemptPointer = std::shared_ptr<const Attempt>;

std::size_t tries_of(const TunePlan& plan) {
  return plan.tries > 0 ? plan.tries : 150 * plan.keys.size();
}

// With noise: how many solutions get trials, and how many points near the best of them.
std::size_t contenders_of(const TunePlan& plan) {
  return 2 * plan.keys.size() + 4;
}
std::size_t refinements_of(const TunePlan& plan) {
  return 8 * plan.keys.size() + 4;
}

/// A range of a hundredfold or more is searched by its logarithm.
bool is_wide(const TunedKey& tuned) {
  return tuned.low > 0 && tuned.high >= 100 * tuned.low;
}

double value_at(const TunedKey& tuned, double share) {
  return is_wide(tuned) ? tuned.low * std::pow(tuned.high / tuned.low, share)
                        : std::lerp(tuned.low, tuned.high, share);
}

double share_at(const TunedKey& tuned, double value) {
  return is_wide(tuned) ? std::log(value / tuned.low) / std::log(tuned.high / tuned.low)
                        : (value - tuned.low) / (tuned.high - tuned.low);
}

/// With no more digits than it takes to come within `resolution` of the share.
double tidy_value(const TunedKey& tuned, double share, double resolution) {
  const double exact = value_at(tuned, share);
  const double step = value_at(tuned, share + std::max(resolution, 1e-12)) - exact;
  const int digits =
      tuned.whole
          ? 0
          : std::clamp(static_cast<int>(-std::floor(std::log10(std::max(step, 1e-20)))), 0, 20);
  return std::clamp(as_number(fmt::format("{:.{}f}", exact, digits)).value() + 0.0, tuned.low,
                    tuned.high);
}

/// How far a run is from the goals; 0 if it meets them. One goal that is far off counts for less
/// than all being off.
double remoteness(std::span<const Goal> goals, const RunResult& result) {
  constexpr double missing = 100;
  constexpr double units_in_a_step = 10;
  double sum = 0;
  for (std::size_t index = 0; index < goals.size(); ++index) {
    const Goal& goal = goals[index];
    const std::optional<double> value = goal.value_of(result.readings[index]);
    const double weight = goal.kind == MeasureKind::number ? 1 : units_in_a_step;
    sum += value ? std::log1p(weight * goal.miss(*value) / goal.unit) : missing;
  }
  return sum;
}

/// From 0 in the middle of every goal, through a half at their edges, to 1 far outside.
double strain(std::span<const Goal> goals, const RunResult& result) {
  double sum = 0;
  for (std::size_t index = 0; index < goals.size(); ++index) {
    const Goal& goal = goals[index];
    const std::optional<double> value = goal.value_of(result.readings[index]);
    const double outside =
        value ? std::max(goal.low - *value, *value - goal.high) / goal.unit : 1e9;
    sum += (1 + outside / (1 + std::abs(outside))) / 2;
  }
  return sum / static_cast<double>(goals.size());
}

class Tuner {
 public:
  Tuner(const TunePlan& plan, int threads, const TuneWatcher& watcher, platform::Priority priority)
      : plan_(plan), threads_(threads), watcher_(watcher), priority_(priority) {
    for (const Goal& goal : plan.goals) paths_.push_back(goal.path);
  }

  Tuning run() && {
    const std::vector<AttemptPointer> solutions = find_solutions();
    if (plan_.trials > 0 && !solutions.empty()) choose_surest(solutions);
    if (plan_.trials > 0 && !state_.stopped) {
      // The winner's own trials flatter it, since they are why it won.
      const Odds fresh = odds_of(*state_.best, plan_.trials);
      if (!state_.stopped) state_.pass_rate = fresh.rate;
    }
    return std::move(state_);
  }

 private:
  struct Odds {
    Rate rate;
    double risk = 0;  ///< The share of failures; among equals, the less the more room there is.
  };

  /// A run that was stopped has no result.
  std::vector<std::optional<RunResult>> run_all(std::size_t count,
                                                const Runs::SceneMaker& make_scene,
                                                const std::string& followed) {
    std::vector<std::optional<RunResult>> results(count);
    if (state_.stopped) return results;
    Runs runs(count, make_scene, {paths_, followed}, threads_, priority_);
    const std::size_t before = state_.runs;
    for (bool ended = false; !ended;) {
      ended = runs.has_ended(std::chrono::milliseconds(50));
      state_.runs = before + runs.rows_done();
      if (watcher_ && !watcher_(state_)) {
        state_.stopped = true;
        runs.cancel();
      }
    }
    for (std::size_t run = 0; run < count; ++run) {
      if (const RunResult* row = runs.row(run)) results[run] = *row;
    }
    return results;
  }

  /// Runs those sets of values that are new. One is null if it was stopped.
  std::vector<AttemptPointer> attempt(const std::vector<std::vector<double>>& sets) {
    std::vector<Attempt> fresh;
    for (const std::vector<double>& values : sets) {
      if (known_.try_emplace(values).second) fresh.push_back({values});
    }
    auto results = run_all(
        fresh.size(),
        [&](std::size_t run) { return scene::with(plan_.scene, fresh[run].overrides(plan_)); },
        plan_.followed);
    for (std::size_t run = 0; run < fresh.size(); ++run) {
      if (!results[run]) continue;
      fresh[run].met = meets_all(plan_.goals, results[run]->readings);
      fresh[run].result = std::move(*results[run]);
      const auto done = std::make_shared<const Attempt>(std::move(fresh[run]));
      known_[done->values] = state_.attempts.emplace_back(done);
      if (!state_.best ||
          remoteness(plan_.goals, done->result) < remoteness(plan_.goals, state_.best->result))
        state_.best = done;
    }
    std::vector<AttemptPointer> attempts;
    attempts.reserve(sets.size());
    for (const std::vector<double>& values : sets) attempts.push_back(known_[values]);
    return attempts;
  }

  Point point_of(std::vector<double> values) const {
    for (std::size_t axis = 0; axis < values.size(); ++axis)
      values[axis] = share_at(plan_.keys[axis], values[axis]);
    return values;
  }

  std::vector<double> values_at(Point point, double resolution) const {
    for (std::size_t axis = 0; axis < point.size(); ++axis)
      point[axis] = tidy_value(plan_.keys[axis], point[axis], resolution);
    return point;
  }

  /// The scene's own values, as near as the ranges allow.
  std::vector<double> present_values() const {
    std::vector<double> values;
    values.reserve(plan_.keys.size());
    for (const TunedKey& tuned : plan_.keys) {
      const double value =
          present_value(plan_.scene, tuned.key).value_or(tidy_value(tuned, 0.5, 0.01));
      values.push_back(std::clamp(value, tuned.low, tuned.high));
    }
    return values;
  }

  /// Without noise the first will do. With it, several that lie apart are wanted.
  std::vector<AttemptPointer> find_solutions() {
    std::vector<Search::Target> targets;
    targets.reserve(plan_.goals.size());
    for (const Goal& goal : plan_.goals)
      targets.push_back({goal.low, goal.high, goal.unit, goal.kind != MeasureKind::number});
    Search search(plan_.keys.size(), std::move(targets), point_of(present_values()),
                  plan_.scene.seed);

    std::vector<AttemptPointer> solutions;
    const std::size_t wanted = plan_.trials > 0 ? 2 * contenders_of(plan_) : 1;
    for (std::size_t asked = 0; asked < tries_of(plan_) && solutions.size() < wanted;) {
      std::vector<std::vector<double>> sets = search.ask();
      sets.resize(std::min(sets.size(), tries_of(plan_) - asked));
      for (std::vector<double>& set : sets) set = values_at(set, search.clearance(set) / 200);
      if (asked == 0) sets.front() = present_values();
      asked += sets.size();
      for (const AttemptPointer& done : attempt(sets)) {
        if (state_.stopped) return {};
        Search::Values values(plan_.goals.size());
        std::ranges::transform(plan_.goals, done->result.readings, values.begin(), &Goal::value_of);
        search.tell(point_of(done->values), std::move(values));
        if (done->met && std::ranges::find(solutions, done) == solutions.end())
          solutions.push_back(done);
      }
    }
    return solutions;
  }

  Odds odds_of(const Attempt& candidate, std::size_t first_trial) {
    const auto make_scene = [&](std::size_t trial) {
      const scene::Scene steady = scene::with(plan_.scene, candidate.overrides(plan_));
      return scene::with(steady, trial_changes(steady, plan_.noises, first_trial + trial));
    };
    Odds odds;
    double strains = 0;
    for (const std::optional<RunResult>& result : run_all(plan_.trials, make_scene, {})) {
      if (!result) continue;
      ++odds.rate.trials;
      if (meets_all(plan_.goals, result->readings)) ++odds.rate.passes;
      strains += strain(plan_.goals, *result);
    }
    const auto trials = static_cast<double>(plan_.trials);
    odds.risk = 1 - odds.rate.share() + strains / trials / trials;
    return odds;
  }

  /// Gives a solution its trials, and makes it the best if it is.
  double risk_of(const AttemptPointer& solution) {
    if (const auto known = risks_.find(solution->values); known != risks_.end())
      return known->second;
    const Odds odds = odds_of(*solution, 0);
    if (!state_.stopped && odds.risk < least_risk_) {
      least_risk_ = odds.risk;
      state_.best = solution;
      state_.pass_rate = odds.rate;
    }
    return risks_[solution->values] = odds.risk;
  }

  void choose_surest(const std::vector<AttemptPointer>& solutions) {
    // Each contender is the solution that lies farthest from those before it.
    std::vector<double> gaps(solutions.size(), HUGE_VAL);
    for (std::size_t count = 0; count < std::min(contenders_of(plan_), solutions.size()); ++count) {
      const AttemptPointer& next = solutions[std::ranges::max_element(gaps) - gaps.begin()];
      risk_of(next);
      for (std::size_t index = 0; index < gaps.size(); ++index) {
        gaps[index] = std::min(
            gaps[index], separation(point_of(solutions[index]->values), point_of(next->values)));
      }
    }

    const Point start = point_of(state_.best->values);
    const double at_start = least_risk_;
    const Descent descent{start, 1, 0.05, static_cast<int>(refinements_of(plan_)), -1};
    descent.from(start, [&](const Point& point) {
      if (point == start) return at_start;
      const AttemptPointer near =
          attempt({values_at(point, separation(point, start) / 200)}).front();
      if (state_.stopped) return -HUGE_VAL;
      return near->met ? risk_of(near) : 2 + remoteness(plan_.goals, near->result);
    });
  }

  const TunePlan& plan_;
  int threads_;
  const TuneWatcher& watcher_;
  platform::Priority priority_;
  std::vector<std::string> paths_;
  Tuning state_;
  std::map<std::vector<double>, AttemptPointer> known_;
  std::map<std::vector<double>, double> risks_;
  double least_risk_ = HUGE_VAL;
};

}  // namespace

std::size_t TunePlan::most_runs() const {
  if (trials == 0) return tries_of(*this);
  return tries_of(*this) + (contenders_of(*this) + 1) * trials +
         refinements_of(*this) * (trials + 1);
}

Tuning tune(const TunePlan& plan, int threads, const TuneWatcher& watcher,
            platform::Priority priority) {
  return Tuner(plan, threads, watcher, priority).run();
}

}  // namespace impactlab::analysis
