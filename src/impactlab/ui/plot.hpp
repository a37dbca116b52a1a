#pragma once

#include <glm/vec2.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "impactlab/ui/plots.hpp"
#include "impactlab/ui/theme.hpp"

namespace impactlab::ui {

struct Axis {
  std::string label;
  std::string unit;
  bool logarithmic = false;
  std::optional<double> low;  ///< Otherwise it fits the data.
  std::optional<double> high;
};

struct Curve {
  std::string label;
  /// In order of x; a y that is not finite leaves a gap. They need only last for the call.
  std::span<const glm::dvec2> points;
  Color color = 0;  ///< 0 takes the next of the series.
  bool markers = false;
  bool faint = false;     ///< For a reference or an earlier run.
  bool unlisted = false;  ///< Left out of the legend.
};

struct Plot {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Curve> curves;
  std::optional<double> cursor;  ///< An x to mark, such as the playhead.
  bool closable = false;
};

struct PlotResponse {
  struct Point {
    std::size_t curve;
    std::size_t index;
  };
  std::optional<Point> hovered;  ///< The point nearest to the mouse.
  bool clicked = false;
  bool closed = false;
};

/// Draws a plot with axes, a legend, values under the mouse and a button that exports it as CSV.
/// A width of 0 fills the line.
PlotResponse draw_plot(Plots& plots, const Plot& plot, glm::vec2 size);

/// A row for each x, and a column for each curve.
std::string to_csv(const Plot& plot);

/// Round values to label between `low` and `high`, about `count` of them.
std::vector<double> axis_ticks(double low, double high, int count, bool logarithmic);

}  // namespace impactlab::ui
