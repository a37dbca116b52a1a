#include "impactlab/scene/direction.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "impactlab/frame/measure.hpp"
#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/settings.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {
namespace {

constexpr auto cues = std::to_array<std::string_view>(
    {"start", "hit", "stick", "break", "explode", "shatter", "fracture"});
constexpr auto frame_shapes = std::to_array<std::string_view>({"wide", "square", "upright"});
constexpr auto qualities = std::to_array<std::string_view>({"low", "medium", "high", "ultra"});
constexpr Range times{0, 1e6};
constexpr std::size_t most_plots = 3;

std::optional<Problem> find_missing_subject(const Scene& scene, std::string key,
                                            const std::string& name) {
  const std::string_view source = std::string_view(name).substr(0, name.find('/'));
  if (name.empty() || std::ranges::count(scene.projectiles, source, &Projectile::name) > 0)
    return std::nullopt;
  return find_missing_body(scene, std::move(key), name);
}

std::optional<std::string> find_bad_measure(const std::string& path) {
  try {
    static_cast<void>(frame::Measure(path));
    return std::nullopt;
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

std::optional<Problem> find_video_problem(const Video& video, const Scene& scene) {
  if (video.to && *video.to <= video.from)
    return Problem{"video.to", "must be later than video.from"};
  if (video.plots.size() > most_plots)
    return Problem{"video.plots", "a picture has room for 3 plots"};
  for (const auto& [title, paths] : video.plots) {
    for (const std::string& path : paths) {
      if (auto cause = find_bad_measure(path)) return Problem{"video.plots", *cause};
      if (!scene.captured_body) continue;
      if (auto problem = find_measure_problem(scene, "video.plots", path)) return problem;
    }
  }
  for (const auto& [label, keys] : video.captions) {
    for (const std::string& key : keys) {
      if (find_bad_measure(key) && (key.empty() || settings(scene, key).empty())) {
        return Problem{"video.captions",
                       "'" + key + "' is neither a key of the scene nor a measure"};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::string_view name(Cue cue) {
  return cues.at(static_cast<std::size_t>(cue));
}

void describe(Camera& camera, Fields& fields) {
  fields.add(camera.position, {.key = "position",
                               .unit = "m",
                               .help = "Where the eye is. By default it frames the moving bodies.",
                               .live = true});
  fields.add(camera.target,
             {.key = "target", .unit = "m", .help = "The point that it looks at.", .live = true});
  fields.add(camera.fov, {.key = "fov",
                          .unit = "°",
                          .help = "The vertical field of view.",
                          .range = {5, 120},
                          .live = true});
  fields.add(camera.follow, {.key = "follow", .help = "A body to move along with.", .live = true});
}

void describe(Shot& shot, Fields& fields) {
  fields.add(shot.from, {.key = "from",
                         .help = "What `at` counts from: the start, or the first event of a type.",
                         .live = true,
                         .choices = cues});
  fields.add(shot.at, {.key = "at",
                       .unit = "s",
                       .help = "When the camera is here; negative for before an event.",
                       .range = {-1e6, 1e6},
                       .slider = {0, 20},
                       .live = true});
  fields.add(shot.position, {.key = "position",
                             .unit = "m",
                             .help = "Where the eye is. By default, as in the shot before.",
                             .live = true});
  fields.add(shot.target, {.key = "target",
                           .unit = "m",
                           .help = "The point that it looks at. By default, as in the shot before.",
                           .live = true});
  fields.add(shot.fov, {.key = "fov",
                        .unit = "°",
                        .help = "The vertical field of view. By default, as in the shot before.",
                        .range = {5, 120},
                        .live = true,
                        .fallback = 45,
                        .unset = "as before"});
  fields.add(shot.follow,
             {.key = "follow",
              .help = "A body or projectile to look at instead, from the same distance and side.",
              .live = true});
  fields.add(shot.orbit, {.key = "orbit",
                          .unit = "°/s",
                          .help = "How fast it circles what it looks at, anticlockwise from above.",
                          .range = {-3600, 3600},
                          .slider = {-90, 90},
                          .live = true});
  fields.add(
      shot.cut,
      {.key = "cut", .help = "Jumps here rather than moving from the shot before.", .live = true});
}

void describe(Ramp& ramp, Fields& fields) {
  fields.add(ramp.from, {.key = "from",
                         .help = "What `at` counts from: the start, or the first event of a type.",
                         .live = true,
                         .choices = cues});
  fields.add(ramp.at, {.key = "at",
                       .unit = "s",
                       .help = "When the speed is reached; negative for before an event.",
                       .range = {-1e6, 1e6},
                       .slider = {-2, 20},
                       .live = true});
  fields.add(ramp.duration, {.key = "duration",
                             .unit = "s",
                             .help = "The simulated time for which it holds.",
                             .range = times,
                             .slider = {0, 5},
                             .live = true});
  fields.add(ramp.speed, {.key = "speed",
                          .unit = "×",
                          .help = "Simulated seconds for each second of video.",
                          .range = {0.001, 1000},
                          .slider = {0.01, 4},
                          .logarithmic = true,
                          .live = true});
  fields.add(ramp.ease, {.key = "ease",
                         .unit = "s",
                         .help = "The simulated time that the change takes, before and after.",
                         .range = times,
                         .slider = {0, 1},
                         .live = true});
}

void describe(Video& video, Fields& fields) {
  fields.add(video.quality, {.key = "quality",
                             .help = "`ultra` adds supersampling and motion blur.",
                             .live = true,
                             .choices = qualities});
  fields.add(video.frame,
             {.key = "frame",
              .help = "The shape of the picture: 16:9, 1:1 or 9:16. A stated size overrides it.",
              .live = true,
              .choices = frame_shapes});
  fields.add(video.from, {.key = "from",
                          .unit = "s",
                          .help = "Where the video starts.",
                          .range = times,
                          .slider = {0, 20},
                          .live = true});
  fields.add(video.to, {.key = "to",
                        .unit = "s",
                        .help = "Where it ends. By default, with the run.",
                        .range = times,
                        .slider = {0, 20},
                        .live = true,
                        .fallback = 5,
                        .unset = "the end"});
  fields.add(video.title,
             {.key = "title", .help = "Text for the top of the picture.", .live = true});
  fields.add(video.clock,
             {.key = "clock", .help = "Shows the simulated time and the speed.", .live = true});
  fields.add(video.captions,
             {.key = "captions",
              .help = "Labels, each with the key or the measure whose value it shows.",
              .live = true});
  fields.add(video.plots, {.key = "plots",
                           .help = "Up to three titles, each with the measures that it draws.",
                           .live = true});
  fields.add(video.overlays,
             {.key = "overlays",
              .help = "The overlays to draw. By default, those that the viewer opens with.",
              .live = true});
}

void describe(Direction& direction, Fields& fields) {
  fields.table(direction.camera, "camera", "The view that the scene opens with.");
  fields.named(direction.shots, "shot", "A keyframe of the camera in videos.");
  fields.named(direction.ramps, "ramp", "A change of speed in videos.");
  fields.table(direction.video, "video", "What else videos of the scene show.");
}

bool is_direction(std::string_view key) {
  const std::string_view table = key.substr(0, key.find('.'));
  return table == "camera" || table == "shot" || table == "ramp" || table == "video";
}

std::optional<Problem> find_problem(const Direction& direction, const Scene& scene) {
  const Camera& camera = direction.camera;
  if (auto problem = find_missing_subject(scene, "camera.follow", camera.follow)) return problem;
  if (camera.position && camera.position == camera.target) {
    return Problem{"camera.target", "must differ from the camera's position"};
  }
  for (const Shot& shot : direction.shots) {
    const std::string key = "shot." + shot.name;
    if (shot.from == Cue::start && shot.at < 0)
      return Problem{key + ".at", "can be negative only if the shot counts from an event"};
    if (auto problem = find_missing_subject(scene, key + ".follow", shot.follow)) return problem;
    if (shot.position && shot.position == shot.target) {
      return Problem{key + ".target", "must differ from the shot's position"};
    }
  }
  return find_video_problem(direction.video, scene);
}

}  // namespace impactlab::scene
