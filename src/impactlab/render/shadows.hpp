#pragma once

#include <functional>
#include <optional>
#include <string>

#include "impactlab/render/body_buffers.hpp"

namespace impactlab::render {

/// The part of the world that the inner shadow map covers: a square about what the camera looks at,
/// seen from the sun. It moves and grows in steps, so that shadows do not crawl with the camera.
struct ShadowFit {
  ShadowFit(const Camera& camera, float aspect, const glm::vec3& sun);

  glm::mat4 to_map;  ///< To -1..1 on each axis.
  float radius;      ///< m.
};

/// The sun's depth maps: a sharp inner one and a wide outer one. The scenery is drawn into a copy
/// that is kept until the fit changes, and resting bodies into one kept until one of them does.
class Shadows {
 public:
  explicit Shadows(int size);

  int size() const { return size_; }
  /// The constants that shaders/shadow.glsl needs.
  static std::string definitions(const QualityPreset& quality);

  /// Draws the depths of some bodies, through a projection.
  using Casters = std::function<void(Bodies, const glm::mat4&)>;

  /// For when the scenery has changed.
  void forget() { drawn_fit_.reset(); }

  /// Brings the maps up to date and binds them.
  void update(const ShadowFit& fit, const frame::Frame& frame, const BodyBuffers& bodies,
              DrawStatistics& statistics, const std::function<void(const glm::mat4&)>& scenery,
              const Casters& casters);

 private:
  struct Maps {
    explicit Maps(int size);
    gl::Texture texture;
    gl::Framebuffer framebuffer;
  };

  int size_;
  Maps scenery_;
  Maps resting_;
  Maps all_;
  gl::Sampler comparing_;
  std::optional<glm::mat4> drawn_fit_;
  std::uint64_t resting_revision_ = 0;
  std::uint64_t moving_revision_ = 0;
  bool moving_in_outer_ = false;
};

}  // namespace impactlab::render
