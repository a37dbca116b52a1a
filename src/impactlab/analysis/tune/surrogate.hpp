#pragma once

#include <functional>
#include <span>
#include <vector>

namespace impactlab::analysis {

/// A place in the unit cube, with a coordinate for each key of a search.
using Point = std::vector<double>;

double separation(std::span<const double> a, std::span<const double> b);

/// A smooth function through scattered values, which costs next to nothing to ask: a cubic radial
/// basis with a linear tail,
///     f(x) = c0 + c·x + Σ wi |x − xi|³,   with Σ wi = 0 and Σ wi xi = 0.
class Surrogate {
 public:
  /// Lengths count in units of `scale`. With more `smoothing` it follows the values less closely,
  /// and rings less where they jump.
  Surrogate(std::vector<Point> points, std::span<const double> values, double scale,
            double smoothing);

  double at(std::span<const double> point) const;

 private:
  std::vector<Point> points_;
  double scale_;
  std::vector<double> weights_;  ///< wi, then c0, then c.
};

/// Goes downhill from `start` by Nelder and Mead's simplex, within the unit cube and within `reach`
/// of `center` along every axis. `cost` must not throw. It ends early at a cost of `enough`.
struct Descent {
  Point center;
  double reach = 1;
  double first_step = 0.1;
  int most_calls = 100;
  double enough = 0;

  Point from(Point start, const std::function<double(const Point&)>& cost) const;
};

}  // namespace impactlab::analysis
