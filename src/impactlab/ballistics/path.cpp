#include "impactlab/ballistics/path.hpp"

#include <algorithm>
#include <cmath>

namespace impactlab::ballistics {

glm::dvec3 Target::after(double seconds) const {
  if (path.empty()) return position + seconds * (velocity + seconds / 2 * acceleration);
  const double steps = seconds / step;
  const double whole =
      steps > 0 ? std::min(std::floor(steps), static_cast<double>(path.size() - 1)) : 0;
  const auto index = static_cast<std::size_t>(whole);
  const glm::dvec3& from = index == 0 ? position : path[index - 1];
  return from + (steps - whole) * (path[index] - from);
}

std::vector<glm::dvec3> predict(const Gun& gun, const glm::dvec3& velocity, double duration,
                                double floor) {
  constexpr double rounding = 1e-9;
  const double steps = std::ceil(duration / gun.step - rounding);
  Flight flight = gun.fire(velocity);
  std::vector<glm::dvec3> path{gun.position};
  while (static_cast<double>(path.size()) <= steps && path.back().y >= floor) {
    advance(flight, *gun.method, gun.forces, gun.step);
    if (!std::isfinite(glm::length(flight.state.position))) break;
    path.push_back(flight.state.position);
  }
  return path;
}

Approach closest_approach(std::span<const glm::dvec3> path, double step, const Target& target) {
  Approach best{std::numeric_limits<double>::infinity()};
  for (std::size_t index = 0; index < path.size(); ++index) {
    const double time = static_cast<double>(index) * step;
    const glm::dvec3 offset = path[index] - target.after(time);
    const glm::dvec3 stride = target.is_steady() ? step * target.velocity
                                                 : target.after(time + step) - target.after(time);
    const glm::dvec3 move =
        index + 1 < path.size() ? path[index + 1] - path[index] - stride : glm::dvec3(0);
    const double squared = glm::dot(move, move);
    const double share = squared > 0 ? std::clamp(-glm::dot(offset, move) / squared, 0.0, 1.0) : 0;
    const double distance = glm::length(offset + share * move);
    if (distance < best.distance) best = {distance, time + share * step};
  }
  return best;
}

}  // namespace impactlab::ballistics
