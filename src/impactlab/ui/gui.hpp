#pragma once

#include <glm/vec2.hpp>
#include <imgui.h>
#include <imgui_stdlib.h>

#include <map>
#include <string>
#include <string_view>

#include "impactlab/ui/theme.hpp"

namespace impactlab::ui {

// The thin layer between ImGui and our own widgets.

inline ImVec2 im(glm::vec2 point) {
  return {point.x, point.y};
}
inline glm::vec2 vec(const ImVec2& point) {
  return {point.x, point.y};
}

/// In window coordinates, from the top left.
struct Rect {
  glm::vec2 low{0};
  glm::vec2 high{0};

  glm::vec2 size() const { return high - low; }
  float width() const { return high.x - low.x; }
  float height() const { return high.y - low.y; }
  glm::vec2 center() const { return (low + high) / 2.0F; }
  bool contains(glm::vec2 point) const {
    return point.x >= low.x && point.y >= low.y && point.x < high.x && point.y < high.y;
  }
};

/// What widgets keep between frames. It hangs on the ImGui context, as its user data.
struct GuiState {
  /// The number or text that is being dragged or typed; there is one at most.
  struct Editing {
    ImGuiID id = 0;
    std::string typed;
    bool typing = false;
    int frames = 0;  ///< Since typing began.
    double start = 0;
    double value = 0;
    float travel = 0;  ///< Of the drag, in pixels.
    bool moved = false;
    bool changed = false;
  };

  Editing number;
  Editing words;
  bool probing = false;                  ///< Whether `controls` is filled, for the state file.
  std::map<std::string, Rect> controls;  ///< Those on show in this frame.
};

GuiState& gui_state();

Rect item_rect();
/// Makes the last item, or a rectangle, known to the state file.
void probe(std::string_view name);
void probe(std::string_view name, const Rect& rect);

/// An item with no looks that reacts like a button.
bool hot_area(std::string_view name, glm::vec2 size);

void draw_text(glm::vec2 position, std::string_view words, Color color);
/// Centred vertically, and at `align` of the spare width: 0 is left and 1 is right.
void draw_text(const Rect& box, float align, std::string_view words, Color color);
void fill(const Rect& rect, Color color, float rounding = 0);
void draw_line(glm::vec2 from, glm::vec2 to, Color color, float width = 1);

/// Scopes the ids of widgets by any text.
class IdScope {
 public:
  explicit IdScope(std::string_view name);
  explicit IdScope(std::size_t index) { ImGui::PushID(static_cast<int>(index)); }
  ~IdScope() { ImGui::PopID(); }
  IdScope(const IdScope&) = delete;
  IdScope& operator=(const IdScope&) = delete;
};

/// An ImGui window without decoration, for its lifetime.
class Pane {
 public:
  /// A part of the fixed layout.
  Pane(const char* name, const Rect& rect, Color background, glm::vec2 padding,
       ImGuiWindowFlags flags = ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  /// A card that floats over the view and fits its content. `pivot` is the part of it, from 0 to 1,
  /// that lies at `anchor`.
  Pane(const char* name, glm::vec2 anchor, glm::vec2 pivot, ImGuiWindowFlags flags = 0);
  ~Pane() { ImGui::End(); }
  Pane(const Pane&) = delete;
  Pane& operator=(const Pane&) = delete;
};

/// Opens a popup in the middle of the window, if `ImGui::OpenPopup` asked for it, and closes it on
/// Escape. If it returns true, `ImGui::EndPopup` must follow.
bool begin_dialog(const char* name, glm::vec2 size, bool modal);

/// Whether Escape went down in this frame.
bool escape_pressed();

}  // namespace impactlab::ui
