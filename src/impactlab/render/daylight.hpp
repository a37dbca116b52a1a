#pragma once

#include "impactlab/frame/scenery.hpp"

namespace impactlab::render {

/// A preset with a scene's own values put in. Colours are linear, before the exposure.
struct Daylight {
  glm::vec3 sun;  ///< The direction towards it.
  glm::vec3 sun_color;
  glm::vec3 zenith_color;
  glm::vec3 horizon_color;
  glm::vec3 glow_color;  ///< What the horizon gains towards the sun.
  glm::vec3 sky_light;   ///< On a surface that faces up, in the shade.
  glm::vec3 ground_light;
  float clouds;
  float fog;
  float lamps_on;  ///< How brightly a place's lamps and windows shine.
  float exposure;  ///< A factor.
  float depth_of_field;
  float shake;
  bool effects;
  bool plain;
};

Daylight daylight_of(const frame::Scenery& scenery);

}  // namespace impactlab::render
