#pragma once

#include "impactlab/frame/body.hpp"

namespace impactlab::frame {

/// One collision of two bodies, however many points and steps it took. Resting, sliding and rolling
/// make none.
struct Impact {
  /// Bodies that meet more slowly than this (m/s) only settle.
  static constexpr float slowest = 0.1F;

  double time = 0;     ///< Within the step that reports it, and before that step's end.
  BodyId a = no_body;  ///< The lower id. Either body may be gone by the end of the step.
  BodyId b = no_body;
  Material material_a = Material::plastic;
  Material material_b = Material::plastic;
  glm::vec3 point{0};
  glm::vec3 normal{0, 1, 0};  ///< From `b` towards `a`.
  float closing_speed = 0;    ///< Along the normal as they met, m/s.
  float parting_speed = 0;    ///< Along the normal as they left; 0 if they stayed together.
  float sliding_speed = 0;    ///< Across the normal as they met.
  float impulse = 0;          ///< Along the normal, N s.

  /// The kinetic energy of the approach, J.
  float energy() const {
    return impulse * closing_speed * closing_speed / (2 * (closing_speed + parting_speed));
  }
};

}  // namespace impactlab::frame
