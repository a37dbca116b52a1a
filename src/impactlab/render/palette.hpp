#pragma once

#include "impactlab/frame/body.hpp"

namespace impactlab::render {

/// The colour that a body is drawn in, as sRGB: its own, or else its material's.
glm::vec3 color_of(const frame::Body& body);

/// From green through amber to red as `load` goes from 0 to 1; sRGB.
glm::vec3 load_color(float load);

glm::vec3 to_linear(const glm::vec3& srgb);

}  // namespace impactlab::render
