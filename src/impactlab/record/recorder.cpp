#include "impactlab/record/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "impactlab/audio/mixer.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/record/composer.hpp"
#include "impactlab/record/encoder.hpp"
#include "impactlab/render/offscreen.hpp"

namespace impactlab::record {
namespace {

constexpr double shutter_share = 0.5;      // of a frame, as in film
constexpr double look_ahead_stride = 0.1;  // s
/// For so long the speed of a ramp counts as steady.
constexpr std::size_t steady_samples = 400;

double end_of(const Footage& footage) {
  return std::min(footage.scene.direction.video.to.value_or(footage.duration), footage.duration);
}

/// Counts the times of the shots and the ramps from the start. It runs ahead until each one's event
/// has come, or until `end`. Returns a line for each that is left out.
std::vector<std::string> take_cues(const Take& take, double end, scene::Direction& direction) {
  std::vector<frame::Event> firsts;
  const auto waiting = [&] {
    std::vector<std::string> lines;
    const auto add = [&](const char* kind, const auto& keys) {
      for (const auto& key : keys) {
        if (time_of(key.from, firsts)) continue;
        lines.push_back(
            fmt::format("{} '{}' is left out, since no event of type {} comes by {:g} s", kind,
                        key.name, scene::name(key.from), end));
      }
    };
    add("shot", direction.shots);
    add("ramp", direction.ramps);
    return lines;
  };
  Take scout = take.rewound();
  for (double time = 0; time < end && !waiting().empty();) {
    time += look_ahead_stride;
    scout.advance_to(time, [&](const frame::Frame& frame) {
      for (const frame::Event& event : frame.events) {
        if (std::ranges::count(firsts, event.type, &frame::Event::type) == 0)
          firsts.push_back(event);
      }
    });
  }
  std::vector<std::string> left_out = waiting();
  direction.shots = cued(direction.shots, firsts);
  direction.ramps = cued(direction.ramps, firsts);
  return left_out;
}

/// The camera sets out for a shot before its event, which may so lie beyond the video's end.
double cue_horizon(const Footage& footage) {
  constexpr double longest_approach = 10;  // s
  return std::min(footage.duration, end_of(footage) + longest_approach);
}

std::vector<std::string> take_cues(Footage& footage, bool with_ramps) {
  scene::Direction& direction = footage.scene.direction;
  if (!with_ramps) direction.ramps.clear();
  if (!footage.camera_path.empty()) direction.shots.clear();
  return take_cues(footage.takes.back(), cue_horizon(footage), direction);
}

/// Mixes the sound that lasts from one frame of a video to the next.
std::vector<audio::Sample> sound_of_frame(audio::Mixer& mixer, const Pacing& pacing, double fps,
                                          std::int64_t frame, const render::Camera& camera) {
  const auto start_of = [&](std::int64_t index) {
    return static_cast<std::size_t>(
        std::llround(static_cast<double>(index) / fps * audio::sample_rate));
  };
  const std::size_t start = start_of(frame);
  const auto time_of_sample = [&](std::size_t index) {
    return pacing.time_at(static_cast<double>(start + index) / audio::sample_rate);
  };
  std::vector<audio::Sample> samples(start_of(frame + 1) - start);
  for (std::size_t first = 0; first < samples.size(); first += steady_samples) {
    const std::size_t count = std::min(steady_samples, samples.size() - first);
    const double from = time_of_sample(first);
    mixer.play({from, time_of_sample(first + count), pacing.speed_at(from)},
               {camera.eye, camera.right()}, std::span(samples).subspan(first, count));
  }
  return samples;
}

}  // namespace

Pacing pacing_of(const Footage& footage, double fps, std::optional<double> speed) {
  const double from = footage.scene.direction.video.from;
  const double to = end_of(footage);
  if (from > 0 && from >= to) {
    throw files::InputError(
        fmt::format("the video starts at {:g} s, but the run ends at {:g} s", from, to));
  }
  if (speed) return {from, to, fps, *speed};
  scene::Direction direction{.ramps = footage.scene.direction.ramps};
  take_cues(footage.takes.back(), cue_horizon(footage), direction);
  return {from, to, fps, 1, std::move(direction.ramps)};
}

Result record_video(Footage footage, const Output& output, std::optional<double> speed,
                    const Progress& progress) {
  Result result{.notes = take_cues(footage, !speed)};
  const Pacing pacing = pacing_of(footage, output.fps, speed);
  Encoder encoder(open_sink(output));
  if (!encoder.note().empty()) result.notes.push_back(encoder.note());
  const render::OffscreenContext context;
  const double end = end_of(footage);
  Composer composer(std::move(footage), output.size, pacing.time_of(0), end);
  audio::Mixer mixer;
  if (output.sound) composer.on_frame = [&](const frame::Frame& frame) { mixer.hear(frame); };

  for (; result.frames < pacing.frames(); ++result.frames) {
    if (progress && !progress(result.frames, pacing.frames())) break;
    const double time = pacing.time_of(result.frames);
    const double pace = pacing.speed_at(time);
    encoder.add(composer.compose(time, pace, std::min(time, shutter_share * pace / output.fps)));
    if (!output.sound) continue;
    const render::Camera camera = composer.skip_to(pacing.time_of(result.frames + 1));
    encoder.add_sound(sound_of_frame(mixer, pacing, output.fps, result.frames, camera));
  }
  result.whole = result.frames == pacing.frames();
  if (result.whole && progress) progress(result.frames, result.frames);
  if (result.frames > 0) result.path = encoder.finish(result.whole);
  return result;
}

void record_still(Footage footage, const std::filesystem::path& path, glm::ivec2 size,
                  double time) {
  files::OutputFile file(path);
  take_cues(footage, false);
  const render::OffscreenContext context;
  const double from = std::min(footage.scene.direction.video.from, time);
  const double to = std::max(end_of(footage), time);
  Composer composer(std::move(footage), size, from, to);
  file.write(to_png(composer.compose(time, 1, 0)));
  file.commit();
}

}  // namespace impactlab::record
