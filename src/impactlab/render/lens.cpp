#include "impactlab/render/lens.hpp"

namespace impactlab::render {
namespace {

/// The radius of the blur at infinity for a `depth_of_field` of 1, as a share of the height.
constexpr float usual_aperture = 0.0052F;

void filter(GLuint source, const Surfaces::Layer& target, std::string_view step, float aperture,
            Gpu& gpu) {
  target.bind();
  const GLuint program = gpu.programs.use("screen.vert", "lens.frag", step);
  glUniform1f(glGetUniformLocation(program, "aperture"), aperture);
  gl::bind(gl::Unit::picture, source);
  gpu.draw_vertices(3);
}

/// Glass leaves no depth, so a pane and its shards would be as blurred as what lies behind them.
void focus_on_glass(const BodyBuffers& bodies, Gpu& gpu) {
  for (const Coat& coat : bodies.coats()) {
    if (coat.art || coat.material != frame::Material::glass) continue;
    gpu.programs.use("body.vert", "focus.frag");
    glEnable(GL_BLEND);
    glBlendEquation(GL_MIN);
    bodies.draw(coat, Bodies::all, gpu.statistics);
    glBlendEquation(GL_FUNC_ADD);
    glDisable(GL_BLEND);
  }
}

void spread_highlights(const Surfaces& surfaces, Gpu& gpu) {
  const std::vector<Surfaces::Layer>& chain = surfaces.bloom;
  filter(surfaces.color, chain.front(), "#define HIGHLIGHTS", 0, gpu);
  for (std::size_t i = 1; i < chain.size(); ++i) filter(chain[i - 1].color, chain[i], "", 0, gpu);
  Gpu::blend_as(GL_ONE, GL_ONE);
  for (std::size_t i = chain.size() - 1; i > 0; --i)
    filter(chain[i].color, chain[i - 1], "", 0, gpu);
  glDisable(GL_BLEND);
  gl::bind(gl::Unit::bloom, chain.front().color);
}

}  // namespace

void shade_corners(const Surfaces& surfaces, Gpu& gpu) {
  glDisable(GL_BLEND);
  surfaces.halves.front().bind();
  gpu.programs.use("screen.vert", "occlusion.frag");
  gpu.draw_vertices(3);

  surfaces.bind_picture();
  Gpu::blend_as(GL_ZERO, GL_SRC_COLOR);
  gpu.programs.use("screen.vert", "present.frag", "#define SHADE");
  gl::bind(gl::Unit::picture, surfaces.halves.front().color);
  gpu.draw_vertices(3);
}

void present(const Surfaces& surfaces, const Daylight& daylight, const BodyBuffers& bodies,
             const Viewport& viewport, Gpu& gpu) {
  const QualityPreset& quality = preset(surfaces.quality);
  glDisable(GL_BLEND);
  std::string way = quality.detail > 0 ? "#define DETAIL 1\n" : "#define DETAIL 0\n";
  if (!surfaces.sum && !surfaces.multisampled) way += "#define SMOOTH_EDGES\n";
  const float aperture = quality.depth_of_field ? usual_aperture * daylight.depth_of_field : 0;
  if (aperture > 0) {
    filter(surfaces.color, surfaces.halves.front(), "#define DEFOCUS", aperture, gpu);
    focus_on_glass(bodies, gpu);
    filter(surfaces.halves.front().color, surfaces.halves.back(), "#define GATHER", aperture, gpu);
    gl::bind(gl::Unit::defocused, surfaces.halves.back().color);
    way += "#define DEPTH_OF_FIELD\n";
  }
  if (quality.bloom && !daylight.plain) {
    spread_highlights(surfaces, gpu);
    way += "#define BLOOM\n";
  }
  if (!daylight.plain) way += "#define VIGNETTE\n";

  glBindFramebuffer(GL_FRAMEBUFFER, viewport.framebuffer);
  glViewport(viewport.x, viewport.y, viewport.width, viewport.height);
  const GLuint program = gpu.programs.use("screen.vert", "present.frag", way);
  glUniform1f(glGetUniformLocation(program, "aperture"), aperture);
  gl::bind(gl::Unit::picture, surfaces.color);
  gpu.draw_vertices(3);
}

}  // namespace impactlab::render
