#pragma once

#include "impactlab/robust/fixes.hpp"
#include "impactlab/scene/profile.hpp"

namespace impactlab::sim {

/// A scene's switches, as the robust library takes them.
inline robust::Fixes cures(const scene::Fixes& fixes) {
  using scene::Fix;
  robust::Fixes chosen;
  chosen.continuous_collision = fixes.has(Fix::continuous_collision);
  chosen.exact_bounce = fixes.has(Fix::exact_bounce);
  chosen.exact_mass = fixes.has(Fix::exact_mass);
  chosen.exact_surfaces = fixes.has(Fix::exact_surfaces);
  chosen.exact_flight = fixes.has(Fix::exact_flight);
  chosen.exact_spin = fixes.has(Fix::exact_spin);
  chosen.careful_sleep = fixes.has(Fix::careful_sleep);
  chosen.smooth_meshes = fixes.has(Fix::smooth_meshes);
  chosen.heavy_on_light = fixes.has(Fix::heavy_on_light);
  chosen.round_friction = fixes.has(Fix::round_friction);
  chosen.force_breaking = fixes.has(Fix::force_breaking);
  chosen.kinematic_contact = fixes.has(Fix::kinematic_contact);
  return chosen;
}

}  // namespace impactlab::sim
