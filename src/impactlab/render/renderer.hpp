#pragma once

#include <cstddef>
#include <memory>

#include "impactlab/render/view.hpp"

namespace impactlab::render {

/// What the last call of `Renderer::draw` asked of OpenGL.
struct DrawStatistics {
  int draw_calls = 0;
  std::size_t triangles = 0;
  std::size_t uploaded_vertices = 0;
  bool redrew_resting_shadows = false;
};

/// Draws frames. An OpenGL 3.3 core context, loaded through glad, must be current for its lifetime.
class Renderer {
 public:
  Renderer();
  ~Renderer();
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;

  /// Fills the viewport with sRGB pixels. Leaves its framebuffer bound, with blending, culling, the
  /// depth test and the scissor test off.
  void draw(const View& view, const Viewport& viewport);

  const DrawStatistics& statistics() const;

 private:
  class Passes;
  std::unique_ptr<Passes> passes_;
};

/// The preset to start with on the current context's driver.
Quality suggested_quality();

}  // namespace impactlab::render
