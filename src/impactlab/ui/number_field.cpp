#include "impactlab/ui/number_field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "impactlab/ui/gui.hpp"

namespace impactlab::ui {
namespace {

constexpr double widest_linear_span = 1e4;
/// A logarithmic slider that includes zero starts at this share of its top.
constexpr double logarithmic_floor = 1e-4;
constexpr float least_travel = 3;
constexpr float fine = 0.1F;

bool has_track(const SliderRange& range) {
  if (!(range.high > range.low)) return false;
  return range.logarithmic ? range.low >= 0 : range.high - range.low <= widest_linear_span;
}

double log_low(const SliderRange& range) {
  return range.low > 0 ? range.low : range.high * logarithmic_floor;
}

double place_of(double value, const SliderRange& range) {
  const double place = range.logarithmic ? std::log(std::max(value / log_low(range), 1.0)) /
                                               std::log(range.high / log_low(range))
                                         : (value - range.low) / (range.high - range.low);
  return std::clamp(place, 0.0, 1.0);
}

/// To a multiple of the largest power of ten that is no more than `resolution`.
double rounded(double value, double resolution) {
  const double exponent = std::floor(std::log10(resolution));
  const double power = std::pow(10.0, std::abs(exponent));
  return exponent < 0 ? std::round(value * power) / power : std::round(value / power) * power;
}

/// Takes a decimal comma, and ignores a unit after a space.
std::optional<double> parse_number(std::string typed) {
  std::ranges::replace(typed, ',', '.');
  typed.erase(0, typed.find_first_not_of(" +"));
  double value = 0;
  const char* end = typed.data() + typed.size();
  const auto [rest, error] = std::from_chars(typed.data(), end, value);
  if (error != std::errc() || !std::isfinite(value) || (rest != end && *rest != ' ')) return {};
  return value;
}

NumberEdit type(GuiState::Editing& state, double value, const NumberField& field, float width) {
  NumberEdit edit{value};
  if (state.frames++ == 0) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(width);
  ImGui::InputText("##typed", &state.typed, ImGuiInputTextFlags_AutoSelectAll);
  constexpr int frames_to_take_focus = 3;
  if (ImGui::IsItemActive()) state.moved = true;
  if (ImGui::IsItemActive() || (!state.moved && state.frames <= frames_to_take_focus)) return edit;

  edit.cleared = state.typed == "auto" && field.placeholder.empty();
  if (const std::optional<double> typed = parse_number(state.typed)) {
    edit.value =
        std::clamp(field.slider.whole ? std::round(*typed) : *typed, field.least, field.most);
    edit.changed = edit.finished = edit.value != value || !field.placeholder.empty();
  }
  state = {};
  return edit;
}

void paint(const Rect& box, double value, const NumberField& field, bool shows_placeholder) {
  const float rounding = ImGui::GetStyle().FrameRounding;
  const bool hot = ImGui::IsItemHovered() || ImGui::IsItemActive();
  fill(box, hot ? colors::raised : colors::field, rounding);
  if (has_track(field.slider)) {
    const float edge = box.low.x + box.width() * static_cast<float>(place_of(value, field.slider));
    ImGui::PushClipRect(im(box.low), {edge, box.high.y}, true);
    fill(box, with_alpha(shows_placeholder ? colors::muted : colors::accent, hot ? 100 : 64),
         rounding);
    ImGui::PopClipRect();
  }
  std::string words = field.slider.whole ? fmt::format("{:.0f} {}", value, field.slider.unit)
                                         : format_number(value, field.slider.unit);
  if (shows_placeholder) words = field.placeholder;
  draw_text(box, 0.5F, fitted(words, box.width()),
            shows_placeholder ? colors::muted : colors::text);
  if (hot) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
}

}  // namespace

double dragged_value(double start, double share, const NumberField& field) {
  const SliderRange& range = field.slider;
  double value = 0;
  if (!has_track(range)) {
    const double reach = 2 * std::max(std::abs(start), range.whole ? 10.0 : 1.0);
    value = rounded(start + share * reach, reach / 200);
  } else if (const double place = place_of(start, range) + share; place <= 0 || place >= 1) {
    value = place <= 0 ? range.low : range.high;
  } else if (range.logarithmic) {
    value = log_low(range) * std::pow(range.high / log_low(range), place);
    value = rounded(value, value / 30);
  } else {
    value = rounded(std::lerp(range.low, range.high, place), (range.high - range.low) / 100);
  }
  return std::clamp(range.whole ? std::round(value) : value, field.least, field.most);
}

NumberEdit number_field(std::string_view name, double value, const NumberField& field) {
  const IdScope scope(name);
  const ImGuiID id = ImGui::GetID("number");
  const float width = field.width > 0 ? field.width : ImGui::CalcItemWidth();
  GuiState::Editing& state = gui_state().number;
  if (state.id == id && state.typing) return type(state, value, field, width);

  hot_area(name, {width, ImGui::GetFrameHeight()});
  const ImGuiIO& io = ImGui::GetIO();
  // Text that is being typed in another field is settled first, by that field.
  if (ImGui::IsItemActive() && state.id != id && !(state.typing && ImGui::IsItemActivated())) {
    state = {.id = id, .start = value, .value = value};
  }
  NumberEdit edit{value};
  if (state.id == id && ImGui::IsItemActive()) {
    if (!ImGui::IsItemActivated()) state.travel += io.MouseDelta.x * (io.KeyShift ? fine : 1);
    state.moved = state.moved || ImGui::IsMouseDragging(ImGuiMouseButton_Left, least_travel);
    edit.value = state.moved ? dragged_value(state.start, state.travel / width, field) : value;
    edit.changed = edit.value != state.value;
    edit.continues = state.changed;
    state.changed = state.changed || edit.changed;
    state.value = edit.value;
  } else if (state.id == id) {
    edit.value = state.value;
    edit.finished = state.changed;
    const bool clicked = !state.moved;
    state = {};
    if (clicked) {
      state = {id, field.placeholder.empty() ? fmt::format("{}", value) : "auto", true};
    }
  }
  paint(item_rect(), edit.value, field, !field.placeholder.empty() && edit.value == value);
  return edit;
}

}  // namespace impactlab::ui
