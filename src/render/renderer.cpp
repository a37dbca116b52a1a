#include "impactlab/render/renderer.hpp"

#include <glad/gl.h>

#include <string_view>

namespace impactlab::render {

class Renderer::Passes {
 public:
  DrawStatistics statistics;
};

Renderer::Renderer() : passes_(std::make_unique<Passes>()) {}
Renderer::~Renderer() = default;

void Renderer::draw(const View& /*view*/, const Viewport& viewport) {
  glBindFramebuffer(GL_FRAMEBUFFER, viewport.framebuffer);
  glEnable(GL_SCISSOR_TEST);
  glScissor(viewport.x, viewport.y, viewport.width, viewport.height);
  glClearColor(0.6F, 0.72F, 0.85F, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  glDisable(GL_SCISSOR_TEST);
}

const DrawStatistics& Renderer::statistics() const {
  return passes_->statistics;
}

Quality suggested_quality() {
  const std::string_view driver = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
  for (const std::string_view software : {"llvmpipe", "softpipe", "SwiftShader", "Software"}) {
    if (driver.find(software) != std::string_view::npos) return Quality::low;
  }
  return Quality::high;
}

}  // namespace impactlab::render
