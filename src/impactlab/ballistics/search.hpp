#pragma once

#include <cmath>
#include <limits>
#include <numbers>

/// Searches along one variable, for the library's own use.
namespace impactlab::ballistics::detail {

struct Sample {
  double x = 0;
  double y = 0;
};

/// A point between two of opposite sign where |f| is within `tolerance`, by false position with
/// Anderson and Björck's scaling. The last call of `f` is at the point returned.
template <class Function>
Sample find_root(const Function& f, Sample other, Sample latest, double tolerance) {
  constexpr int most_tries = 80;
  for (int tries = 0; tries < most_tries; ++tries) {
    const double x = latest.x - latest.y * (latest.x - other.x) / (latest.y - other.y);
    const Sample next{x, f(x)};
    if (!(std::abs(next.y) > tolerance) || next.x == latest.x) return next;
    if ((next.y < 0) != (latest.y < 0)) {
      other = latest;
    } else {
      const double progress = 1 - next.y / latest.y;
      other.y *= progress > 0 ? progress : 0.5;
    }
    latest = next;
  }
  return latest;
}

/// The lowest point of a function with one dip between `low` and `high`, by golden section. It
/// stops early at a value below `enough`.
template <class Function>
Sample find_minimum(const Function& f, double low, double high, int tries,
                    double enough = -std::numeric_limits<double>::infinity()) {
  constexpr double inset = 2 - std::numbers::phi;
  Sample best{low + inset * (high - low)};
  best.y = f(best.x);
  for (; tries > 0 && !(best.y < enough); --tries) {
    const bool above = high - best.x > best.x - low;
    const double x = best.x + inset * ((above ? high : low) - best.x);
    const double y = f(x);
    if (y < best.y) {
      (above ? low : high) = best.x;
      best = {x, y};
    } else {
      (above ? high : low) = x;
    }
  }
  return best;
}

}  // namespace impactlab::ballistics::detail
