#include "impactlab/ui/gui.hpp"

#include <glm/common.hpp>

#include <algorithm>

#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr ImGuiWindowFlags bare = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                                  ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoSavedSettings |
                                  ImGuiWindowFlags_NoNav;

}  // namespace

GuiState& gui_state() {
  return *static_cast<GuiState*>(ImGui::GetIO().UserData);
}

Rect item_rect() {
  return {vec(ImGui::GetItemRectMin()), vec(ImGui::GetItemRectMax())};
}

void probe(std::string_view name) {
  if (gui_state().probing && ImGui::IsItemVisible()) probe(name, item_rect());
}

void probe(std::string_view name, const Rect& rect) {
  GuiState& state = gui_state();
  if (state.probing) state.controls.insert_or_assign(std::string(name), rect);
}

bool hot_area(std::string_view name, glm::vec2 size) {
  const IdScope scope(name);
  const bool pressed = ImGui::InvisibleButton("area", im(glm::max(size, 1.0F)));
  probe(name);
  return pressed;
}

void draw_text(glm::vec2 position, std::string_view words, Color color) {
  if (words.empty()) return;
  ImGui::GetWindowDrawList()->AddText(im(glm::round(position)), color, words.data(),
                                      words.data() + words.size());
}

void draw_text(const Rect& box, float align, std::string_view words, Color color) {
  const glm::vec2 spare = box.size() - glm::vec2(text_width(words), ImGui::GetFontSize());
  draw_text(box.low + spare * glm::vec2(align, 0.5F), words, color);
}

void fill(const Rect& rect, Color color, float rounding) {
  ImGui::GetWindowDrawList()->AddRectFilled(im(rect.low), im(rect.high), color, rounding);
}

void draw_line(glm::vec2 from, glm::vec2 to, Color color, float width) {
  ImGui::GetWindowDrawList()->AddLine(im(from), im(to), color, width);
}

IdScope::IdScope(std::string_view name) {
  // Hashed here, because ImGui gives a meaning to `###`.
  ImGui::PushID(static_cast<int>(std::hash<std::string_view>{}(name)));
}

Pane::Pane(const char* name, const Rect& rect, Color background, glm::vec2 padding,
           ImGuiWindowFlags flags) {
  ImGui::SetNextWindowPos(im(rect.low));
  ImGui::SetNextWindowSize(im(rect.size()));
  ImGui::PushStyleColor(ImGuiCol_WindowBg, background);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, im(padding));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  ImGui::Begin(name, nullptr, bare | flags | ImGuiWindowFlags_NoBringToFrontOnFocus);
  ImGui::PopStyleVar(2);
  ImGui::PopStyleColor();
}

Pane::Pane(const char* name, glm::vec2 anchor, glm::vec2 pivot, ImGuiWindowFlags flags) {
  ImGui::SetNextWindowPos(im(anchor), ImGuiCond_Always, im(pivot));
  ImGui::PushStyleColor(ImGuiCol_WindowBg, with_alpha(colors::bar, 225));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.7F), em(0.35F)});
  ImGui::Begin(name, nullptr,
               bare | flags | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoScrollbar |
                   ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::PopStyleVar();
  ImGui::PopStyleColor();
}

bool begin_dialog(const char* name, glm::vec2 size, bool modal) {
  if (!ImGui::IsPopupOpen(name)) return false;
  const glm::vec2 window = vec(ImGui::GetIO().DisplaySize);
  ImGui::SetNextWindowPos(im(window / 2.0F), ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize(im(glm::min(size, window * 0.94F)));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(1.2F), em()});
  const bool open =
      modal ? ImGui::BeginPopupModal(name, nullptr, bare) : ImGui::BeginPopup(name, bare);
  ImGui::PopStyleVar();
  if (open && escape_pressed()) ImGui::CloseCurrentPopup();
  return open;
}

bool escape_pressed() {
#if IMGUI_VERSION_NUM < 18700
  return ImGui::IsKeyPressed(ImGui::GetIO().KeyMap[ImGuiKey_Escape], false);
#else
  return ImGui::IsKeyPressed(ImGuiKey_Escape, false);
#endif
}

}  // namespace impactlab::ui
