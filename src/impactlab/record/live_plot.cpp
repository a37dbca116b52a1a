#include "impactlab/record/live_plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace impactlab::record {
namespace {

constexpr double most_columns = 1000;
constexpr glm::vec4 grid_color{1, 1, 1, 0.16F};

/// The multiples of a round step, of 1, 2 or 5 times a power of ten, that lie in a range.
std::vector<double> ticks(double low, double high, int most) {
  const double rough = (high - low) / most;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step = power * (rough <= power       ? 1
                               : rough <= 2 * power ? 2
                               : rough <= 5 * power ? 5
                                                    : 10);
  std::vector<double> values;
  for (int i = 0; i <= most; ++i) {
    const double value = (std::ceil(low / step) + i) * step;
    if (value <= high) values.push_back(value + 0.0);  // the sum turns -0 into 0
  }
  return values;
}

}  // namespace

LivePlot::LivePlot(std::string title, const std::vector<std::string>& paths,
                   const std::vector<std::string>& take_labels, double from, double to)
    : title_(std::move(title)), from_(from), to_(std::max(to, from + 1e-3)) {
  for (const std::string& path : paths) {
    const frame::Measure measure(path);
    const bool own_subject =
        !measure.subject().empty() && std::ranges::count_if(paths, [&](const std::string& other) {
                                        return frame::Measure(other).subject() == measure.subject();
                                      }) == 1;
    const std::string name = own_subject ? measure.subject() : path.substr(path.find('.') + 1);
    for (std::size_t take = 0; take < take_labels.size(); ++take) {
      std::string label = take_labels[take];
      if (paths.size() > 1) label += (label.empty() ? "" : " ") + name;
      curves_.push_back({take, measure, label, series_color(curves_.size())});
    }
  }
  if (!curves_.empty() && !curves_[0].measure.unit().empty())
    title_ += fmt::format(" ({})", curves_[0].measure.unit());
}

void LivePlot::see(std::size_t take, const frame::Frame& frame) {
  if (frame.time < from_) return;
  const auto column = static_cast<int>((frame.time - from_) / (to_ - from_) * most_columns);
  for (Curve& curve : curves_) {
    const std::optional<double> value =
        curve.take == take ? curve.measure.read(frame) : std::nullopt;
    if (!value || !std::isfinite(*value)) continue;
    const glm::dvec2 point{frame.time, *value};
    auto& [lowest, highest] = curve.columns.try_emplace(column, point, point).first->second;
    if (point.y < lowest.y) lowest = point;
    if (point.y > highest.y) highest = point;
  }
}

std::vector<glm::dvec2> LivePlot::Curve::points_until(double now) const {
  std::vector<glm::dvec2> points;
  for (const auto& [column, extremes] : columns) {
    const auto& [lowest, highest] = extremes;
    const bool rising = lowest.x < highest.x;
    for (const glm::dvec2& point : {rising ? lowest : highest, rising ? highest : lowest}) {
      if (point.x <= now) {
        points.push_back(point);
        continue;
      }
      if (!points.empty())
        points.push_back(
            glm::mix(points.back(), point, (now - points.back().x) / (point.x - points.back().x)));
      return points;
    }
  }
  return points;
}

void LivePlot::draw_heading(Painter& painter, const Box& box, float em) const {
  const Type strong{em, glm::vec4(1), Weight::bold};
  glm::vec2 pen = box.low + glm::vec2(0.8F, 1.1F) * em;
  const float end = box.high.x - 0.8F * em;
  pen.x += painter.text(pen, painter.fitted(title_, strong, end - pen.x), strong) + em;
  for (const Curve& curve : curves_) {
    const Type type{0.85F * em, curve.color};
    if (curve.label.empty() || pen.x + painter.width_of(curve.label, type) > end) continue;
    pen.x += painter.text(pen, curve.label, type) + 0.7F * em;
  }
}

void LivePlot::draw(Painter& painter, const Box& box, float em, double now) const {
  painter.fill(box, plate_color, 0.5F * em);
  draw_heading(painter, box, em);

  std::vector<std::vector<glm::dvec2>> lines;
  std::optional<glm::dvec2> range;
  for (const Curve& curve : curves_) {
    for (const glm::dvec2& point : lines.emplace_back(curve.points_until(std::min(now, to_)))) {
      range = range ? glm::dvec2(std::min(range->x, point.y), std::max(range->y, point.y))
                    : glm::dvec2(point.y);
    }
  }
  const glm::dvec2 seen = range.value_or(glm::dvec2(0));
  const double margin = std::max({0.06 * (seen.y - seen.x), 0.01 * std::abs(seen.y), 1e-3});
  const glm::dvec2 low{from_, seen.x - margin};
  const glm::dvec2 high{to_, seen.y + margin};
  const Box area{box.low + glm::vec2(3.6F, 2.3F) * em, box.high - glm::vec2(1.2F, 1.7F) * em};
  const auto place = [&](glm::dvec2 point) {
    const glm::vec2 share = (point - low) / (high - low);
    return area.low + area.size() * glm::vec2(share.x, 1 - share.y);
  };

  const Type small{0.78F * em, muted_color};
  const float hair = std::max(1.0F, std::round(em / 16));
  for (const double tick : ticks(low.y, high.y, 4)) {
    const float y = std::round(place({from_, tick}).y);
    const std::string words = fmt::format("{:.5g}", tick);
    painter.fill({{area.low.x, y}, {area.high.x, y + hair}}, grid_color);
    painter.text({area.low.x - 0.4F * em - painter.width_of(words, small), y}, words, small);
  }
  for (const double tick : ticks(from_, to_, 6)) {
    const float x = std::round(place({tick, 0}).x);
    const std::string words = fmt::format("{:.5g} s", tick);
    painter.fill({{x, area.low.y}, {x + hair, area.high.y}}, grid_color);
    painter.text({x - painter.width_of(words, small) / 2, area.high.y + 0.8F * em}, words, small);
  }
  for (std::size_t i = 0; i < curves_.size(); ++i) {
    std::vector<glm::vec2> pixels(lines[i].size());
    std::ranges::transform(lines[i], pixels.begin(), place);
    painter.path(pixels, std::max(1.2F, em / 8), curves_[i].color);
    if (!pixels.empty()) painter.path({&pixels.back(), 1}, 0.42F * em, curves_[i].color);
  }
}

}  // namespace impactlab::record
