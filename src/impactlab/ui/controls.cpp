#include "impactlab/ui/controls.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/number_field.hpp"

namespace impactlab::ui {
namespace {

constexpr float label_share = 0.47F;

}  // namespace

float row_label(std::string_view label, std::string_view help, Color color, float gutter,
                float control) {
  const float left = ImGui::GetCursorPosX();
  const float whole = ImGui::GetContentRegionAvail().x;
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  const float column = control > 0 ? whole - gutter - control : std::round(whole * label_share);
  const bool own_line = control == 0 && text_width(label) + gap > column;
  if (!own_line) ImGui::AlignTextToFramePadding();
  ImGui::PushTextWrapPos(own_line ? 0 : left + column);
  text(label, color);
  ImGui::PopTextWrapPos();
  tooltip(help);
  if (!own_line) ImGui::SameLine();
  ImGui::SetCursorPosX(left + column);
  return whole - column - gutter;
}

float switch_width() {
  return em(2);
}

bool switch_control(std::string_view name, bool on, bool faint) {
  const bool pressed = hot_area(name, {switch_width(), ImGui::GetFrameHeight()});
  const Rect area = item_rect();
  const float radius = em(0.55F);
  const Rect track{{area.low.x, area.center().y - radius}, {area.high.x, area.center().y + radius}};
  const Color lit = with_alpha(colors::accent, faint ? 150 : 255);
  fill(track, ImGui::GetColorU32(on ? lit : colors::raised), radius);
  ImGui::GetWindowDrawList()->AddCircleFilled(
      {on ? track.high.x - radius : track.low.x + radius, track.center().y}, radius * 0.75F,
      ImGui::GetColorU32(on || ImGui::IsItemHovered() ? colors::text : colors::muted));
  return pressed;
}

bool is_combo_open(std::string_view name) {
  const IdScope scope(name);
  return ImGui::IsPopupOpen("options");
}

std::optional<std::size_t> combo(std::string_view name, std::string_view shown,
                                 std::span<const std::string_view> options, float width) {
  const IdScope scope(name);
  if (hot_area(name, {width, ImGui::GetFrameHeight()})) ImGui::OpenPopup("options");
  const Rect box = item_rect();
  fill(box, ImGui::IsItemHovered() ? colors::raised : colors::field,
       ImGui::GetStyle().FrameRounding);
  draw_text({box.low + glm::vec2(em(0.5F), 0), box.high}, 0, fitted(shown, width - em(1.8F)),
            ImGui::GetColorU32(colors::text));
  draw_icon(Icon::down, {box.high.x - em(0.75F), box.center().y}, em(0.85F), colors::muted);
  if (!ImGui::IsPopupOpen("options")) return std::nullopt;

  for (const std::string_view option : options) width = std::max(width, text_width(option) + em(3));
  const float height =
      std::min(static_cast<float>(options.size()) * ImGui::GetFrameHeight() + em(0.6F), em(20));
  const bool upwards = box.high.y + height > ImGui::GetIO().DisplaySize.y;
  ImGui::SetNextWindowPos({box.low.x, upwards ? box.low.y - height : box.high.y});
  ImGui::SetNextWindowSize({std::min(width, em(30)), height});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.25F), em(0.25F)});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  std::optional<std::size_t> chosen;
  if (ImGui::BeginPopup("options")) {
    for (std::size_t i = 0; i < options.size(); ++i) {
      const IdScope item(i);
      if (list_item(options[i], options[i] == shown)) chosen = i;
    }
    if (chosen || escape_pressed()) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
  }
  ImGui::PopStyleVar(2);
  return chosen;
}

std::optional<std::string> settled_text(std::string_view name, std::string value, float width) {
  const IdScope scope(name);
  const ImGuiID id = ImGui::GetID("##text");
  GuiState::Editing& state = gui_state().words;
  if (state.id == id) value = state.typed;
  ImGui::SetNextItemWidth(width);
  if (ImGui::InputText("##text", &value)) state = {id, value};
  probe(name);
  if (state.id != id || ImGui::IsItemActive()) return std::nullopt;
  state = {};
  return value;
}

void row(std::string_view label, std::string_view help) {
  ImGui::SetNextItemWidth(row_label(label, help, colors::muted));
}

void fact(std::string_view label, std::string_view value, Color color) {
  const float left = ImGui::GetCursorPosX();
  const float whole = ImGui::GetContentRegionAvail().x;
  paragraph(label);
  const float width = text_width(value);
  if (text_width(label) + em(0.5F) + width <= whole) ImGui::SameLine();
  ImGui::SetCursorPosX(left + std::max(whole - width - 1, 0.0F));
  paragraph(value, color);
}

bool toggle(std::string_view label, bool& value, std::string_view help) {
  row_label(label, help, colors::muted, 0, switch_width());
  const bool pressed = switch_control(label, value);
  tooltip(help);
  if (pressed) value = !value;
  return pressed;
}

bool choice(std::string_view label, int& index, std::span<const std::string_view> options,
            std::string_view help) {
  const bool valid = index >= 0 && static_cast<std::size_t>(index) < options.size();
  const std::optional<std::size_t> chosen =
      combo(label, valid ? options[index] : "", options, row_label(label, help, colors::muted));
  tooltip(help);
  if (!chosen || static_cast<int>(*chosen) == index) return false;
  index = static_cast<int>(*chosen);
  return true;
}

bool choice(std::string_view label, std::string& value, std::span<const std::string> options,
            std::string_view help) {
  const std::vector<std::string_view> views(options.begin(), options.end());
  const std::optional<std::size_t> chosen =
      combo(label, value, views, row_label(label, help, colors::muted));
  tooltip(help);
  if (!chosen || options[*chosen] == value) return false;
  value = options[*chosen];
  return true;
}

bool text_field(std::string_view label, std::string& value, std::string_view hint) {
  const IdScope scope(label);
  row(label);
  const bool changed = ImGui::InputTextWithHint("##text", std::string(hint).c_str(), &value);
  probe(label);
  return changed;
}

bool slider(std::string_view label, double& value, const SliderRange& range,
            std::string_view help) {
  const float width = row_label(label, help, colors::muted);
  const NumberEdit edit =
      number_field(label, value, {range, range.low, std::max(range.low, range.high), {}, width});
  tooltip(help);
  if (edit.changed) value = edit.value;
  return edit.changed;
}

}  // namespace impactlab::ui
