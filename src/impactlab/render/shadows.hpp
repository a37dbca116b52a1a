#pragma once

#include <optional>
#include <string>

#include "impactlab/render/body_buffers.hpp"
#include "impactlab/render/programs.hpp"

namespace impactlab::render {

/// The part of the world that the inner shadow map covers: a square about what the camera looks at,
/// seen from the sun. It moves and grows in steps, so that shadows do not crawl with the camera.
struct ShadowFit {
  ShadowFit(const Camera& camera, float aspect);

  glm::mat4 to_map;  ///< To -1..1 on each axis.
  float radius;      ///< m.
};

/// The sun's depth maps: a sharp inner one and a wide outer one. Resting bodies are drawn into a
/// copy that is kept until one of them, or the fit, changes.
class Shadows {
 public:
  explicit Shadows(int size);

  int size() const { return size_; }
  /// The constants that shaders/shadow.glsl needs.
  static std::string definitions(const QualityPreset& quality);

  /// Brings the maps up to date and binds them. `Globals::to_shadow` must already hold the fit.
  void update(const ShadowFit& fit, const frame::Frame& frame, const BodyBuffers& bodies,
              Programs& programs, DrawStatistics& statistics);

 private:
  struct Maps {
    explicit Maps(int size);
    gl::Texture texture;
    gl::Framebuffer framebuffer;
  };

  void draw(int map, const BodyBuffers& bodies, Bodies which, Programs& programs,
            DrawStatistics& statistics) const;

  int size_;
  Maps resting_;
  Maps all_;
  gl::Sampler comparing_;
  std::optional<glm::mat4> drawn_fit_;
  std::uint64_t resting_revision_ = 0;
  std::uint64_t moving_revision_ = 0;
  bool moving_in_outer_ = false;
};

}  // namespace impactlab::render
