#include "impactlab/ballistics/study.hpp"

#include <algorithm>
#include <cmath>

namespace impactlab::ballistics {
namespace {

constexpr std::int64_t most_points = 200;
constexpr int most_steps = 4096;
constexpr int fewest_steps = 4;
constexpr double overrun = 1.5;  // a poor method may pass the target late

}  // namespace

Study study(const Gun& gun, const glm::dvec3& velocity, const Target& target, double duration) {
  Study result;
  const std::vector<glm::dvec3> path = predict(gun, velocity, overrun * duration + gun.step);
  result.miss = closest_approach(path, gun.step, target).distance;

  const auto steps = static_cast<std::int64_t>(std::ceil(duration / gun.step));
  const std::int64_t stride = 1 + steps / most_points;
  Flight flight = gun.fire(velocity);
  Flight truth = flight;
  for (std::int64_t done = 1; done <= steps; ++done) {
    advance(flight, *gun.method, gun.forces, gun.step);
    if (done % stride != 0 && done != steps) continue;
    advance(truth, exact_method(), gun.forces, flight.time - truth.time);
    result.error_by_time.emplace_back(flight.time - gun.time,
                                      glm::distance(flight.state.position, truth.state.position));
  }
  result.evaluations = flight.evaluations;

  truth = gun.fire(velocity);
  advance(truth, exact_method(), gun.forces, duration);
  for (int count = most_steps; count >= fewest_steps; count /= 2) {
    flight = gun.fire(velocity);
    for (int done = 0; done < count; ++done)
      advance(flight, *gun.method, gun.forces, duration / count);
    result.error_by_step.emplace_back(duration / count,
                                      glm::distance(flight.state.position, truth.state.position));
  }
  return result;
}

}  // namespace impactlab::ballistics
