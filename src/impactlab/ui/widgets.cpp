#include "impactlab/ui/widgets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "impactlab/ui/gui.hpp"

namespace impactlab::ui {
namespace {

float rounding() {
  return ImGui::GetStyle().FrameRounding;
}

/// As faint as ImGui's own widgets are within `BeginDisabled`.
Color dimmed(Color color) {
  return ImGui::GetColorU32(color);
}

}  // namespace

float text_width(std::string_view words) {
  return words.empty() ? 0 : ImGui::CalcTextSize(words.data(), words.data() + words.size()).x;
}

std::string fitted(std::string_view words, float width) {
  if (text_width(words) <= width) return std::string(words);
  const float room = width - text_width("...");
  words = words.substr(0, static_cast<std::size_t>(std::max(width, 0.0F)));
  const auto is_continuation = [](char byte) { return (byte & 0xC0) == 0x80; };
  while (!words.empty() && text_width(words) > room) {
    while (words.size() > 1 && is_continuation(words.back())) words.remove_suffix(1);
    words.remove_suffix(1);
  }
  return std::string(words) + "...";
}

std::string format_number(double value, std::string_view unit) {
  const double size = std::abs(value);
  if (unit == "Pa" && size >= 1e5) return format_number(value / 1e6, "MPa");
  std::string words = size >= 1e4 && size < 1e7 ? fmt::format("{:.0f}", value)
                      : size > 0 && size < 1e-4 ? fmt::format("{:.2g}", value)
                                                : fmt::format("{:.4g}", value + 0.0);
  if (!unit.empty()) words.append(unit == "°" ? "" : " ").append(unit);
  return words;
}

void text(std::string_view words, Color color) {
  ImGui::PushStyleColor(ImGuiCol_Text, color);
  if (words.empty()) words = " ";
  ImGui::TextUnformatted(words.data(), words.data() + words.size());
  ImGui::PopStyleColor();
}

void paragraph(std::string_view words, Color color) {
  ImGui::PushTextWrapPos(0);
  text(words, color);
  ImGui::PopTextWrapPos();
}

void heading(std::string_view words) {
  ImGui::Dummy({0, em(0.35F)});
  const UseFont font(Font::strong);
  paragraph(words, colors::text);
}

bool section(std::string_view words, bool open_at_first, bool marked) {
  const IdScope scope(words);
  bool& open = *ImGui::GetStateStorage()->GetBoolRef(ImGui::GetID("open"), open_at_first);
  if (hot_area(words, {ImGui::GetContentRegionAvail().x, ImGui::GetFrameHeight()})) open = !open;
  const Rect box = item_rect();
  if (ImGui::IsItemHovered()) fill(box, colors::field, rounding());
  draw_icon(open ? Icon::down : Icon::right, {box.low.x + em(0.5F), box.center().y}, em(0.9F),
            colors::muted);
  const UseFont font(Font::strong);
  draw_text({{box.low.x + em(1.3F), box.low.y}, box.high}, 0, fitted(words, box.width() - em(2.5F)),
            colors::text);
  if (marked) {
    ImGui::GetWindowDrawList()->AddCircleFilled({box.high.x - em(0.7F), box.center().y}, em(0.2F),
                                                colors::changed);
  }
  return open;
}

void tooltip(std::string_view words) {
  if (words.empty() || ImGui::IsAnyItemActive() ||
      !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled)) {
    return;
  }
  const UseFont font(Font::body);
  ImGui::PushStyleVar(ImGuiStyleVar_Alpha, 1);
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(em(22));
  text(words);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
  ImGui::PopStyleVar();
}

float button_width(std::string_view label) {
  return text_width(label) + em(1.5F);
}

bool button(std::string_view label, std::string_view help, Emphasis emphasis, float width) {
  if (width == 0) width = button_width(label);
  if (width < 0) width = ImGui::GetContentRegionAvail().x;
  const bool pressed = hot_area(label, {width, ImGui::GetFrameHeight()});
  const bool hot = ImGui::IsItemHovered();
  Color back = hot ? rgb(0x414958) : colors::raised;
  Color ink = colors::text;
  if (emphasis == Emphasis::primary) {
    back = hot ? rgb(0x7DBBFF) : colors::accent;
    ink = colors::bar;
  } else if (emphasis == Emphasis::quiet) {
    back = hot ? colors::field : 0;
    ink = colors::accent;
  }
  fill(item_rect(), dimmed(back), rounding());
  draw_text(item_rect(), 0.5F, fitted(label, width), dimmed(ink));
  tooltip(help);
  return pressed;
}

bool icon_button(Icon icon, std::string_view name, std::string_view help, bool lit) {
  const float side = ImGui::GetFrameHeight();
  const bool pressed = hot_area(name, {side + em(0.25F), side});
  const bool hot = ImGui::IsItemHovered();
  if (hot || lit) {
    fill(item_rect(), lit ? with_alpha(colors::accent, 50) : colors::raised, rounding());
  }
  const Color ink = hot ? colors::text : colors::muted;
  draw_icon(icon, item_rect().center(), side * 0.62F, dimmed(lit ? colors::accent : ink));
  tooltip(help);
  return pressed;
}

bool list_item(std::string_view label, bool selected, std::string_view detail) {
  // In a popup that fits its content, the item must ask for the width that it needs.
  const float padding = ImGui::GetStyle().FramePadding.x;
  const float width = std::max(ImGui::GetContentRegionAvail().x, em(6));
  const bool pressed = hot_area(label, {width, ImGui::GetFrameHeight()});
  const Rect box = item_rect();
  if (!ImGui::IsItemVisible()) return pressed;
  if (selected || ImGui::IsItemHovered()) {
    fill(box, selected ? with_alpha(colors::accent, 50) : colors::raised, rounding());
  }
  const Rect inner{box.low + glm::vec2(padding, 0), box.high - glm::vec2(padding, 0)};
  const std::string right = fitted(detail, inner.width() / 2);
  const std::string left = fitted(label, inner.width() - text_width(right) - padding);
  draw_text(inner, 0, left, dimmed(colors::text));
  draw_text(inner, 1, right, dimmed(colors::muted));
  if (left != label) tooltip(label);
  return pressed;
}

void same_line_if_fits(float width) {
  ImGui::SameLine();
  if (ImGui::GetContentRegionAvail().x < width) ImGui::NewLine();
}

bool segments(std::string_view name, int& index, std::span<const std::string_view> options,
              float width) {
  const IdScope scope(name);
  if (width <= 0) width = ImGui::GetContentRegionAvail().x;
  const glm::vec2 corner = vec(ImGui::GetCursorScreenPos());
  fill({corner, corner + glm::vec2(width, ImGui::GetFrameHeight())}, colors::field, rounding());
  float spare = width;
  for (const std::string_view option : options) spare -= text_width(option);
  const auto count = static_cast<float>(options.size());

  const int before = index;
  ImGui::BeginGroup();
  for (int i = 0; i < static_cast<int>(options.size()); ++i) {
    if (i > 0) ImGui::SameLine(0, 0);
    const float share = spare > 0 ? text_width(options[i]) + spare / count : width / count;
    if (hot_area(options[i], {share, ImGui::GetFrameHeight()})) index = i;
    if (i == before || ImGui::IsItemHovered()) {
      fill(item_rect(), i == before ? with_alpha(colors::accent, 84) : colors::raised, rounding());
    }
    draw_text(item_rect(), 0.5F, fitted(options[i], share),
              dimmed(i == before ? colors::text : colors::muted));
  }
  ImGui::EndGroup();
  return index != before;
}

void progress_bar(double done, std::string_view words) {
  const float width = std::max(ImGui::GetContentRegionAvail().x, em(8));
  ImGui::Dummy({width, ImGui::GetFrameHeight()});
  const Rect box = item_rect();
  fill(box, colors::field, rounding());
  const float edge = box.low.x + width * static_cast<float>(std::clamp(done, 0.0, 1.0));
  ImGui::PushClipRect(im(box.low), {edge, box.high.y}, true);
  fill(box, with_alpha(colors::accent, 110), rounding());
  ImGui::PopClipRect();
  draw_text(box, 0.5F, fitted(words, width), colors::text);
}

}  // namespace impactlab::ui
