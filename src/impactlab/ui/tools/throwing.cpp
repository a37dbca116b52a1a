#include "impactlab/ui/tools/throwing.hpp"

#include <glm/geometric.hpp>

#include <cmath>

namespace impactlab::ui {

std::vector<std::string> throwables(const scene::Scene& scene) {
  std::vector<std::string> named;
  for (const std::string& name : scene.panel.throwables) {
    if (scene.find_body(name) != nullptr) named.push_back(name);
  }
  std::vector<std::string> thrown;
  std::vector<std::string> moving;
  for (const scene::Body& body : scene.bodies) {
    if (body.type != scene::BodyType::dynamic) continue;
    moving.push_back(body.name);
    if (body.split || body.lineage.inherited) continue;
    if (!body.placed || body.velocity != glm::dvec3(0)) thrown.push_back(body.name);
  }
  return !named.empty() ? named : !thrown.empty() ? thrown : moving;
}

Lob lob(const glm::dvec3& way, double speed, const glm::dvec3& gravity) {
  const double distance = glm::length(way);
  if (!(distance > 0)) return {{0, speed, 0}, true};
  // |way - g t²/2| = speed t is a quadratic in t². This form of its lesser root holds for g = 0.
  const double half_sum = speed * speed + glm::dot(way, gravity);
  const double product = glm::length(gravity) * distance;
  const bool reaches = half_sum >= product;
  const double time_squared =
      2 * distance * distance /
      (reaches ? half_sum + std::sqrt(half_sum * half_sum - product * product) : product);
  const glm::dvec3 heading = way - gravity * time_squared / 2.0;
  return {glm::normalize(heading) * speed, reaches};
}

double speed_to_reach(const glm::dvec3& way, const glm::dvec3& gravity, double time) {
  constexpr double strongest = 100;
  // The slowest throw takes sqrt(2 d / g); a quicker one needs more speed.
  const double slowest = std::sqrt(2 * glm::length(way) / std::max(glm::length(gravity), 1e-3));
  const double flight = std::max(std::min(0.6 * slowest, 0.75 * time), 1e-3);
  return std::min(glm::length(way / flight - gravity * flight / 2.0), strongest);
}

Flight predict_flight(const frame::Frame& frame, glm::dvec3 position, glm::dvec3 velocity,
                      double damping, double longest_time) {
  constexpr int stretches = 48;
  constexpr int substeps = 8;
  const double step = longest_time / (stretches * substeps);
  const double kept = std::pow(1 - damping, step / 2);
  Flight flight{{position}, {}};
  for (int stretch = 0; stretch < stretches && !flight.hit; ++stretch) {
    for (int i = 0; i < substeps; ++i) {
      velocity = velocity * kept + glm::dvec3(frame.gravity) * (step / 2);
      position += velocity * step;
      velocity = (velocity + glm::dvec3(frame.gravity) * (step / 2)) * kept;
    }
    const glm::vec3 way = glm::vec3(position) - flight.points.back();
    const float length = glm::length(way);
    if (length > 0) flight.hit = pick(frame, {flight.points.back(), way / length}, length);
    flight.points.push_back(flight.hit ? flight.hit->point : glm::vec3(position));
  }
  return flight;
}

}  // namespace impactlab::ui
