#include "impactlab/sim/leading.hpp"

#include <algorithm>

#include "impactlab/scene/shot.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/forecast.hpp"

namespace impactlab::sim {

ballistics::Solution lead(const World& world, const Entity& body, const scene::Aim& aim,
                          const ballistics::Gun& gun) {
  constexpr double longest_forecast = 30;  // s
  constexpr double close_enough = 1e-3;    // m
  const ballistics::Target steady{to_glm(body.body->getCenterOfMassPosition()),
                                  to_glm(body.body->getLinearVelocity())};
  const ballistics::Solution straight = scene::solve(aim, gun, steady);
  if (aim.lead == scene::Aim::Lead::velocity || !Forecast::is_possible(world, body))
    return straight;

  Forecast forecast(world, body);
  double horizon = std::min(straight.flight_time, longest_forecast);
  const glm::dvec3 place = forecast.until(horizon).after(horizon);
  if (straight.reachable && glm::distance(place, steady.after(horizon)) < close_enough)
    return straight;
  for (;;) {
    horizon = std::min(1.5 * horizon + gun.step, longest_forecast);
    const ballistics::Solution shot = scene::solve(aim, gun, forecast.until(horizon));
    // A body that is out of reach may yet come nearer, but not after any shot has landed.
    const double needed = shot.reachable ? shot.flight_time : 2 * shot.flight_time;
    if (needed <= horizon || horizon == longest_forecast) return shot;
    horizon = std::max(horizon, std::min(shot.flight_time, 4 * horizon));
  }
}

}  // namespace impactlab::sim
