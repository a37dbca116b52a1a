#pragma once

#include <optional>
#include <string>
#include <vector>

#include "impactlab/scene/scene.hpp"
#include "impactlab/ui/picking.hpp"

namespace impactlab::ui {

/// The scene's `panel.throwables`, or else the bodies that it throws itself, or else all that move.
std::vector<std::string> throwables(const scene::Scene& scene);

struct Lob {
  glm::dvec3 velocity{0};
  bool reaches = false;
};

/// The flatter throw of this speed that covers `way` in a vacuum; out of reach, the one that gets
/// farthest in that direction.
Lob lob(const glm::dvec3& way, double speed, const glm::dvec3& gravity);

/// A speed whose `lob` covers `way` with ease, and well within `time`. It is at most 100 m/s.
double speed_to_reach(const glm::dvec3& way, const glm::dvec3& gravity, double time);

struct Flight {
  std::vector<glm::vec3> points;
  std::optional<Hit> hit;
};

/// The path of a thrown point up to the first surface of the frame. `damping` is Bullet's linear
/// damping.
Flight predict_flight(const frame::Frame& frame, glm::dvec3 position, glm::dvec3 velocity,
                      double damping, double longest_time);

}  // namespace impactlab::ui
