#pragma once

#include <memory>

#include "impactlab/ui/markup.hpp"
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
std::unique_ptr<Tool> make_move_tool(Lab& lab, Editor& editor, Selection& selection,
                                     Markup& markup);

/// Whether the button was let go where it went down.
inline bool is_click(const Pointer& pointer) {
  return pointer.released && !pointer.dragged;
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
