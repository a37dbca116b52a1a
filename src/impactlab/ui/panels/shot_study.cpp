#include "impactlab/ui/panels/shot_study.hpp"

#include <algorithm>

#include "impactlab/scene/scene.hpp"

namespace impactlab::ui {
namespace {

bool is_falling(const frame::Body& body, const frame::Frame& frame) {
  const auto holds = [&](const auto& link) { return link.a == body.id || link.b == body.id; };
  return body.info->type == frame::BodyType::dynamic && !body.asleep &&
         std::ranges::none_of(frame.contacts, holds) && std::ranges::none_of(frame.joints, holds);
}

}  // namespace

std::optional<PlannedShot::Inputs> PlannedShot::inputs_of(const scene::Projectile& projectile,
                                                          const scene::Scene& scene,
                                                          const frame::Frame& frame) {
  // Only gusts depend on the time, and leaving it out saves solving a still shot in every frame.
  const double time = scene.world.air.gusts > 0 ? frame.time : 0;
  Inputs inputs{.gun = scene::gun_of(projectile, scene, time)};
  if (!projectile.aim) {
    inputs.velocity = projectile.velocity.value_or(glm::dvec3(0));
    return inputs;
  }
  const scene::Aim& aim = *projectile.aim;
  if (aim.body.empty()) {
    inputs.target = scene::point_target(aim, frame.time);
  } else if (const frame::Body* body = frame.find(aim.body)) {
    inputs.target = {body->center_of_mass(), body->velocity};
    // A frame does not tell the future that the simulation looks into, but for a free fall.
    if (aim.lead == scene::Aim::Lead::path && is_falling(*body, frame)) {
      const scene::Body* source = scene.find_body(body->info->source);
      inputs.target->acceleration =
          scene.world.gravity * (source != nullptr ? source->linear_factor : glm::dvec3(1));
    }
  } else {
    return std::nullopt;
  }
  inputs.speed = scene::launch_speed(projectile);
  inputs.arc = aim.arc;
  inputs.solver = aim.solver;
  return inputs;
}

PlannedShot::PlannedShot(const Inputs& given, const scene::Projectile& projectile, double floor)
    : inputs(given), solution{.reachable = true, .velocity = given.velocity} {
  constexpr double longest_shown = 20;  // s
  if (inputs.target) solution = scene::solve(*projectile.aim, inputs.gun, *inputs.target);
  const bool ends_at_target = inputs.target && solution.reachable;
  const std::vector<glm::dvec3> points = ballistics::predict(
      inputs.gun, solution.velocity, ends_at_target ? solution.flight_time : longest_shown, floor);
  if (!ends_at_target)
    solution.flight_time = inputs.gun.step * static_cast<double>(points.size() - 1);

  constexpr std::size_t most_points = 400;
  const std::size_t stride = 1 + points.size() / most_points;
  for (std::size_t i = 0; i + 1 < points.size(); i += stride) path.emplace_back(points[i]);
  path.emplace_back(points.back());
  if (ends_at_target && points.size() > 1) {
    const double spare =
        static_cast<double>(points.size() - 1) - solution.flight_time / inputs.gun.step;
    path.back() = glm::mix(points.back(), points[points.size() - 2], std::clamp(spare, 0.0, 1.0));
  }
}

std::vector<MethodStudy> study_methods(const PlannedShot& shot) {
  ballistics::Gun gun = shot.inputs.gun;
  const double duration = std::max(shot.solution.flight_time, gun.step / 16);
  ballistics::Flight exact = gun.fire(shot.solution.velocity);
  ballistics::advance(exact, ballistics::exact_method(), gun.forces, duration);
  const ballistics::Target target =
      shot.inputs.target.value_or(ballistics::Target{exact.state.position});

  std::vector<MethodStudy> studies;
  for (const sim::Rival& rival : sim::rivals()) {
    if (rival.method == &ballistics::exact_method()) continue;
    gun.method = rival.method;
    studies.push_back({rival, ballistics::study(gun, shot.solution.velocity, target, duration)});
  }
  return studies;
}

}  // namespace impactlab::ui
