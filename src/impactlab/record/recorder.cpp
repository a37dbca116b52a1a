#include "impactlab/record/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "impactlab/files/errors.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/record/composer.hpp"
#include "impactlab/record/encoder.hpp"
#include "impactlab/render/offscreen.hpp"

namespace impactlab::record {
namespace {

constexpr double shutter_share = 0.5;      // of a frame, as in film
constexpr double look_ahead_stride = 0.1;  // s

double end_of(const Footage& footage) {
  return std::min(footage.scene.direction.video.to.value_or(footage.duration), footage.duration);
}

/// Runs ahead until every ramp's event has come, or the video ends.
std::vector<scene::Ramp> timed_ramps(const Footage& footage) {
  const std::vector<scene::Ramp>& ramps = footage.scene.direction.ramps;
  std::vector<frame::Event> firsts;
  Take scout = footage.takes.back().rewound();
  for (double time = 0; time < end_of(footage) && cued(ramps, firsts).size() < ramps.size();) {
    time += look_ahead_stride;
    scout.advance_to(time, [&](const frame::Frame& frame) {
      for (const frame::Event& event : frame.events) {
        if (std::ranges::count(firsts, event.type, &frame::Event::type) == 0)
          firsts.push_back(event);
      }
    });
  }
  return cued(ramps, firsts);
}

}  // namespace

Pacing pacing_of(const Footage& footage, double fps, std::optional<double> speed) {
  const double from = footage.scene.direction.video.from;
  const double to = end_of(footage);
  if (from > 0 && from >= to) {
    throw files::InputError(
        fmt::format("the video starts at {:g} s, but the run ends at {:g} s", from, to));
  }
  return speed ? Pacing(from, to, fps, *speed) : Pacing(from, to, fps, 1, timed_ramps(footage));
}

Result record_video(Footage footage, const Output& output, std::optional<double> speed,
                    const Progress& progress) {
  const Pacing pacing = pacing_of(footage, output.fps, speed);
  Encoder encoder(open_sink(output));
  const render::OffscreenContext context;
  const double end = end_of(footage);
  Composer composer(std::move(footage), output.size, pacing.time_of(0), end);

  Result result;
  for (; result.frames < pacing.frames(); ++result.frames) {
    if (progress && !progress(result.frames, pacing.frames())) break;
    const double time = pacing.time_of(result.frames);
    const double pace = pacing.speed_at(time);
    encoder.add(composer.compose(time, pace, std::min(time, shutter_share * pace / output.fps)));
  }
  result.whole = result.frames == pacing.frames();
  if (result.whole && progress) progress(result.frames, result.frames);
  if (result.frames > 0) result.path = encoder.finish(result.whole);
  return result;
}

void record_still(Footage footage, const std::filesystem::path& path, glm::ivec2 size,
                  double time) {
  files::OutputFile file(path);
  const render::OffscreenContext context;
  const double from = std::min(footage.scene.direction.video.from, time);
  const double to = std::max(end_of(footage), time);
  Composer composer(std::move(footage), size, from, to);
  file.write(to_png(composer.compose(time, 1, 0)));
  file.commit();
}

}  // namespace impactlab::record
