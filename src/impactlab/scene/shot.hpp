#pragma once

#include <glm/vec3.hpp>

#include <string>

#include "impactlab/ballistics/aim.hpp"
#include "impactlab/scene/projectile.hpp"

// From a scene's tables to the ballistics library's terms. The simulation fires by these, and the
// viewer predicts by them, so that the two agree.

namespace impactlab::scene {

/// For a projectile that says nothing of its speed and is shot all the same, m/s.
inline constexpr double default_launch_speed = 50;

ballistics::Air air_of(const Scene& scene);

ballistics::Forces forces_on(const Projectile& projectile, const Scene& scene);

/// For a shot at `time`.
ballistics::Gun gun_of(const Projectile& projectile, const Scene& scene, double time);

double launch_speed(const Projectile& projectile);

/// Where `aim.target` has got to at `time`.
ballistics::Target point_target(const Aim& aim, double time);

ballistics::Solution solve(const Aim& aim, const ballistics::Gun& gun,
                           const ballistics::Target& target);

/// A sentence for a shot that cannot reach its target.
std::string out_of_reach(const Aim& aim, const ballistics::Solution& shot);

}  // namespace impactlab::scene
