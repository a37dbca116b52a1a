#include "impactlab/analysis/tune/surrogate.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <memory>

namespace impactlab::analysis {
namespace {

/// Gaussian elimination. Each row ends with its right-hand side.
std::vector<double> solved(std::vector<std::vector<double>> rows) {
  const std::size_t size = rows.size();
  for (std::size_t column = 0; column < size; ++column) {
    const auto rest = std::span(rows).subspan(column);
    std::swap(rest.front(), *std::ranges::max_element(
                                rest, {}, [&](const auto& row) { return std::abs(row[column]); }));
    const double* pivot = rest.front().data();
    if (pivot[column] == 0) continue;
    for (std::vector<double>& row : rest.subspan(1)) {
      double* entries = row.data();
      const double factor = entries[column] / pivot[column];
      for (std::size_t at = column; at <= size; ++at) entries[at] -= factor * pivot[at];
    }
  }
  std::vector<double> unknowns(size);
  for (std::size_t row = size; row-- > 0;) {
    double sum = rows[row][size];
    for (std::size_t at = row + 1; at < size; ++at) sum -= rows[row][at] * unknowns[at];
    unknowns[row] = rows[row][row] != 0 ? sum / rows[row][row] : 0;
  }
  return unknowns;
}

double cubed(double value) {
  return value * value * value;
}

}  // namespace

double separation(std::span<const double> a, std::span<const double> b) {
  double squares = 0;
  for (std::size_t axis = 0; axis < a.size(); ++axis)
    squares += (a[axis] - b[axis]) * (a[axis] - b[axis]);
  return std::sqrt(squares);
}

Surrogate::Surrogate(std::vector<Point> points, std::span<const double> values, double scale,
                     double smoothing)
    : points_(std::move(points)), scale_(scale) {
  // Keeps the slope level along directions in which the points do not differ.
  constexpr double levelling = 1e-9;
  const std::size_t count = points_.size();
  const std::size_t size = count + 1 + points_.front().size();
  std::vector rows(size, std::vector<double>(size + 1));
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < i; ++j)
      rows[i][j] = rows[j][i] = cubed(separation(points_[i], points_[j]) / scale);
    rows[i][i] = smoothing;
    rows[i][count] = rows[count][i] = 1;
    for (std::size_t at = count + 1; at < size; ++at) {
      const std::size_t axis = at - count - 1;
      rows[i][at] = rows[at][i] = (points_[i][axis] - points_.front()[axis]) / scale;
      rows[at][at] = -levelling;
    }
    rows[i][size] = values[i];
  }
  weights_ = solved(std::move(rows));
}

double Surrogate::at(std::span<const double> point) const {
  const std::size_t count = points_.size();
  double value = weights_[count];
  for (std::size_t i = 0; i < count; ++i)
    value += weights_[i] * cubed(separation(point, points_[i]) / scale_);
  for (std::size_t axis = 0; axis < point.size(); ++axis)
    value += weights_[count + 1 + axis] * (point[axis] - points_.front()[axis]) / scale_;
  return value;
}

Point Descent::from(Point start, const std::function<double(const Point&)>& cost) const {
  Point low = center;
  Point high = center;
  for (std::size_t axis = 0; axis < center.size(); ++axis) {
    low[axis] = std::max(center[axis] - reach, 0.0);
    high[axis] = std::min(center[axis] + reach, 1.0);
    start[axis] = std::clamp(start[axis], low[axis], high[axis]);
  }
  const std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> solver(
      nlopt_create(NLOPT_LN_NELDERMEAD, static_cast<unsigned>(start.size())), nlopt_destroy);
  auto call = [&cost](unsigned size, const double* at) { return cost(Point(at, at + size)); };
  nlopt_set_min_objective(
      solver.get(),
      [](unsigned size, const double* at, double* /*gradient*/, void* data) {
        return (*static_cast<decltype(call)*>(data))(size, at);
      },
      &call);
  nlopt_set_lower_bounds(solver.get(), low.data());
  nlopt_set_upper_bounds(solver.get(), high.data());
  nlopt_set_initial_step1(solver.get(), first_step);
  nlopt_set_xtol_abs1(solver.get(), first_step * 1e-5);
  nlopt_set_maxeval(solver.get(), most_calls);
  nlopt_set_stopval(solver.get(), enough);
  // Whatever ends it, `start` is left as the best point so far.
  double least = 0;
  nlopt_optimize(solver.get(), start.data(), &least);
  return start;
}

}  // namespace impactlab::analysis
