#pragma once

#include <map>
#include <memory>
#include <vector>

#include "impactlab/render/camera.hpp"
#include "impactlab/render/emitter.hpp"
#include "impactlab/render/quality.hpp"
#include "impactlab/render/sketch.hpp"

namespace impactlab::render {

/// A ball of fire, smoke or glare, as shaders/puff.vert reads it.
struct Puff {
  glm::vec3 position;
  float radius;
  float opacity;
  float heat;   ///< 0 for smoke, about 1 for flame, more for white heat.
  float glare;  ///< Light added about the centre.
  float unused;
  glm::vec4 color;    ///< The smoke's albedo, or the glare's hue.
  glm::vec4 pattern;  ///< Where in the noise its billows lie, their angle and their scale.
  glm::vec4 wall;     ///< As from Enclosure::screen.
};

/// As shaders/chip.vert reads it.
struct Chip {
  glm::vec3 position;
  float shine;
  glm::vec4 orientation;
  glm::vec4 extent;
  glm::vec4 color;
};

/// The particles of one moment.
struct Particles {
  std::vector<Puff> puffs;  ///< From the back to the front.
  std::vector<Puff> glares;
  std::vector<Chip> chips;
  Sketch sparks;
};

/// Keeps the sprays of the bursts that are in the air, which only saves working them out again.
class Sprays {
 public:
  Particles at(double time, const Aftermath& aftermath, const Emission& emission,
               const EffectBudget& budget, const Camera& camera);

 private:
  Emission emission_;
  std::map<std::shared_ptr<const Burst>, Spray> sprays_;
};

}  // namespace impactlab::render
