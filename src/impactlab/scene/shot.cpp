#include "impactlab/scene/shot.hpp"

#include <fmt/core.h>

#include "impactlab/scene/scene.hpp"

namespace impactlab::scene {

ballistics::Air air_of(const Scene& scene) {
  const Air& air = scene.world.air;
  return {air.wind, air.density, air.speed_of_sound, {air.gusts, air.gust_period, scene.seed}};
}

ballistics::Forces forces_on(const Projectile& projectile, const Scene& scene) {
  return {scene.world.gravity, air_of(scene), projectile.drag, projectile.mass};
}

ballistics::Gun gun_of(const Projectile& projectile, const Scene& scene, double time) {
  return {projectile.position, forces_on(projectile, scene), &projectile.method(),
          1 / scene.world.step_hz, time};
}

double launch_speed(const Projectile& projectile) {
  if (projectile.aim) return projectile.aim->speed.value_or(default_launch_speed);
  const double speed = glm::length(projectile.velocity.value_or(glm::dvec3(0)));
  return speed > 0 ? speed : default_launch_speed;
}

ballistics::Target point_target(const Aim& aim, double time) {
  return {aim.target.value_or(glm::dvec3(0)) + time * aim.target_velocity, aim.target_velocity};
}

ballistics::Solution solve(const Aim& aim, const ballistics::Gun& gun,
                           const ballistics::Target& target) {
  const auto solver =
      aim.solver == Aim::Solver::vacuum ? ballistics::aim_in_vacuum : ballistics::aim;
  return solver(gun, aim.speed.value_or(default_launch_speed), target, aim.arc);
}

std::string out_of_reach(const Aim& aim, const ballistics::Solution& shot) {
  return fmt::format(
      "the target is out of reach at {} m/s: {}", aim.speed.value_or(default_launch_speed),
      shot.greatest_range > 0
          ? fmt::format("the greatest range at its height is {:.2f} m", shot.greatest_range)
          : "no shot gets that high, so the greatest range at its height is 0 m");
}

}  // namespace impactlab::scene
