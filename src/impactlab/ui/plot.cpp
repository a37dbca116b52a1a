#include "impactlab/ui/plot.hpp"

#include <fmt/core.h>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>

#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/plots.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Maps an axis's values to shares of its length.
struct Scale {
  double low = infinity;
  double high = -infinity;
  bool logarithmic = false;

  bool can_show(double value) const { return std::isfinite(value) && (!logarithmic || value > 0); }
  void include(double value) {
    if (!can_show(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  }

  /// Applies the axis's own ends, and leaves `margin` of the span free at the others.
  void settle(const Axis& axis, double margin) {
    if (low > high) low = high = logarithmic ? 1 : 0;
    if (logarithmic) {
      const double factor = high > low ? std::pow(high / low, margin) : 2;
      low /= factor;
      high *= factor;
    } else {
      // Differences in the last digits of a float are not worth the whole height.
      const double least_span = std::max(std::abs(low), std::abs(high)) * 1e-3;
      const double pad = std::max((high - low) * margin, (least_span - (high - low)) / 2);
      low = low >= 0 ? std::max(low - pad, 0.0) : low - pad;
      high += pad;
    }
    if (axis.low && can_show(*axis.low)) low = *axis.low;
    if (axis.high && can_show(*axis.high)) high = *axis.high;
    if (!(high > low)) high = logarithmic ? low * 10 : low + 1;
  }

  float share(double value) const {
    const double place =
        logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
    return static_cast<float>(std::clamp(place, -10.0, 10.0));
  }
  double value(double place) const {
    return logarithmic ? low * std::pow(high / low, place) : std::lerp(low, high, place);
  }
};

std::size_t first_from(std::span<const glm::dvec2> points, double x) {
  return static_cast<std::size_t>(
      std::ranges::partition_point(points, [&](glm::dvec2 point) { return point.x < x; }) -
      points.begin());
}

/// With as many digits as tell it from the next tick.
std::string tick_label(double tick, const std::vector<double>& ticks) {
  const double step = ticks.size() > 1 ? ticks[1] - ticks[0] : 0;
  if (step > 0 && std::abs(tick) > 500 * step) return fmt::format("{:.7g}", tick);
  return std::abs(tick) >= 1e4 && std::abs(tick) < 1e6 ? format_number(tick / 1000) + "k"
                                                       : format_number(tick);
}

std::string file_name_for(std::string title) {
  for (char& letter : title) {
    const auto byte = static_cast<unsigned char>(letter);
    letter = std::isalnum(byte) != 0 ? static_cast<char>(std::tolower(byte)) : '_';
  }
  return (title.empty() ? "plot" : title) + ".csv";
}

class Painter {
 public:
  Painter(const Plot& plot, const Rect& box) : plot_(plot), box_(box), area_(box) {
    x_.logarithmic = plot.x.logarithmic;
    y_.logarithmic = plot.y.logarithmic;
    bool markers = false;
    for (const Curve& curve : plot.curves) {
      markers = markers || curve.markers;
      if (plot.x.low && plot.x.high) continue;
      for (const glm::dvec2 point : curve.points) x_.include(point.x);
    }
    x_.settle(plot.x, markers ? 0.03 : 0);
    for (const Curve& curve : plot.curves) {
      for (const glm::dvec2 point : visible(curve)) y_.include(point.y);
    }
    y_.settle(plot.y, 0.07);
  }

  /// The legend takes the lines that it needs, up to a third of the height.
  void draw_legend() {
    if (plot_.curves.size() < 2) return;
    const float line = ImGui::GetFontSize();
    const float swatch = em(0.7F);
    const auto lay_out = [&](bool draw) {
      glm::vec2 at = box_.low;
      for (std::size_t i = 0; i < plot_.curves.size(); ++i) {
        const Curve& curve = plot_.curves[i];
        if (curve.label.empty() || curve.unlisted) continue;
        const std::string label = fitted(curve.label, box_.width() - swatch);
        const float width = swatch + text_width(label);
        if (at.x + width > box_.high.x) at = {box_.low.x, at.y + line};
        if (draw) {
          fill({at + glm::vec2(0, line * 0.4F), at + glm::vec2(swatch * 0.7F, line * 0.65F)},
               color(i));
          draw_text(at + glm::vec2(swatch, 0), label, colors::muted);
        }
        at.x += width + em(0.6F);
      }
      return at.y + line;
    };
    if (lay_out(false) - box_.low.y <= box_.height() / 3) area_.low.y = lay_out(true);
  }

  void draw_axes() {
    const float line = ImGui::GetFontSize();
    area_.low.y += line * 0.6F;
    area_.high.y -= line + em(0.15F);
    const std::vector<double> rows = axis_ticks(
        y_.low, y_.high, std::max(2, static_cast<int>(area_.height() / em(1.9F))), y_.logarithmic);
    float margin = em(1.2F);
    for (const double tick : rows) margin = std::max(margin, text_width(tick_label(tick, rows)));
    area_.low.x += margin + em(0.35F);
    for (const double tick : rows) {
      const float y = std::round(at({x_.low, tick}).y);
      draw_line({area_.low.x, y}, {area_.high.x, y}, tick == 0 ? colors::raised : colors::line);
      draw_text({{box_.low.x, y}, {box_.low.x + margin, y}}, 1, tick_label(tick, rows),
                colors::muted);
    }

    std::string name = plot_.x.label;
    if (!plot_.x.unit.empty()) name += (name.empty() ? "" : ", ") + plot_.x.unit;
    name = fitted(name, area_.width() / 2);
    const Rect foot{{area_.low.x, box_.high.y - line}, box_.high};
    draw_text(foot, 1, name, colors::muted);
    const std::vector<double> columns =
        axis_ticks(x_.low, x_.high, static_cast<int>(area_.width() / em(3.2F)), x_.logarithmic);
    for (const double tick : columns) {
      const float x = std::round(at({tick, y_.low}).x);
      draw_line({x, area_.low.y}, {x, area_.high.y}, colors::line);
      const std::string label = tick_label(tick, columns);
      const float half = text_width(label) / 2;
      if (x + half + em(0.4F) < box_.high.x - text_width(name)) {
        draw_text({x - half, foot.low.y}, label, colors::muted);
      }
    }
  }

  void draw_curves() const {
    const glm::vec2 rim(em(0.25F));
    ImGui::PushClipRect(im(area_.low - rim), im(area_.high + rim), true);
    for (const bool faint : {true, false}) {
      for (std::size_t i = 0; i < plot_.curves.size(); ++i) {
        if (plot_.curves[i].faint == faint) draw_curve(plot_.curves[i], color(i));
      }
    }
    if (plot_.cursor && x_.can_show(*plot_.cursor)) {
      draw_upright(*plot_.cursor, with_alpha(colors::text, 110));
    }
    ImGui::PopClipRect();
  }

  /// Shows each curve's value near the mouse, and returns the nearest point of all.
  std::optional<PlotResponse::Point> draw_values(glm::vec2 mouse) const {
    if (!area_.contains(mouse)) return std::nullopt;
    const double x = x_.value((mouse.x - area_.low.x) / area_.width());
    std::vector<PlotResponse::Point> near;
    for (std::size_t i = 0; i < plot_.curves.size(); ++i) {
      const std::span<const glm::dvec2> points = plot_.curves[i].points;
      if (points.empty()) continue;
      std::size_t index = std::min(first_from(points, x), points.size() - 1);
      if (index > 0 && x - points[index - 1].x < points[index].x - x) --index;
      if (can_show(points[index])) near.push_back({i, index});
    }
    if (near.empty()) return std::nullopt;
    const PlotResponse::Point best = std::ranges::min(
        near, {}, [&](PlotResponse::Point point) { return glm::distance(at(of(point)), mouse); });
    draw_upright(of(best).x, colors::faint);
    for (const PlotResponse::Point point : near) {
      ImGui::GetWindowDrawList()->AddCircleFilled(im(at(of(point))), em(0.22F), color(point.curve));
    }
    const UseFont font(Font::body);
    ImGui::BeginTooltip();
    text(fmt::format("{} {}", plot_.x.label, format_number(of(best).x, plot_.x.unit)),
         colors::muted);
    for (const PlotResponse::Point point : near) {
      const std::string& label = plot_.curves[point.curve].label;
      text((label.empty() ? "" : label + "   ") + format_number(of(point).y, plot_.y.unit),
           with_alpha(color(point.curve), 255));
    }
    ImGui::EndTooltip();
    return best;
  }

 private:
  glm::dvec2 of(PlotResponse::Point point) const {
    return plot_.curves[point.curve].points[point.index];
  }
  bool can_show(glm::dvec2 point) const { return x_.can_show(point.x) && y_.can_show(point.y); }
  glm::vec2 at(glm::dvec2 point) const {
    return {area_.low.x + area_.width() * x_.share(point.x),
            area_.high.y - area_.height() * y_.share(point.y)};
  }
  Color color(std::size_t index) const {
    const Curve& curve = plot_.curves[index];
    return with_alpha(curve.color != 0 ? curve.color : series_color(index),
                      curve.faint ? 110 : 255);
  }
  std::span<const glm::dvec2> visible(const Curve& curve) const {
    const std::size_t first = first_from(curve.points, x_.low);
    const std::size_t end = std::min(first_from(curve.points, x_.high) + 1, curve.points.size());
    return curve.points.subspan(first, end - first);
  }
  void draw_upright(double x, Color ink) const {
    const float column = std::round(at({x, y_.low}).x);
    draw_line({column, area_.low.y}, {column, area_.high.y}, ink);
  }

  /// Of the points in one column of pixels only the extremes are joined, so peaks survive. Each
  /// stretch is a line of its own, since ImGui's joins overshoot at sharp corners.
  void draw_curve(const Curve& curve, Color ink) const {
    const float width = std::max(1.5F, em(0.1F));
    bool pen_down = false;
    float column = 0;
    float top = 0;
    float bottom = 0;
    float last = 0;
    const auto finish_column = [&] {
      if (pen_down && bottom - top > 1) draw_line({column, top}, {column, bottom}, ink, width);
    };
    for (const glm::dvec2 value : visible(curve)) {
      if (!can_show(value)) {
        finish_column();
        pen_down = false;
        continue;
      }
      const glm::vec2 point = at(value);
      if (curve.markers) ImGui::GetWindowDrawList()->AddCircleFilled(im(point), em(0.2F), ink);
      if (pen_down && point.x - column < 1) {
        top = std::min(top, point.y);
        bottom = std::max(bottom, point.y);
      } else {
        finish_column();
        if (pen_down) draw_line({column, last}, point, ink, width);
        pen_down = true;
        column = point.x;
        top = bottom = point.y;
      }
      last = point.y;
    }
    finish_column();
  }

  const Plot& plot_;
  Rect box_;
  Rect area_;
  Scale x_;
  Scale y_;
};

bool corner_button(Icon icon, const std::string& name, std::string_view help, glm::vec2 corner) {
  ImGui::SetCursorScreenPos(im(corner));
  const bool pressed = hot_area(name, glm::vec2(em(1.2F)));
  draw_icon(icon, item_rect().center(), em(0.8F),
            ImGui::IsItemHovered() ? colors::text : colors::faint);
  tooltip(help);
  return pressed;
}

}  // namespace

PlotResponse draw_plot(Plots& plots, const Plot& plot, glm::vec2 size) {
  const IdScope scope(plot.title);
  if (size.x <= 0) size.x = ImGui::GetContentRegionAvail().x;
  const glm::vec2 corner = vec(ImGui::GetCursorScreenPos());
  const float head = em(1.2F);
  PlotResponse response;
  ImGui::BeginGroup();

  float right = corner.x + size.x - head;
  if (plot.closable) {
    response.closed = corner_button(Icon::close, "close " + plot.title, "Close", {right, corner.y});
    right -= head;
  }
  if (corner_button(Icon::save, "export " + plot.title, "Export as CSV", {right, corner.y})) {
    plots.offer = {file_name_for(plot.title), to_csv(plot)};
  }
  const std::string& name = plot.title.empty() ? plot.y.label : plot.title;
  const std::string unit = plot.y.unit.empty() ? "" : "  " + plot.y.unit;
  const std::string title = fitted(name, right - corner.x - text_width(unit));
  draw_text(corner, title, colors::text);
  draw_text(corner + glm::vec2(text_width(title), 0), unit, colors::muted);

  ImGui::SetCursorScreenPos({corner.x, corner.y + head});
  const bool pressed = hot_area("plot " + plot.title, size - glm::vec2(0, head));
  if (ImGui::IsItemVisible()) {
    const UseFont font(Font::small);
    Painter painter(plot, item_rect());
    painter.draw_legend();
    painter.draw_axes();
    painter.draw_curves();
    if (ImGui::IsItemHovered()) response.hovered = painter.draw_values(vec(ImGui::GetMousePos()));
    response.clicked = pressed && response.hovered;
  }
  ImGui::EndGroup();
  return response;
}

}  // namespace impactlab::ui
