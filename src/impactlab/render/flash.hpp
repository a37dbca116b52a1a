#pragma once

#include <functional>

#include "impactlab/frame/frame.hpp"
#include "impactlab/render/camera.hpp"
#include "impactlab/render/gl.hpp"

// What a blast does to the light and to the camera. Both follow from its seed and age alone.
namespace impactlab::render {

/// The radius of the fireball, which is far smaller than that of the push.
float fireball_radius(const frame::Blast& blast);

/// The light of the brightest blast.
struct Flash {
  glm::vec3 position{0};
  float size = 0;  ///< The distance at which it has half its strength, m; 0 while there is none.
  glm::vec3 color{0};
};

Flash flash_of(const frame::Frame& frame);

/// How bright a blast is at an age; 0 once its flash is over.
float flash_strength(float age);

/// The camera, turned by the blasts that have reached it.
Camera shaken(const Camera& camera, const frame::Frame& frame, float strength);

/// A cube of depths about the flash, which keeps its light from passing through anything.
class FlashShadows {
 public:
  explicit FlashShadows(int size);

  /// Draws each face by calling `draw_casters` with its projection, if there is a flash.
  void update(const Flash& flash, const std::function<void(const glm::mat4&)>& draw_casters) const;

 private:
  int size_;
  gl::Texture cube_;
  gl::Framebuffer framebuffer_;
};

}  // namespace impactlab::render
