#pragma once

#include <vector>

#include "impactlab/frame/frame.hpp"
#include "impactlab/render/camera.hpp"
#include "impactlab/render/sketch.hpp"

// What explosions look like. All of it follows from a blast's seed and age alone, so scrubbing,
// slow motion and recording show the same thing.
namespace impactlab::render {

/// A ball of fire, smoke or glare, as shaders/puff.vert reads it.
struct Puff {
  glm::vec3 position;
  float radius;
  float opacity;
  float heat;         ///< 0 for smoke, about 1 for flame, more for white heat.
  float shade;        ///< The smoke's albedo.
  float glare;        ///< Light added about the centre.
  glm::vec4 pattern;  ///< Where in the noise its billows lie, and their angle.
};

/// The light of the blasts, gathered into one lamp.
struct Flash {
  glm::vec3 position{0};
  float size = 1;  ///< The distance at which it has half its strength, m.
  glm::vec3 color{0};
};

/// From the back to the front, with at most `per_blast` puffs of smoke for each blast.
std::vector<Puff> puffs_of(const frame::Frame& frame, int per_blast, const Camera& camera);
Flash flash_of(const frame::Frame& frame);
void sketch_sparks(const frame::Frame& frame, Sketch& sketch);

}  // namespace impactlab::render
