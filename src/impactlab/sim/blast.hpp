#pragma once

#include <glm/vec3.hpp>

#include "impactlab/geometry/random.hpp"
#include "impactlab/scene/behaviours.hpp"
#include "impactlab/sim/obstacles.hpp"

namespace impactlab::sim {

/// What an explosion with an `impulse` does to the bodies around it. Static and kinematic bodies
/// cast shadows.
class Blast {
 public:
  Blast(const scene::Explosive& charge, const btVector3& center, const Obstacles& obstacles)
      : charge_(charge), center_(center), obstacles_(obstacles) {}

  /// The greatest impulse per area that reaches the body, in N s/m².
  double peak_on(const Entity& entity) const;

  /// Wakes a dynamic body within reach and sends it away from the centre.
  void push(Entity& entity, geometry::Random& random) const;

  /// In N s/m², by the square of the distance.
  double impulse_by_square(double squared) const;

 private:
  double impulse_at(const btVector3& point) const {
    return impulse_by_square(center_.distance2(point));
  }
  bool reaches(const btVector3& point, const Entity& entity) const;
  std::vector<btVector3> samples(const Entity& entity) const;

  scene::Explosive charge_;
  btVector3 center_;
  const Obstacles& obstacles_;
};

}  // namespace impactlab::sim
