#include "impactlab/render/renderer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string_view>

#include "impactlab/render/annotations.hpp"
#include "impactlab/render/blast.hpp"
#include "impactlab/render/exposure.hpp"
#include "impactlab/render/noise.hpp"
#include "impactlab/render/shadows.hpp"
#include "impactlab/render/surfaces.hpp"

namespace impactlab::render {
namespace {

using frame::Material;

/// Files of shaders/materials, with those of floors last so that hidden pixels are never shaded.
constexpr std::array<std::pair<Material, std::string_view>, material_count - 1> opaque_materials{{
    {Material::grenade, "grenade"},
    {Material::rubber, "rubber"},
    {Material::metal, "metal"},
    {Material::wood, "wood"},
    {Material::plastic, "plastic"},
    {Material::brick, "brick"},
    {Material::concrete, "concrete"},
    {Material::grid, "grid"},
}};

/// A slot's buffers are freed once this many views have been drawn without it.
constexpr std::uint64_t forget_after = 240;

/// What is kept from one frame of a view to the next.
struct Slot {
  BodyBuffers bodies;
  std::vector<BodyBuffers> ghosts;
  std::optional<Shadows> shadows;
  std::optional<Surfaces> surfaces;
  std::uint64_t last_used = 0;
};

void blend_as(GLenum source, GLenum destination) {
  glEnable(GL_BLEND);
  glBlendEquation(GL_FUNC_ADD);
  glBlendFuncSeparate(source, destination, GL_ZERO, GL_ONE);
}

}  // namespace

class Renderer::Passes {
 public:
  void draw(const View& view, const Viewport& viewport) {
    statistics_ = {};
    Slot& slot = prepare(view, {viewport.width, viewport.height});
    const Surfaces& surfaces = *slot.surfaces;
    const std::vector<Exposure> exposures = plan_exposures(view, surfaces.size);
    if (surfaces.sum) {
      constexpr std::array<float, 4> black{};
      glBindFramebuffer(GL_FRAMEBUFFER, surfaces.sum->framebuffer);
      glClearBufferfv(GL_COLOR, 0, black.data());
    }
    for (const Exposure& exposure : exposures) {
      expose(view, exposure, slot);
      if (surfaces.sum) accumulate(surfaces, 1 / static_cast<float>(exposures.size()));
    }
    present(surfaces, viewport);
    draw_strokes(view, static_cast<float>(viewport.height));

    glDisable(GL_BLEND);
    glBindSampler(static_cast<GLuint>(gl::Unit::shadow_map), 0);
    glActiveTexture(GL_TEXTURE0);
    glBindVertexArray(0);
    glUseProgram(0);
  }

  const DrawStatistics& statistics() const { return statistics_; }

 private:
  Slot& prepare(const View& view, glm::ivec2 size) {
    Slot& slot = slots_[view.slot];
    slot.last_used = ++views_drawn_;
    std::erase_if(slots_, [&](const auto& entry) {
      return views_drawn_ - entry.second.last_used > forget_after;
    });

    const QualityPreset& quality = preset(view.quality);
    if (!slot.surfaces || slot.surfaces->size != size || slot.surfaces->quality != view.quality) {
      slot.surfaces.emplace(size, view.quality);
    }
    if (!slot.shadows || slot.shadows->size() != quality.shadow_size)
      slot.shadows.emplace(quality.shadow_size);
    slot.ghosts.resize(view.ghosts.size());
    definitions_ =
        fmt::format("{}#define DETAIL {}", Shadows::definitions(quality), quality.detail);

    gl::bind(gl::Unit::noise_map, noise_);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER,
                    quality.detail > 0 ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR_MIPMAP_NEAREST);
    glDisable(GL_SCISSOR_TEST);
    glDepthFunc(GL_LEQUAL);
    return slot;
  }

  void expose(const View& view, const Exposure& exposure, Slot& slot) {
    const Surfaces& surfaces = *slot.surfaces;
    const glm::vec2 size = surfaces.size;
    const ShadowFit fit(view.camera, size.x / size.y);
    Globals globals = globals_for(exposure, *view.frame, size);
    globals.to_shadow = fit.to_map;
    globals.shadow_texel = 2 * fit.radius / static_cast<float>(slot.shadows->size());
    gl::upload<Globals>(GL_UNIFORM_BUFFER, globals_, {&globals, 1}, GL_STREAM_DRAW);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, globals_);

    glDisable(GL_BLEND);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
    glDepthMask(GL_TRUE);
    slot.bodies.update(view, exposure.before, true, statistics_);
    slot.shadows->update(fit, *view.frame, slot.bodies, programs_, statistics_);

    surfaces.bind_scene();
    glClear(GL_DEPTH_BUFFER_BIT);
    for (const auto& [material, name] : opaque_materials) draw_bodies(slot.bodies, material, name);
    glDepthMask(GL_FALSE);
    programs_.use("screen.vert", "sky.frag");
    draw_vertices(3);

    blend_as(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    draw_bodies(slot.bodies, Material::glass, "glass");
    draw_ghosts(view, exposure, slot);
    glDepthMask(GL_TRUE);
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);

    surfaces.bind_effects();
    draw_effects(view, exposure);
  }

  void draw_bodies(const BodyBuffers& bodies, Material material, std::string_view name) {
    if (!bodies.has(material)) return;
    programs_.use("body.vert", "body.frag", definitions_, name);
    bodies.draw(material, Bodies::all, statistics_);
  }

  void draw_ghosts(const View& view, const Exposure& exposure, Slot& slot) {
    // Pushed back a little, so that a ghost which agrees with the run stays hidden inside it.
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(1, 4);
    for (std::size_t i = 0; i < view.ghosts.size(); ++i) {
      const Ghost& ghost = view.ghosts[i];
      if (ghost.frame == nullptr) continue;
      slot.ghosts[i].update({.frame = ghost.frame, .quality = view.quality}, exposure.before, false,
                            statistics_);
      const GLuint program = programs_.use("body.vert", "ghost.frag");
      glUniform3f(glGetUniformLocation(program, "tint"), ghost.tint.r, ghost.tint.g, ghost.tint.b);
      for (int material = 0; material < material_count; ++material) {
        slot.ghosts[i].draw(static_cast<Material>(material), Bodies::all, statistics_);
      }
    }
    glDisable(GL_POLYGON_OFFSET_FILL);
  }

  void draw_effects(const View& view, const Exposure& exposure) {
    const QualityPreset& quality = preset(view.quality);
    if (quality.ambient_occlusion) {
      blend_as(GL_ZERO, GL_SRC_COLOR);
      programs_.use("screen.vert", "occlusion.frag");
      draw_vertices(3);
    }
    const std::vector<Puff> puffs = puffs_of(*view.frame, quality.puffs, exposure.camera);
    if (puffs.empty()) return;
    blend_as(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    programs_.use("puff.vert", "puff.frag");
    puffs_.set<Puff>(puffs);
    draw_vertices(6 * puffs.size());
  }

  void accumulate(const Surfaces& surfaces, float weight) {
    glBindFramebuffer(GL_FRAMEBUFFER, surfaces.sum->framebuffer);
    blend_as(GL_ONE, GL_ONE);
    const GLuint program = programs_.use("screen.vert", "present.frag", "#define ACCUMULATE");
    glUniform1f(glGetUniformLocation(program, "weight"), weight);
    gl::bind(gl::Unit::picture, surfaces.color);
    draw_vertices(3);
  }

  void present(const Surfaces& surfaces, const Viewport& viewport) {
    glBindFramebuffer(GL_FRAMEBUFFER, viewport.framebuffer);
    glViewport(viewport.x, viewport.y, viewport.width, viewport.height);
    glDisable(GL_BLEND);
    const std::string way = surfaces.sum            ? "#define DEVELOP"
                            : surfaces.multisampled ? ""
                                                    : definitions_ + "\n#define SMOOTH_EDGES";
    programs_.use("screen.vert", "present.frag", way);
    gl::bind(gl::Unit::picture, surfaces.sum ? surfaces.sum->color : surfaces.color);
    draw_vertices(3);
  }

  /// Lines go on last, straight into the target, so that no filter softens them.
  void draw_strokes(const View& view, float height) {
    sketch_.clear();
    sketch_sparks(*view.frame, sketch_);
    annotate(view, height, sketch_);
    if (view.sketch != nullptr) sketch_.append(*view.sketch);
    if (sketch_.strokes().empty()) return;
    blend_as(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    const GLuint program = programs_.use("stroke.vert", "stroke.frag");
    glUniform1f(glGetUniformLocation(program, "pen_scale"), view.pen_scale);
    strokes_.set(sketch_.strokes());
    draw_vertices(6 * sketch_.strokes().size());
  }

  /// For shaders that work out each vertex from its number.
  void draw_vertices(std::size_t count) {
    glBindVertexArray(no_attributes_);
    glDrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(count));
    ++statistics_.draw_calls;
    statistics_.triangles += count / 3;
  }

  Programs programs_;
  std::string definitions_;
  gl::Texture noise_ = make_noise_texture();
  gl::Buffer globals_;
  gl::VertexArray no_attributes_;
  gl::Records puffs_;
  gl::Records strokes_;
  Sketch sketch_;
  std::map<int, Slot> slots_;
  std::uint64_t views_drawn_ = 0;
  DrawStatistics statistics_;
};

Renderer::Renderer() : passes_(std::make_unique<Passes>()) {}
Renderer::~Renderer() = default;

void Renderer::draw(const View& view, const Viewport& viewport) {
  if (viewport.width > 0 && viewport.height > 0) passes_->draw(view, viewport);
}

const DrawStatistics& Renderer::statistics() const {
  return passes_->statistics();
}

Quality suggested_quality() {
  const std::string_view driver = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
  for (const std::string_view software : {"llvmpipe", "softpipe", "SwiftShader", "Software"}) {
    if (driver.find(software) != std::string_view::npos) return Quality::low;
  }
  return Quality::high;
}

}  // namespace impactlab::render
