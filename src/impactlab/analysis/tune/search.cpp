#include "impactlab/analysis/tune/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "impactlab/analysis/statistics.hpp"

namespace impactlab::analysis {
namespace {

// Lengths in the unit cube.
constexpr double first_radius = 0.2;
constexpr double least_radius = 1e-7;
/// A solution, or a point that led nowhere, keeps the search this far away.
constexpr double kept_away = 0.08;

/// The cost of a function with no value, where a miss by its usual spread costs 1.
constexpr double cost_of_nothing = 4;
/// A step must leave no more than this share of the cost to count as progress.
constexpr double progress = 0.8;
/// A point is given up once its radius is this much smaller than its miss calls for.
constexpr double hopeless = 0.02;

/// The digits of `index`, mirrored about the point: a coordinate of Halton's sequence.
double radical_inverse(std::size_t index, std::size_t base) {
  double value = 0;
  for (double digit = 1; index > 0; index /= base) {
    digit /= static_cast<double>(base);
    value += digit * static_cast<double>(index % base);
  }
  return value;
}

}  // namespace

Search::Search(std::size_t dimensions, std::vector<Target> targets, std::optional<Point> guess,
               std::uint32_t seed)
    : dimensions_(dimensions),
      targets_(std::move(targets)),
      guess_(std::move(guess)),
      random_(seed, "search") {}

Point Search::scattered() {
  constexpr std::array<std::size_t, 6> primes{2, 3, 5, 7, 11, 13};
  ++scattered_;
  Point point(dimensions_);
  for (std::size_t axis = 0; axis < dimensions_; ++axis)
    point[axis] = radical_inverse(scattered_, primes.at(axis));
  return point;
}

Point Search::near(const Point& center, double reach) {
  Point point = center;
  for (double& coordinate : point)
    coordinate =
        random_.uniform(std::max(coordinate - reach, 0.0), std::min(coordinate + reach, 1.0));
  return point;
}

Point Search::widest_gap() {
  std::array<Point, 16> candidates;
  for (Point& candidate : candidates) candidate = near(Point(dimensions_, 0.5), 1);
  return std::ranges::max(candidates, {}, [&](const Point& point) { return clearance(point); });
}

double Search::clearance(const Point& point) const {
  double least = 1;
  for (const Sample& sample : samples_) least = std::min(least, separation(point, sample.point));
  return least;
}

void Search::measure_spreads() {
  spreads_.clear();
  for (std::size_t index = 0; index < targets_.size(); ++index) {
    const Target& target = targets_[index];
    std::vector<double> misses;
    for (const Sample& sample : samples_) {
      const std::optional<double> value = sample.values[index];
      if (sample.radius > 0 && value && (*value < target.low || *value > target.high))
        misses.push_back(std::max(target.low - *value, *value - target.high));
    }
    const double typical = summarize(std::move(misses)).value_or(Summary{}).p50;
    spreads_.push_back(std::max(typical, (target.stepped ? 2 : 1) * target.unit));
  }
}

double Search::cost(const Values& values) const {
  double sum = 0;
  for (std::size_t index = 0; index < targets_.size(); ++index) {
    if (!values[index]) {
      sum += cost_of_nothing;
      continue;
    }
    // It aims well inside the bounds, where an error of the surrogate does no harm.
    const Target& target = targets_[index];
    const double inset =
        target.stepped ? 0 : std::min(target.unit, target.high - target.low) * 0.45;
    const double miss = std::max(
        {target.low + 2 * inset - *values[index], *values[index] - target.high + 2 * inset, 0.0});
    sum += std::log1p(std::pow(miss / spreads_[index], 2));
  }
  return sum;
}

Search::Models Search::fit(const Point& center, double scale, std::size_t most_points) const {
  std::vector<std::pair<double, const Sample*>> nearest;
  nearest.reserve(samples_.size());
  for (const Sample& sample : samples_)
    nearest.emplace_back(separation(center, sample.point), &sample);
  std::ranges::sort(nearest);

  Models models(targets_.size());
  for (std::size_t index = 0; index < targets_.size(); ++index) {
    std::vector<Point> points;
    std::vector<double> values;
    for (const auto& [distance, sample] : nearest) {
      // Two points close together on either side of a jump would make it ring.
      const auto crowds = [&, at = sample, far = distance](const Point& point) {
        return separation(point, at->point) <= far / 10;
      };
      if (!sample->values[index] || std::ranges::any_of(points, crowds)) continue;
      points.push_back(sample->point);
      values.push_back(*sample->values[index]);
      if (points.size() == most_points) break;
    }
    if (points.empty()) continue;
    models[index].emplace(std::move(points), values, scale, targets_[index].stepped ? 1e-2 : 0);
  }
  return models;
}

double Search::predicted_cost(const Models& models, const Point& point) const {
  Values values(models.size());
  for (std::size_t index = 0; index < models.size(); ++index) {
    if (models[index]) values[index] = models[index]->at(point);
  }
  return cost(values);
}

std::vector<std::size_t> Search::centers(std::size_t count) const {
  std::vector<std::pair<double, std::size_t>> ranked;
  ranked.reserve(samples_.size());
  for (std::size_t index = 0; index < samples_.size(); ++index)
    ranked.emplace_back(samples_[index].met ? 0 : cost(samples_[index].values), index);
  std::ranges::sort(ranked);

  std::vector<std::size_t> chosen;
  std::vector<const Point*> taken;
  for (const auto& [its_cost, index] : ranked) {
    const Sample& sample = samples_[index];
    const auto is_close = [&](const Point* point) {
      return separation(*point, sample.point) < kept_away;
    };
    if (std::ranges::any_of(taken, is_close)) continue;
    taken.push_back(&sample.point);
    if (sample.met || sample.radius < std::max(least_radius, hopeless * std::sqrt(its_cost)))
      continue;
    chosen.push_back(index);
    if (chosen.size() == count) break;
  }
  return chosen;
}

Point Search::step_from(const Sample& center) {
  const Models models = fit(center.point, center.radius, 4 * dimensions_ + 4);
  const double now = cost(center.values);
  const Descent descent{center.point, center.radius, center.radius / 3,
                        80 * static_cast<int>(dimensions_)};
  const Point point = descent.from(center.point, [&](const Point& at) {
    // Of the points that will do, the nearest is the surest.
    return predicted_cost(models, at) + 1e-3 * now * separation(at, center.point) / center.radius;
  });
  const bool is_new = clearance(point) > separation(point, center.point) / 20;
  return is_new ? point : near(center.point, center.radius);
}

Point Search::leap() {
  const Point start = widest_gap();
  const Models models = fit(start, first_radius, 6 * dimensions_ + 12);
  const Descent descent{start, 1, first_radius, 60 * static_cast<int>(dimensions_)};
  const Point point =
      descent.from(start, [&](const Point& at) { return predicted_cost(models, at); });
  return clearance(point) > kept_away / 8 ? point : start;
}

std::vector<Point> Search::ask() {
  std::vector<Point> points;
  parents_.clear();
  told_ = 0;
  if (samples_.empty()) {
    if (guess_) points.push_back(*guess_);
    while (points.size() < 4 * dimensions_ + 4) points.push_back(scattered());
  } else {
    // The weights settle early, since later samples crowd around the best.
    if (rounds_ < 2) measure_spreads();
    for (const std::size_t index : centers(2)) {
      const Sample& center = samples_[index];
      points.push_back(step_from(center));
      parents_.emplace_back(index);
    }
    if (!points.empty()) {
      // A point beside the step shows the slope across it.
      const Sample& best = samples_[*parents_.front()];
      points.push_back(near(points.front(), separation(points.front(), best.point)));
    }
    while (points.size() < 4) points.push_back(rounds_ % 3 == 2 ? widest_gap() : leap());
    ++rounds_;
  }
  parents_.resize(points.size());
  return points;
}

void Search::tell(Point point, Values values) {
  Sample sample{std::move(point), std::move(values), first_radius};
  sample.met =
      std::ranges::equal(targets_, sample.values, [](const Target& target, const auto& value) {
        return value && *value >= target.low && *value <= target.high;
      });
  const std::optional<std::size_t> parent = parents_.at(told_++);
  if (parent) {
    Sample& from = samples_[*parent];
    if (cost(sample.values) >= progress * cost(from.values)) from.radius /= 2;
    sample.radius = from.radius;
  } else {
    // A point among known ones earns no more trust than the best of those has kept.
    double least = HUGE_VAL;
    for (const Sample& other : samples_) {
      if (spreads_.empty() || separation(other.point, sample.point) > kept_away) continue;
      if (const double its_cost = cost(other.values); its_cost < least) {
        least = its_cost;
        const bool is_better = cost(sample.values) < progress * progress * its_cost;
        sample.radius = std::min(first_radius, other.radius * (is_better ? 2 : 1));
      }
    }
  }
  samples_.push_back(std::move(sample));
}

}  // namespace impactlab::analysis
