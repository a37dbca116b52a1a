// The time of a frame at 1280x720 in each quality preset, on whichever OpenGL driver EGL offers.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <array>

#include "impactlab/record/footage.hpp"
#include "impactlab/record/framing.hpp"
#include "impactlab/render/canvas.hpp"
#include "impactlab/render/offscreen.hpp"
#include "impactlab/render/renderer.hpp"

namespace {

using namespace impactlab;

constexpr int moments = 12;

/// Draws moments spread over the whole run, so that fire, smoke and debris count for their share.
void draw_frames(benchmark::State& state, const char* name,
                 const std::vector<scene::Override>& changes, render::Quality quality) {
  const scene::Scene scene = scene::load(name, changes);
  record::Take take = record::Take::simulated("", scene, {}, 0);
  render::Aftermath aftermath;
  const auto see = [&](const frame::Frame& frame) { aftermath.add(frame); };
  render::View view{.camera = record::opening_camera(scene, take.advance_to(0, see)),
                    .quality = quality,
                    .aftermath = &aftermath,
                    .scenery = scene.scenery,
                    .wind = scene.world.air.wind};
  std::array<std::array<frame::Frame, 2>, moments> frames;
  for (int i = 0; i < moments; ++i) {
    for (const int next : {0, 1})
      frames.at(i).at(next) = take.advance_to(scene.duration * i / moments + next / 60.0, see);
  }

  const render::OffscreenContext context;
  render::Renderer renderer;
  const render::Canvas canvas({1280, 720});
  const auto draw = [&](const frame::Frame& frame) {
    view.frame = &frame;
    renderer.draw(view, canvas.viewport());
    glFinish();
  };
  int moment = 0;
  int most_calls = 0;
  while (state.KeepRunning()) {
    // The frame before is drawn first, since in play the caches are that fresh.
    const auto& [before, now] = frames.at(moment++ % moments);
    state.PauseTiming();
    draw(before);
    state.ResumeTiming();
    draw(now);
    most_calls = std::max(most_calls, renderer.statistics().draw_calls);
  }
  state.counters["draw_calls"] = most_calls;
  state.counters["frames"] = {static_cast<double>(state.iterations()), benchmark::Counter::kIsRate};
  state.SetLabel(reinterpret_cast<const char*>(glGetString(GL_RENDERER)));
}

void add(render::Quality quality, int splinters, const std::string& look = "afternoon") {
  const std::vector<scene::Override> changes{
      {"body.door.breakable.pieces", std::to_string(splinters)}, {"look.preset", look}};
  const std::string name =
      fmt::format("door_{}/{}/{}", splinters, render::preset(quality).name, look);
  benchmark::RegisterBenchmark(name.c_str(), draw_frames, "door_explosion", changes, quality)
      ->Iterations(moments)
      ->MeasureProcessCPUTime()
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace

int main(int count, char** arguments) {
  for (const render::QualityPreset& preset : render::quality_presets) add(preset.quality, 200);
  add(render::Quality::low, 2000);
  add(render::Quality::low, 200, "plain");
  benchmark::Initialize(&count, arguments);
  benchmark::RunSpecifiedBenchmarks();
}
