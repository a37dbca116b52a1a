#pragma once

#include <memory>

#include "impactlab/ui/panel.hpp"

namespace impactlab::ui {

// Each is defined in the file of its name.
std::unique_ptr<Tool> make_drag_tool();
std::unique_ptr<Tool> make_throw_tool();
std::unique_ptr<Tool> make_shoot_tool();
std::unique_ptr<Tool> make_push_tool();
std::unique_ptr<Tool> make_move_tool();

/// Whether the button was let go where it went down.
inline bool is_click(const Pointer& pointer) {
  return pointer.released && !pointer.dragged;
}

/// Marks the surface that the mouse points at.
inline void mark_hit(Context& context, const Pointer& pointer, const glm::vec3& color) {
  if (!pointer.hit) return;
  const float radius =
      pointer.view_size.y / 50 * pointer.camera.pixel_size(pointer.hit->point, pointer.view_size.y);
  context.sketch.circle(pointer.hit->point, pointer.hit->normal, radius, {{color, 0.9F}, 2, true});
  context.sketch.dot(pointer.hit->point, {{color, 1}, 4, true});
}

}  // namespace impactlab::ui
