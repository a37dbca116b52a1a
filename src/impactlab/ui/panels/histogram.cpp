#include "impactlab/ui/panels/histogram.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/plot.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr double most_bars = 24;

void draw_bin_scale(const Bins& bins, const Rect& bars) {
  const UseFont font(Font::small);
  const double span = bins.width * static_cast<double>(bins.count);
  const bool is_whole = bins.width == 1 && bins.low - std::floor(bins.low) == 0.5;
  for (const double tick : axis_ticks(bins.low, bins.low + span, 5, false)) {
    if (is_whole && tick != std::round(tick)) continue;
    const char* flag = tick == 0 ? "false" : "true";
    const std::string words = bins.flags ? flag : fmt::format("{:.5g}", tick);
    const float x = bars.low.x + bars.width() * static_cast<float>((tick - bins.low) / span);
    const float half = text_width(words) / 2;
    draw_line({x, bars.high.y}, {x, bars.high.y + em(0.2F)}, colors::faint);
    draw_text({std::clamp(x - half, bars.low.x, std::max(bars.low.x, bars.high.x - 2 * half)),
               bars.high.y + em(0.2F)},
              words, colors::muted);
  }
}

}  // namespace

Bins Bins::covering(std::span<const std::vector<Tally>> groups, bool whole, bool flags) {
  if (flags) return {-0.5, 1, 2, true};
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const std::vector<Tally>& group : groups) {
    for (const Tally& tally : group) {
      low = std::min(low, tally.value);
      high = std::max(high, tally.value);
    }
  }
  if (low > high) return {};
  if (whole && high - low < most_bars)
    return {low - 0.5, 1, static_cast<std::size_t>(high - low) + 1};
  const double span = std::max({high - low, 1e-4 * std::abs(high), 1e-9});
  const double width = whole ? std::ceil(span / (most_bars - 1)) : span / (most_bars - 1);
  return {(low + high - width * most_bars) / 2, width, static_cast<std::size_t>(most_bars)};
}

std::size_t Bins::index_of(double value) const {
  return static_cast<std::size_t>(
      std::clamp((value - low) / width, 0.0, static_cast<double>(count - 1)));
}

HistogramResponse draw_histogram(std::string_view name, std::span<const Tally> tallies,
                                 const Bins& bins, std::string_view unit, Color passed,
                                 Color failed, float height) {
  HistogramResponse response{.clicked = hot_area(name, {ImGui::GetContentRegionAvail().x, height})};
  const Rect bars{item_rect().low, item_rect().high - glm::vec2(0, em(1.2F))};
  fill(bars, colors::bar, em(0.2F));
  const float pitch = bars.width() / static_cast<float>(bins.count);
  const float pointed =
      ImGui::IsItemHovered() ? std::floor((ImGui::GetIO().MousePos.x - bars.low.x) / pitch) : -1;

  std::vector<glm::vec2> counts(bins.count);  // Those that passed, and all.
  float most = 1;
  for (const Tally& tally : tallies) {
    const std::size_t index = bins.index_of(tally.value);
    counts[index] += glm::vec2(tally.passed, 1);
    most = std::max(most, counts[index].y);
    if (static_cast<float>(index) == pointed) response.hovered.push_back(tally.run);
  }
  for (std::size_t index = 0; index < bins.count; ++index) {
    const auto place = static_cast<float>(index);
    const float left = std::round(bars.low.x + pitch * (place + 0.08F));
    const float right = std::round(bars.low.x + pitch * (place + 0.92F));
    if (place == pointed) fill({{left, bars.low.y}, {right, bars.high.y}}, colors::raised);
    const glm::vec2 tops =
        bars.high.y - glm::ceil(counts[index] / most * (bars.height() - em(0.3F)));
    if (counts[index].x > 0) fill({{left, tops.x}, {right, bars.high.y}}, passed);
    if (counts[index].y > counts[index].x) fill({{left, tops.y}, {right, tops.x}}, failed);
  }
  draw_bin_scale(bins, bars);

  response.clicked = response.clicked && !response.hovered.empty();
  if (!response.hovered.empty()) {
    const std::string near =
        " near " + format_number(bins.low + (pointed + 0.5) * bins.width, unit);
    tooltip(fmt::format("{} of {} trials{}. Click to open one.", response.hovered.size(),
                        tallies.size(), bins.flags ? "" : near));
  }
  return response;
}

}  // namespace impactlab::ui
