#pragma once

#include <map>
#include <memory>
#include <vector>

#include "impactlab/render/aftermath.hpp"

namespace impactlab::render {

/// As shaders/mark.vert reads it.
struct MarkVertex {
  glm::vec3 position;
  float on_ground;
  glm::vec4 within;  ///< The point in the mark's own frame, in radii.
  glm::vec4 look;    ///< The kind, the strength and the mark's random numbers.
};

/// Decals: the parts of each body's triangles that its marks cover. They are cut once, in the
/// body's frame, and so stay on it and on its pieces however those move.
class Decals {
 public:
  /// The triangles of the newest `most` marks of a frame, on its bodies as they were `before`
  /// seconds earlier.
  std::vector<MarkVertex> at(const frame::Frame& frame, float before, const Aftermath& aftermath,
                             int most);

 private:
  using Key = std::pair<std::shared_ptr<const Mark>, std::shared_ptr<const frame::BodyInfo>>;
  std::map<Key, std::vector<MarkVertex>> cut_;
};

}  // namespace impactlab::render
