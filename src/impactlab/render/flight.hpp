#pragma once

#include <vector>

#include "impactlab/render/walls.hpp"

namespace impactlab::render {

/// The path of a particle under linear drag. Between walls it has a closed form, so that any moment
/// can be drawn without those before it.
class Flight {
 public:
  struct Launch {
    glm::vec3 position;
    glm::vec3 velocity;
    glm::vec3 terminal;  ///< The velocity that it tends to.
    float drag;          ///< 1/s.
    float life;          ///< s.
    float bounce;        ///< The restitution; with 0 it flows along walls, as smoke does.
    float clearance;     ///< How far it keeps from them, m.
  };

  Flight(const Launch& launch, const Enclosure& enclosure);

  glm::vec3 at(float age) const;
  /// The age at which it came to rest, if that is less than `age`.
  float moving_until(float age) const;

 private:
  struct Leg {
    float start;
    glm::vec3 position;
    glm::vec3 velocity;
    glm::vec3 terminal;
  };

  glm::vec3 along(const Leg& leg, float age) const;
  Leg deflected(const Launch& launch, float age, const glm::vec3& point,
                const glm::vec3& normal) const;

  float drag_;
  std::vector<Leg> legs_;
};

}  // namespace impactlab::render
