#pragma once

#include <glm/vec3.hpp>

#include <optional>
#include <string>

namespace impactlab::scene {

struct Fields;
struct Problem;
struct Scene;

/// A `[projectile.NAME]` table.
struct Projectile {
  std::string name;
  glm::dvec3 position{0};
};

void describe(Projectile& projectile, Fields& fields);

/// Adds the keys of `[world]` that only projectiles feel.
struct Air {
  glm::dvec3 wind{0};
};

void describe(Air& air, Fields& fields);

/// The problem's key is relative to the projectile's table.
std::optional<Problem> find_problem(const Projectile& projectile, const Scene& scene);

}  // namespace impactlab::scene
