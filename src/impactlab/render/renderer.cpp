#include "impactlab/render/renderer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string_view>

#include "impactlab/render/annotations.hpp"
#include "impactlab/render/coats.hpp"
#include "impactlab/render/exposure.hpp"
#include "impactlab/render/flash.hpp"
#include "impactlab/render/lamps.hpp"
#include "impactlab/render/lens.hpp"
#include "impactlab/render/marks.hpp"
#include "impactlab/render/noise.hpp"
#include "impactlab/render/place_buffers.hpp"
#include "impactlab/render/shadows.hpp"
#include "impactlab/render/smoke_pass.hpp"

namespace impactlab::render {
namespace {

/// A slot's buffers are freed once this many views have been drawn without it.
constexpr std::uint64_t forget_after = 240;

/// What is kept from one frame of a view to the next.
struct Slot {
  BodyBuffers bodies;
  std::vector<BodyBuffers> ghosts;
  std::optional<PlaceBuffers> place;
  std::optional<Shadows> shadows;
  std::optional<FlashShadows> flash_shadows;
  std::optional<Surfaces> surfaces;
  Sprays sprays;
  Decals decals;
  std::uint64_t last_used = 0;
};

/// What the exposures of one picture share.
struct Shot {
  const View& view;
  const Aftermath& aftermath;
  const Daylight& daylight;
  Slot& slot;
  std::vector<LampRecord> lamps;
  Particles particles;
};

}  // namespace

class Renderer::Passes {
 public:
  void draw(const View& view, const Viewport& viewport) {
    gpu_.statistics = {};
    Aftermath of_this_frame;
    if (view.aftermath == nullptr) of_this_frame.add(*view.frame);
    const Aftermath& aftermath = view.aftermath != nullptr ? *view.aftermath : of_this_frame;
    const Daylight daylight = daylight_of(view.scenery);
    Slot& slot = prepare(view, aftermath.site(),
                         Surfaces::size_for({viewport.width, viewport.height}, view.quality));
    const QualityPreset& quality = preset(view.quality);
    const Shot shot{view,
                    aftermath,
                    daylight,
                    slot,
                    lamps_of(view, daylight, slot.place->place().lamps),
                    slot.sprays.at(view.frame->time, aftermath,
                                   {view.wind, quality.effects.share, daylight.effects},
                                   quality.effects, view.camera)};
    gpu_.definitions = fmt::format("{}#define DETAIL {}\n#define LAMPS {}\n#define PLAIN {:d}\n",
                                   Shadows::definitions(quality), quality.detail, shot.lamps.size(),
                                   daylight.plain);

    const Surfaces& surfaces = *slot.surfaces;
    const std::vector<Exposure> exposures = plan_exposures(view, surfaces.size);
    if (surfaces.sum) {
      constexpr std::array<float, 4> black{};
      surfaces.sum->bind();
      glClearBufferfv(GL_COLOR, 0, black.data());
    }
    for (Exposure exposure : exposures) {
      exposure.camera = shaken(exposure.camera, *view.frame, daylight.shake);
      expose(shot, exposure);
      if (surfaces.sum) accumulate(surfaces, 1 / static_cast<float>(exposures.size()));
    }
    if (surfaces.sum) develop(surfaces);
    present(surfaces, daylight, slot.bodies, viewport, gpu_);

    // Lines go on last, straight into the target, so that no filter softens them.
    sketch_.clear();
    annotate(view, static_cast<float>(viewport.height), sketch_);
    if (view.sketch != nullptr) sketch_.append(*view.sketch);
    draw_strokes(sketch_, view.pen_scale, {viewport.width, viewport.height});

    glDisable(GL_BLEND);
    glBindSampler(static_cast<GLuint>(gl::Unit::shadow_map), 0);
    glActiveTexture(GL_TEXTURE0);
    glBindVertexArray(0);
    glUseProgram(0);
  }

  const DrawStatistics& statistics() const { return gpu_.statistics; }

 private:
  Slot& prepare(const View& view, const Site& site, glm::ivec2 size) {
    Slot& slot = slots_[view.slot];
    slot.last_used = ++views_drawn_;
    std::erase_if(slots_, [&](const auto& entry) {
      return views_drawn_ - entry.second.last_used > forget_after;
    });
    coats_.forget_unused();

    const QualityPreset& quality = preset(view.quality);
    if (!slot.surfaces || slot.surfaces->size != size || slot.surfaces->quality != view.quality) {
      slot.surfaces.emplace(size, view.quality);
    }
    if (!slot.shadows || slot.shadows->size() != quality.shadow_size) {
      slot.shadows.emplace(quality.shadow_size);
      slot.flash_shadows.emplace(quality.shadow_size / 8);
    }
    const PlaceBuffers::Key place{place_for(view.scenery, site), site.floor_level.value_or(0),
                                  quality.detail > 0};
    if (!slot.place || slot.place->key() != place) {
      slot.place.emplace(place);
      slot.shadows->forget();
    }
    slot.ghosts.resize(view.ghosts.size());

    noise_.bind(quality.detail > 0);
    glDisable(GL_SCISSOR_TEST);
    glDepthFunc(GL_LEQUAL);
    return slot;
  }

  void expose(const Shot& shot, const Exposure& exposure) {
    const View& view = shot.view;
    Slot& slot = shot.slot;
    const Surfaces& surfaces = *slot.surfaces;
    const float aspect = static_cast<float>(surfaces.size.x) / static_cast<float>(surfaces.size.y);
    const ShadowFit fit(view.camera, aspect, shot.daylight.sun);
    Globals globals = globals_for(exposure, *view.frame, shot.daylight, surfaces.size);
    globals.to_shadow = fit.to_map;
    globals.shadow_texel = 2 * fit.radius / static_cast<float>(slot.shadows->size());
    globals.floor_level = shot.aftermath.site().floor_level.value_or(-1e9F);
    globals.skyline = slot.place->place().skyline;
    std::ranges::copy(shot.lamps, globals.lamps.begin());
    gl::upload<Globals>(GL_UNIFORM_BUFFER, globals_, {&globals, 1}, GL_STREAM_DRAW);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, globals_);

    glDisable(GL_BLEND);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
    glDepthMask(GL_TRUE);
    slot.bodies.update(view, exposure.before, true, gpu_.statistics);
    cast_shadows(shot, fit);

    surfaces.bind_scene();
    glClear(GL_DEPTH_BUFFER_BIT);
    coats_.draw(slot.bodies, Coats::Layer::solid, gpu_);
    draw_chips(shot.particles.chips);
    slot.place->draw(exposure.camera, aspect, false, gpu_);
    coats_.draw(slot.bodies, Coats::Layer::floor, gpu_);
    slot.place->draw(exposure.camera, aspect, true, gpu_);
    glDepthMask(GL_FALSE);
    gpu_.programs.use("screen.vert", "sky.frag", gpu_.definitions);
    gpu_.draw_vertices(3);

    Gpu::blend_as(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    coats_.draw(slot.bodies, Coats::Layer::translucent, gpu_);
    draw_ghosts(view, exposure, slot);
    if (shot.daylight.effects) draw_marks(shot, exposure);
    glDepthMask(GL_TRUE);
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);

    surfaces.resolve();
    if (preset(view.quality).ambient_occlusion) shade_corners(surfaces, gpu_);
    draw_smoke(shot.particles, exposure.camera, surfaces, gpu_);
    draw_strokes(shot.particles.sparks, std::max(0.7F, static_cast<float>(surfaces.size.y) / 720),
                 surfaces.size);
  }

  void cast_shadows(const Shot& shot, const ShadowFit& fit) {
    Slot& slot = shot.slot;
    slot.shadows->update(
        fit, *shot.view.frame, slot.bodies, gpu_.statistics,
        [&](const glm::mat4& to_map) { slot.place->draw_casters(to_map, gpu_); },
        [&](Bodies which, const glm::mat4& to_map) {
          coats_.draw_casters(slot.bodies, which, to_map, gpu_);
        });
    slot.flash_shadows->update(flash_of(*shot.view.frame), [&](const glm::mat4& to_map) {
      coats_.draw_casters(slot.bodies, Bodies::all, to_map, gpu_);
    });
  }

  void draw_chips(std::span<const Chip> chips) {
    if (chips.empty()) return;
    gpu_.programs.use("chip.vert", "chip.frag", gpu_.definitions);
    gpu_.draw_records(chips, 12);
  }

  void draw_marks(const Shot& shot, const Exposure& exposure) {
    const std::vector<MarkVertex> vertices = shot.slot.decals.at(
        *shot.view.frame, exposure.before, shot.aftermath, preset(shot.view.quality).effects.marks);
    if (vertices.empty()) return;
    Gpu::blend_as(GL_DST_COLOR, GL_SRC_COLOR);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(-1, -16);
    gpu_.programs.use("mark.vert", "mark.frag");
    gpu_.draw_records<MarkVertex>(vertices, 1);
    glDisable(GL_POLYGON_OFFSET_FILL);
  }

  void draw_ghosts(const View& view, const Exposure& exposure, Slot& slot) {
    // Pushed back a little, so that a ghost which agrees with the run stays hidden inside it.
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(1, 4);
    for (std::size_t i = 0; i < view.ghosts.size(); ++i) {
      const Ghost& ghost = view.ghosts[i];
      if (ghost.frame == nullptr) continue;
      slot.ghosts[i].update({.frame = ghost.frame, .quality = view.quality}, exposure.before, false,
                            gpu_.statistics);
      const GLuint program = gpu_.programs.use("body.vert", "ghost.frag");
      glUniform3f(glGetUniformLocation(program, "tint"), ghost.tint.r, ghost.tint.g, ghost.tint.b);
      for (const Coat& coat : slot.ghosts[i].coats())
        slot.ghosts[i].draw(coat, Bodies::all, gpu_.statistics);
    }
    glDisable(GL_POLYGON_OFFSET_FILL);
  }

  void accumulate(const Surfaces& surfaces, float weight) {
    surfaces.sum->bind();
    Gpu::blend_as(GL_ONE, GL_ONE);
    const GLuint program = gpu_.programs.use("screen.vert", "present.frag", "#define ACCUMULATE");
    glUniform1f(glGetUniformLocation(program, "weight"), weight);
    gl::bind(gl::Unit::picture, surfaces.color);
    gpu_.draw_vertices(3);
  }

  void develop(const Surfaces& surfaces) {
    surfaces.bind_picture();
    glDisable(GL_BLEND);
    gpu_.programs.use("screen.vert", "present.frag", "#define DEVELOP");
    gl::bind(gl::Unit::picture, surfaces.sum->color);
    gpu_.draw_vertices(3);
  }

  void draw_strokes(const Sketch& sketch, float pen_scale, glm::vec2 size) {
    if (sketch.strokes().empty()) return;
    Gpu::blend_as(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    const GLuint program = gpu_.programs.use("stroke.vert", "stroke.frag");
    glUniform1f(glGetUniformLocation(program, "pen_scale"), pen_scale);
    glUniform2f(glGetUniformLocation(program, "target_size"), size.x, size.y);
    gpu_.draw_records(sketch.strokes(), 6);
  }

  Gpu gpu_;
  Coats coats_;
  NoiseMaps noise_;
  gl::Buffer globals_;
  Sketch sketch_;
  std::map<int, Slot> slots_;
  std::uint64_t views_drawn_ = 0;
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
