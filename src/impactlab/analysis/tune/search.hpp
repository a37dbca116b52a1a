#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "impactlab/analysis/tune/surrogate.hpp"
#include "impactlab/geometry/random.hpp"

namespace impactlab::analysis {

/// Looks through the unit cube for a point at which several functions all lie within bounds, asking
/// for as few values as it can. The functions may jump, count, or have no value.
///
/// It starts with an even scatter. From then on it fits a Surrogate to each function around the
/// most promising points, and asks where those say that all bounds hold. Each point trusts them
/// within a radius, which shrinks when they were wrong, so that a jump costs one neighbourhood and
/// the search moves on to the next. Some points always go to the widest gaps.
class Search {
 public:
  struct Target {
    double low = 0;  ///< One end may be infinite.
    double high = 0;
    double unit = 1;       ///< The least miss that matters.
    bool stepped = false;  ///< It takes whole values only.
  };
  using Values = std::vector<std::optional<double>>;

  /// `guess` is asked for first.
  Search(std::size_t dimensions, std::vector<Target> targets, std::optional<Point> guess,
         std::uint32_t seed);

  /// Points whose values do not depend on each other's. Each must then be told, in order.
  std::vector<Point> ask();
  /// `point` may differ a little from the one asked for, as by rounding.
  void tell(Point point, Values values);

  /// How far the nearest told point is.
  double clearance(const Point& point) const;

 private:
  struct Sample {
    Point point;
    Values values;
    double radius = 0;
    bool met = false;
  };
  using Models = std::vector<std::optional<Surrogate>>;

  Point scattered();
  Point near(const Point& center, double reach);
  Point widest_gap();
  void measure_spreads();
  double cost(const Values& values) const;
  Models fit(const Point& center, double scale, std::size_t most_points) const;
  double predicted_cost(const Models& models, const Point& point) const;
  std::vector<std::size_t> centers(std::size_t count) const;
  Point step_from(const Sample& center);
  Point leap();

  std::size_t dimensions_;
  std::vector<Target> targets_;
  std::optional<Point> guess_;
  geometry::Random random_;
  std::vector<Sample> samples_;
  std::vector<double> spreads_;  ///< How much each function varies, which weighs them.
  /// The sample that each point of the last batch stepped from.
  std::vector<std::optional<std::size_t>> parents_;
  std::size_t told_ = 0;  ///< Of that batch.
  std::size_t scattered_ = 0;
  std::size_t rounds_ = 0;
};

}  // namespace impactlab::analysis
