#pragma once

#include <vector>

#include "impactlab/render/daylight.hpp"
#include "impactlab/render/globals.hpp"
#include "impactlab/render/view.hpp"

namespace impactlab::render {

/// One of the pictures that are averaged into a view. Shifting them within a pixel supersamples,
/// and spreading them over the time that the shutter is open blurs motion.
struct Exposure {
  Camera camera;
  glm::vec2 shift{0};  ///< In pixels.
  float before = 0;    ///< Seconds before the frame's time.
  float noise_phase = 0;
};

/// As many as the preset asks for, and more the faster things cross the picture. The last one is at
/// the frame's own time.
std::vector<Exposure> plan_exposures(const View& view, glm::vec2 size);

/// All but the fields of the shadows, the place and the lamps.
Globals globals_for(const Exposure& exposure, const frame::Frame& frame, const Daylight& daylight,
                    glm::vec2 size);

}  // namespace impactlab::render
