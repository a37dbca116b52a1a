#pragma once

#include "impactlab/render/view.hpp"

namespace impactlab::render {

/// Adds all that a view draws in lines and dots, but for the caller's own: overlays, trails,
/// projectiles, rays, and the selection's corners. `height` is the picture's, in pixels.
void annotate(const View& view, float height, Sketch& sketch);

/// A joint's frames and limits, about `size` metres across.
void sketch_joint(const frame::Frame& frame, const frame::Joint& joint, float size, Sketch& sketch);

/// A sticky link, from its anchor to the centres of its moving bodies, coloured by its load.
void sketch_link(const frame::Frame& frame, const frame::Joint& link, Sketch& sketch);

}  // namespace impactlab::render
