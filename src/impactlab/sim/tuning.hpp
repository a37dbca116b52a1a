#pragma once

#include "impactlab/frame/body.hpp"
#include "impactlab/scene/scene.hpp"

namespace impactlab::sim {

/// How long the recipe leaves new splinters without friction, in seconds.
inline constexpr double slippery_spell = 0.06;

/// The values that a body's setters get, once its profile has had its say.
struct Tuning {
  double friction = 0;
  double rolling_friction = 0;
  double ccd_threshold = 0;
  double ccd_radius = 0;
  bool may_sleep = true;
};

Tuning tuning_of(const scene::Body& source, const frame::BodyInfo& info, const scene::World& world);

frame::Material material_of(const scene::Body& body);

}  // namespace impactlab::sim
