#pragma once

#include <glm/vec2.hpp>

#include "impactlab/render/view.hpp"

namespace impactlab::ui {

/// How the 3D views are drawn, and how long that takes.
struct Display {
  render::Quality quality = render::Quality::low;
  frame::Overlays overlays;
  bool overlaid = false;  ///< Variants show as ghosts in one view, rather than side by side.

  double frame_time = 0;  ///< The wall time of the last frame, in seconds.
  double draw_time = 0;   ///< The part of it that went into drawing.
  glm::ivec2 framebuffer_size{0};
  render::Viewport view_area;  ///< The part of the framebuffer that the views fill.
};

}  // namespace impactlab::ui
