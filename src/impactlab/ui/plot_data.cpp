#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "impactlab/files/csv.hpp"
#include "impactlab/ui/plot.hpp"

namespace impactlab::ui {
namespace {

std::string column_name(const std::string& label, const std::string& unit) {
  return files::csv_cell(unit.empty() ? label : fmt::format("{} ({})", label, unit));
}

std::vector<double> linear_ticks(double low, double high, int count) {
  const double rough = (high - low) / count;
  const double power = std::pow(10.0, std::floor(std::log10(rough)));
  const double lead = rough / power;
  const double step = power * (lead > 7 ? 10 : lead > 3 ? 5 : lead > 1.4 ? 2 : 1);
  constexpr double slack = 1e-9;
  const double first = std::ceil(low / step - slack);
  std::vector<double> ticks;
  for (int i = 0; i <= 3 * count && first + i <= high / step + slack; ++i) {
    ticks.push_back((first + i) * step);
  }
  return ticks;
}

}  // namespace

std::vector<double> axis_ticks(double low, double high, int count, bool logarithmic) {
  if (!(high > low) || !std::isfinite(high - low)) return {};
  count = std::max(count, 1);
  if (!logarithmic || low <= 0 || high / low < 10) return linear_ticks(low, high, count);

  const int first = static_cast<int>(std::floor(std::log10(low)));
  const int last = static_cast<int>(std::ceil(std::log10(high)));
  const double decades = std::log10(high / low);
  const int stride = static_cast<int>(std::ceil(decades / count));
  std::vector<double> ticks;
  for (int exponent = first; exponent <= last; ++exponent) {
    if (exponent % stride != 0) continue;
    for (const double lead : {1.0, 2.0, 5.0}) {
      const double tick = lead * std::pow(10.0, exponent);
      const bool inside = tick >= low * (1 - 1e-9) && tick <= high * (1 + 1e-9);
      if (inside && (lead == 1 || decades * 2.5 <= count)) ticks.push_back(tick);
    }
  }
  return ticks;
}

std::string to_csv(const Plot& plot) {
  std::string csv = column_name(plot.x.label.empty() ? "x" : plot.x.label, plot.x.unit);
  // A curve may have several points at one x; the second member tells them apart.
  std::map<std::pair<double, int>, std::vector<std::string>> rows;
  for (std::size_t column = 0; column < plot.curves.size(); ++column) {
    const Curve& curve = plot.curves[column];
    csv += "," + column_name(curve.label.empty() ? plot.title : curve.label, plot.y.unit);
    int repeat = 0;
    for (std::size_t i = 0; i < curve.points.size(); ++i) {
      const glm::dvec2 point = curve.points[i];
      repeat = i > 0 && curve.points[i - 1].x == point.x ? repeat + 1 : 0;
      if (!std::isfinite(point.x) || !std::isfinite(point.y)) continue;
      std::vector<std::string>& cells = rows[{point.x, repeat}];
      cells.resize(plot.curves.size());
      cells[column] = fmt::format("{}", point.y);
    }
  }
  for (const auto& [x, cells] : rows) {
    csv += fmt::format("\n{}", x.first);
    for (const std::string& cell : cells) csv += "," + cell;
  }
  return csv + "\n";
}

}  // namespace impactlab::ui
