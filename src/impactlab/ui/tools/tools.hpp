#pragma once

#include <memory>

#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/number_field.hpp"
#include "impactlab/ui/panel.hpp"

namespace impactlab::ui {

class Editor;
class Lab;
class Selection;

// Each is defined in the file of its name.
std::unique_ptr<Tool> make_drag_tool(Lab& lab, Markup& markup);
std::unique_ptr<Tool> make_throw_tool(Lab& lab, Markup& markup);
std::unique_ptr<Tool> make_shoot_tool(Lab& lab, Markup& markup);
std::unique_ptr<Tool> make_push_tool(Lab& lab, Markup& markup);
std::unique_ptr<Tool> make_charge_tool(Lab& lab, Markup& markup);
std::unique_ptr<Tool> make_strike_tool(Lab& lab, Markup& markup);
std::unique_ptr<Tool> make_move_tool(Lab& lab, Editor& editor, Selection& selection,
                                     Markup& markup);

/// Whether the button was let go where it went down.
inline bool is_click(const Pointer& pointer) {
  return pointer.released && !pointer.dragged;
}

/// Some words, and then a number of a tool's to drag or type.
inline void option_field(std::string_view words, std::string_view name, double& value,
                         const SliderRange& range) {
  text(words, colors::muted);
  ImGui::SameLine();
  const NumberEdit typed =
      number_field(name, value, {range, range.low / 100, range.high * 10, {}, em(6)});
  if (typed.changed) value = typed.value;
}

/// Marks the surface that the mouse points at.
inline void mark_hit(Markup& markup, const Pointer& pointer, const glm::vec3& color) {
  if (!pointer.hit) return;
  const float radius =
      pointer.view_size.y / 50 * pointer.camera.pixel_size(pointer.hit->point, pointer.view_size.y);
  markup.sketch.circle(pointer.hit->point, pointer.hit->normal, radius, {{color, 0.9F}, 2, true});
  markup.sketch.dot(pointer.hit->point, {{color, 1}, 4, true});
}

}  // namespace impactlab::ui
