#include "impactlab/render/smoke_pass.hpp"

namespace impactlab::render {
namespace {

/// Confines drawing to the part of the picture that the puffs may cover.
void confine_to(const Particles& particles, const Camera& camera, glm::vec2 size) {
  glm::vec2 low = size;
  glm::vec2 high{0};
  for (const std::vector<Puff>* puffs : {&particles.puffs, &particles.glares}) {
    for (const Puff& puff : *puffs) {
      const std::optional<glm::vec2> centre = camera.project(puff.position, size);
      if (!centre) continue;
      const float radius = puff.radius / camera.pixel_size(puff.position, size.y) + 4;
      low = glm::min(low, *centre - radius);
      high = glm::max(high, *centre + radius);
    }
  }
  const glm::ivec2 first = glm::clamp(low, glm::vec2(0), size);
  const glm::ivec2 end = glm::clamp(high, glm::vec2(first), size);
  glEnable(GL_SCISSOR_TEST);
  glScissor(first.x, static_cast<int>(size.y) - end.y, end.x - first.x, end.y - first.y);
}

}  // namespace

void draw_smoke(const Particles& particles, const Camera& camera, const Surfaces& surfaces,
                Gpu& gpu) {
  if (particles.puffs.empty() && particles.glares.empty()) return;
  Gpu::blend_as(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  glm::vec2 coarseness{1};
  if (surfaces.smoke) {
    constexpr std::array<float, 4> clear{};
    surfaces.smoke->bind();
    glClearBufferfv(GL_COLOR, 0, clear.data());
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    coarseness = glm::vec2(surfaces.size) / glm::vec2(surfaces.smoke->size);
  }
  const auto draw = [&](const std::vector<Puff>& puffs, const char* kind) {
    if (puffs.empty()) return;
    const GLuint program = gpu.programs.use("puff.vert", "puff.frag", gpu.definitions + kind);
    glUniform2f(glGetUniformLocation(program, "coarseness"), coarseness.x, coarseness.y);
    gpu.draw_records<Puff>(puffs, 6);
  };
  draw(particles.puffs, "");
  draw(particles.glares, "#define GLARE");
  if (!surfaces.smoke) return;

  surfaces.bind_picture();
  confine_to(particles, camera, surfaces.size);
  gpu.programs.use("screen.vert", "present.frag", "#define OVERLAY");
  gl::bind(gl::Unit::picture, surfaces.smoke->color);
  gpu.draw_vertices(3);
  glDisable(GL_SCISSOR_TEST);
}

}  // namespace impactlab::render
