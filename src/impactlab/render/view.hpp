#pragma once

#include <optional>
#include <vector>

#include "impactlab/frame/frame.hpp"
#include "impactlab/frame/overlays.hpp"
#include "impactlab/frame/scenery.hpp"
#include "impactlab/render/aftermath.hpp"
#include "impactlab/render/camera.hpp"
#include "impactlab/render/quality.hpp"
#include "impactlab/render/sketch.hpp"
#include "impactlab/render/trails.hpp"

namespace impactlab::render {

/// Another run, whose moving bodies, projectiles and trails are drawn tinted and translucent.
struct Ghost {
  const frame::Frame* frame = nullptr;
  const Trails* trails = nullptr;
  glm::vec3 tint{0.55F, 0.75F, 1};  ///< sRGB.
};

/// One picture to draw. What it points to need only last for the call; only `frame` is required.
struct View {
  const frame::Frame* frame = nullptr;
  Camera camera;
  Quality quality = Quality::medium;
  frame::Overlays overlays;
  const Trails* trails = nullptr;
  const Aftermath* aftermath = nullptr;  ///< Without it, only what `frame` itself tells of shows.
  frame::Scenery scenery;
  glm::vec3 wind{0};
  const Sketch* sketch = nullptr;
  std::vector<Ghost> ghosts;
  frame::BodyId selected = frame::no_body;
  frame::BodyId hovered = frame::no_body;
  float pen_scale = 1;  ///< Multiplies the widths of lines, for dense screens.
  float shutter = 0;    ///< The simulated seconds that motion blur spans; 0 for a still.
  std::optional<Camera> opening_camera;  ///< Where a moving camera was as the shutter opened.
  int slot = 0;  ///< Which of the views drawn side by side this is; each keeps its caches.
};

/// A rectangle of a framebuffer, in pixels from its bottom left as in OpenGL.
struct Viewport {
  unsigned framebuffer = 0;  ///< 0 is the window's. It needs no depth buffer.
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

}  // namespace impactlab::render
