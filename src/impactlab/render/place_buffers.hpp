#pragma once

#include <tuple>

#include "impactlab/render/gpu.hpp"
#include "impactlab/render/place.hpp"

namespace impactlab::render {

/// A place, as the GPU holds it.
class PlaceBuffers {
 public:
  /// The arguments of `build_place`.
  using Key = std::tuple<frame::Scenery::Place, float, bool>;

  explicit PlaceBuffers(const Key& key);

  const Key& key() const { return key_; }
  const Place& place() const { return place_; }

  /// Draws the props that are in the picture, the nearest first, but for those that stand between
  /// the camera and its target. The meadow goes under the scene's own floor, so it is drawn apart.
  void draw(const Camera& camera, float aspect, bool meadow, Gpu& gpu) const;
  /// Draws the depths of all that stands up from the ground.
  void draw_casters(const glm::mat4& to_map, Gpu& gpu) const;

 private:
  Key key_;
  Place place_;
  gl::VertexArray layout_;
  gl::Buffer vertices_;
  gl::Buffer indices_;
  /// Where each prop's indices of each finish start.
  std::vector<std::array<std::size_t, finishes.size()>> starts_;
  std::size_t caster_indices_ = 0;  ///< Those come first.
};

}  // namespace impactlab::render
