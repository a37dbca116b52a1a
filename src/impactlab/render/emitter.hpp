#pragma once

#include <vector>

#include "impactlab/render/aftermath.hpp"
#include "impactlab/render/flight.hpp"

namespace impactlab::render {

/// A ball of fire, smoke or dust. Times are in seconds, and colours are linear.
struct Smoke {
  Flight flight;
  float life;
  float radius;    ///< Once it has swollen.
  float swelling;  ///< The time that that takes.
  float growth;    ///< What the radius then gains, per root of a second.
  float opacity;   ///< At first.
  float thinning;  ///< The time in which that falls to `lingering`.
  float lingering;
  float cooling;  ///< The time in which its flame dies; 0 if it has none.
  glm::vec3 color;
  glm::vec4 chance;  ///< Random numbers.
};

struct Grit {
  Flight flight;
  float life;
  glm::vec3 extent;  ///< Half its sides, m.
  glm::vec3 spin;    ///< rad/s.
  glm::vec3 color;
  float shine;
};

struct Spark {
  Flight flight;
  float life;
  float width;  ///< In pixels.
};

/// All the particles of one burst.
struct Spray {
  Enclosure enclosure;
  std::vector<Smoke> smoke;
  std::vector<Grit> grit;
  std::vector<Spark> sparks;
};

/// What the particles of a burst depend on, besides the burst.
struct Emission {
  glm::vec3 wind{0};
  float share = 1;      ///< Of the full number.
  bool effects = true;  ///< Without, a blast gives only fire and brief smoke.

  bool operator==(const Emission&) const = default;
};

Spray emit(const Burst& burst, const Emission& emission);

/// The age after which nothing of a burst is left.
float life_of(const Burst& burst);

}  // namespace impactlab::render
