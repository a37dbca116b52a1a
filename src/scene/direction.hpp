#pragma once

#include <glm/vec3.hpp>

#include <optional>
#include <string>

namespace impactlab::scene {

struct Fields;
struct Problem;
struct Scene;

/// The `[camera]` table.
struct Camera {
  std::optional<glm::dvec3> position;
  std::optional<glm::dvec3> target;
  double fov = 45;
  std::string follow;
};

/// How a scene is shown. It has no effect on the physics.
struct Direction {
  Camera camera;
};

void describe(Camera& camera, Fields& fields);

/// Adds its tables to the top level of the scene.
void describe(Direction& direction, Fields& fields);

/// The problem's key is relative to the top level.
std::optional<Problem> find_problem(const Direction& direction, const Scene& scene);

}  // namespace impactlab::scene
