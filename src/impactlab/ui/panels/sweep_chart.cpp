#include "impactlab/ui/panels/sweep_chart.hpp"

#include <fmt/core.h>
#include <glm/common.hpp>
#include <imgui.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "impactlab/frame/measure.hpp"
#include "impactlab/scene/settings.hpp"
#include "impactlab/ui/plot.hpp"
#include "impactlab/ui/plots.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

std::optional<double> as_number(const std::string& text) {
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc{} && stop == end ? std::optional(number) : std::nullopt;
}

std::string short_label(const std::string& value) {
  const auto number = as_number(value);
  return number ? fmt::format("{:.4g}", *number) : value;
}

std::optional<double> value_of(const analysis::Sweep& sweep, std::size_t run, std::size_t measure) {
  const analysis::RunResult* row = sweep.row(run);
  return row != nullptr ? row->readings[measure].number : std::nullopt;
}

std::string describe_run(const analysis::Sweep& sweep, std::size_t run, std::size_t measure) {
  std::string words;
  for (const auto& [key, value] : sweep.plan().overrides(run)) {
    words += fmt::format("{} = {}\n", key, short_label(value));
  }
  const analysis::RunResult* row = sweep.row(run);
  const std::string& path = sweep.plan().measures[measure];
  if (row == nullptr) return words + "Not run yet";
  if (!row->failure.empty()) return words + row->failure;
  const analysis::Reading& reading = row->readings[measure];
  if (reading.number)
    return words + "→ " +
           format_number(*reading.number, analysis::unit_of(sweep.plan().scene, path));
  return words + (reading.text.empty() ? "This run has no such value" : reading.text);
}

std::optional<std::size_t> draw_curve(Plots& plots, const analysis::Sweep& sweep,
                                      std::size_t measure, std::optional<std::size_t> marked,
                                      glm::vec2 size) {
  const analysis::SweepAxis& axis = sweep.plan().axes.front();
  const auto x_of = [&](std::size_t run) { return as_number(axis.values[run]).value(); };
  std::vector<std::size_t> runs(axis.values.size());
  std::ranges::generate(runs, [next = std::size_t{0}]() mutable { return next++; });
  std::ranges::stable_sort(runs, {}, x_of);
  std::vector<glm::dvec2> points;
  points.reserve(runs.size());
  for (const std::size_t run : runs) {
    points.emplace_back(x_of(run), value_of(sweep, run, measure).value_or(NAN));
  }

  const std::string& path = sweep.plan().measures[measure];
  const auto setting = scene::settings(sweep.plan().scene, axis.key);
  Plot plot{.title = path,
            .x = {axis.key, setting.empty() ? "" : std::string(setting.front().parameter.unit)},
            .y = {path, analysis::unit_of(sweep.plan().scene, path)},
            .curves = {{.label = path, .points = points, .markers = true}}};
  if (points.front().x < points.back().x) {
    plot.x.low = points.front().x;
    plot.x.high = points.back().x;
  }
  if (marked) plot.cursor = x_of(*marked);
  const PlotResponse response = draw_plot(plots, plot, size);
  if (!response.clicked || !response.hovered) return std::nullopt;
  return runs[response.hovered->index];
}

/// From dark blue through teal to yellow: its lightness rises evenly, so it reads without colour.
Color heat_color(double share) {
  static constexpr std::array stops{rgb(0x27245E), rgb(0x2B5F9E), rgb(0x2A9D9A), rgb(0x86CF6A),
                                    rgb(0xF9E95C)};
  const double place = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const auto below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  return to_color(glm::mix(to_srgb(stops[below]), to_srgb(stops[below + 1]),
                           place - static_cast<double>(below)));
}

/// The first axis runs to the right and the second upwards. One axis of words makes a single row.
class HeatMap {
 public:
  HeatMap(const analysis::Sweep& sweep, std::size_t measure, glm::vec2 size)
      : sweep_(sweep),
        axes_(sweep.plan().axes),
        measure_(measure),
        count_(axes_[0].values.size(), axes_.size() > 1 ? axes_[1].values.size() : 1),
        corner_(ImGui::GetCursorScreenPos().x, ImGui::GetCursorScreenPos().y),
        size_(size),
        low_(corner_ + glm::vec2(em(axes_.size() > 1 ? 4 : 0), em(1.6F))),
        high_(corner_ + size - glm::vec2(em(5.5F), em(2.8F))),
        cell_((high_ - low_) / glm::vec2(count_)) {
    for (std::size_t run = 0; run < sweep.plan().runs(); ++run) {
      const auto value = value_of(sweep, run, measure);
      least_ = std::min(least_, value.value_or(least_));
      most_ = std::max(most_, value.value_or(most_));
    }
  }

  std::optional<std::size_t> draw(std::optional<std::size_t> marked) const {
    const bool clicked = ImGui::InvisibleButton("heat map", {size_.x, size_.y});
    const std::optional<std::size_t> hovered =
        ImGui::IsItemHovered() ? run_at_mouse() : std::nullopt;
    if (hovered) tooltip(describe_run(sweep_, *hovered, measure_));
    const UseFont font(Font::small);
    for (std::size_t run = 0; run < sweep_.plan().runs(); ++run) draw_cell(run);
    if (marked) outline(*marked, colors::changed);
    if (hovered) outline(*hovered, colors::text);
    draw_axes();
    draw_scale();
    return clicked ? hovered : std::nullopt;
  }

 private:
  static ImVec2 im(glm::vec2 point) { return {std::round(point.x), std::round(point.y)}; }

  /// `align` is the point of the text, from 0 to 1 each way, that lies at `at`.
  static void label(const std::string& words, glm::vec2 at, glm::vec2 align,
                    Color color = colors::muted) {
    const glm::vec2 extent(text_width(words), ImGui::GetFontSize());
    ImGui::GetWindowDrawList()->AddText(im(at - align * extent), color, words.c_str());
  }

  glm::vec2 corner_of(std::size_t run) const {
    const auto rows = static_cast<std::size_t>(count_.y);
    return low_ + cell_ * glm::vec2(run / rows, rows - 1 - run % rows);
  }

  std::optional<std::size_t> run_at_mouse() const {
    const ImVec2 mouse = ImGui::GetIO().MousePos;
    const glm::ivec2 at(glm::floor((glm::vec2(mouse.x, mouse.y) - low_) / cell_));
    if (at.x < 0 || at.y < 0 || at.x >= count_.x || at.y >= count_.y) return std::nullopt;
    return at.x * count_.y + count_.y - 1 - at.y;
  }

  void draw_cell(std::size_t run) const {
    const analysis::RunResult* row = sweep_.row(run);
    const auto value = value_of(sweep_, run, measure_);
    const double share = value && most_ > least_ ? (*value - least_) / (most_ - least_) : 0.5;
    const Color blank = row == nullptr ? colors::field : colors::raised;
    const glm::vec2 from = corner_of(run);
    const float gap = std::min(cell_.x, cell_.y) > em(0.5F) ? 1 : 0;
    ImGui::GetWindowDrawList()->AddRectFilled(im(from), im(from + cell_ - gap),
                                              value ? heat_color(share) : blank);
    if (row == nullptr || cell_.y < em(1.1F)) return;
    std::string words = value ? fmt::format("{:.3g}", *value) : row->readings[measure_].text;
    if (words.empty()) words = row->failure.empty() ? "none" : "failed";
    if (cell_.x < std::max(em(2.8F), text_width(words) + 2)) return;
    label(words, from + cell_ / 2.0F, {0.5, 0.5},
          value && share > 0.55 ? colors::bar : colors::text);
  }

  void outline(std::size_t run, Color color) const {
    for (const float inset : {0.0F, 1.0F}) {
      ImGui::GetWindowDrawList()->AddRect(im(corner_of(run) + inset),
                                          im(corner_of(run) + cell_ - inset), color);
    }
  }

  void draw_axes() const {
    const int column_step = static_cast<int>(std::ceil(em(3.5F) / cell_.x));
    for (int column = 0; column < count_.x; column += column_step) {
      const float x = low_.x + cell_.x * (static_cast<float>(column) + 0.5F);
      label(fitted(short_label(axes_[0].values[column]), cell_.x * static_cast<float>(column_step)),
            {x, high_.y + em(0.2F)}, {0.5, 0});
    }
    label(axes_[0].key, {(low_.x + high_.x) / 2, high_.y + em(1.5F)}, {0.5, 0}, colors::text);
    if (axes_.size() == 1) return;
    const int row_step = static_cast<int>(std::ceil(em(1.3F) / cell_.y));
    for (int row = 0; row < count_.y; row += row_step) {
      const float y = high_.y - cell_.y * (static_cast<float>(row) + 0.5F);
      label(fitted(short_label(axes_[1].values[row]), em(3.6F)), {low_.x - em(0.4F), y}, {1, 0.5});
    }
    label(axes_[1].key, corner_, {0, 0}, colors::text);
  }

  void draw_scale() const {
    const std::string& path = sweep_.plan().measures[measure_];
    const std::string unit = analysis::unit_of(sweep_.plan().scene, path);
    label(fitted(unit.empty() ? path : fmt::format("{} ({})", path, unit), size_.x * 0.55F),
          corner_ + glm::vec2(size_.x, 0), {1, 0}, colors::text);
    if (least_ > most_) return;
    constexpr int bands = 32;
    const float left = high_.x + em(0.6F);
    const auto y_of = [&](int band) { return glm::mix(high_.y, low_.y, band / double{bands}); };
    for (int band = 0; band < bands; ++band) {
      ImGui::GetWindowDrawList()->AddRectFilled(im({left, y_of(band + 1)}),
                                                im({left + em(0.8F), y_of(band)}),
                                                heat_color(band / (bands - 1.0)));
    }
    label(format_number(most_), {left + em(1.1F), low_.y}, {0, 0});
    label(format_number(least_), {left + em(1.1F), high_.y}, {0, 1});
  }

  const analysis::Sweep& sweep_;
  const std::vector<analysis::SweepAxis>& axes_;
  std::size_t measure_;
  glm::ivec2 count_;
  glm::vec2 corner_;
  glm::vec2 size_;
  glm::vec2 low_;  ///< The corners of the cells.
  glm::vec2 high_;
  glm::vec2 cell_;
  double least_ = HUGE_VAL;
  double most_ = -HUGE_VAL;
};

}  // namespace

std::optional<std::size_t> draw_sweep_chart(Plots& plots, const analysis::Sweep& sweep,
                                            std::size_t measure, std::optional<std::size_t> marked,
                                            glm::vec2 size) {
  const auto& axes = sweep.plan().axes;
  const auto is_number = [](const std::string& value) { return as_number(value).has_value(); };
  if (axes.size() == 1 && std::ranges::all_of(axes.front().values, is_number)) {
    return draw_curve(plots, sweep, measure, marked, size);
  }
  return HeatMap(sweep, measure, glm::max(size, glm::vec2(em(14), em(7)))).draw(marked);
}

}  // namespace impactlab::ui
