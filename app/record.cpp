#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "commands.hpp"
#include "impactlab/debugger/capture_file.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/platform/interruption.hpp"
#include "impactlab/record/framing.hpp"
#include "impactlab/record/recorder.hpp"
#include "progress.hpp"
#include "scene_options.hpp"

namespace impactlab::app {
namespace {

constexpr double default_fps = 60;
constexpr double default_gif_fps = 25;

struct RecordOptions {
  SceneOptions scene;
  std::string output;
  std::string size;
  std::optional<double> fps;
  std::optional<double> speed;
  std::optional<double> at;
  std::optional<double> from;
  std::optional<double> to;
  std::string compare;
  std::string quality;
  std::string frame;
  std::string title;
  bool clock = false;
  bool plain = false;
  bool sound = false;
  std::vector<std::string> captions;
  std::vector<std::string> plots;
  std::vector<std::string> overlays;
};

glm::ivec2 parse_size(std::string_view text) {
  const auto side = [](std::string_view digits) {
    int value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return error == std::errc{} && end == digits.data() + digits.size() ? value : 0;
  };
  const std::size_t cross = text.find_first_of("xX");
  const glm::ivec2 size{side(text.substr(0, cross)),
                        cross == std::string_view::npos ? 0 : side(text.substr(cross + 1))};
  if (size != glm::clamp(size, record::shortest_side, record::longest_side)) {
    throw files::InputError(
        fmt::format("--size: '{}' is not WIDTHxHEIGHT with sides from {} to {}, such as 1920x1080",
                    text, record::shortest_side, record::longest_side));
  }
  return size;
}

/// The TOML table for arguments of the form `[LABEL=]PATH[,PATH...]`.
std::string labelled_table(const std::vector<std::string>& arguments) {
  std::string table;
  for (const std::string& argument : arguments) {
    const std::size_t equals = argument.rfind('=');
    std::string paths;
    for (const std::string& path : analysis::split_list(argument.substr(equals + 1)))
      paths += scene::toml_string(path) + ",";
    table += fmt::format("{}{} = [{}]", table.empty() ? "" : ", ",
                         scene::toml_string(argument.substr(0, equals)), paths);
  }
  return "{" + table + "}";
}

/// The options about the picture are short for keys of `[video]`.
std::vector<scene::Override> changes_of(const RecordOptions& options) {
  std::vector<scene::Override> changes;
  if (options.plain) {
    changes = {{"video.title", "\"\""},
               {"video.clock", "false"},
               {"video.captions", "{}"},
               {"video.plots", "{}"},
               {"video.overlays", "[]"}};
  }
  for (scene::Override& change : options.scene.overrides()) changes.push_back(std::move(change));
  if (!options.quality.empty())
    changes.push_back({"video.quality", scene::toml_string(options.quality)});
  if (!options.frame.empty()) changes.push_back({"video.frame", scene::toml_string(options.frame)});
  if (options.from) changes.push_back({"video.from", fmt::format("{}", *options.from)});
  if (options.to) changes.push_back({"video.to", fmt::format("{}", *options.to)});
  if (!options.title.empty()) changes.push_back({"video.title", scene::toml_string(options.title)});
  if (options.clock) changes.push_back({"video.clock", "true"});
  if (!options.captions.empty())
    changes.push_back({"video.captions", labelled_table(options.captions)});
  if (!options.plots.empty()) changes.push_back({"video.plots", labelled_table(options.plots)});
  return changes;
}

void add_overlays(const std::vector<std::string>& keys, scene::Scene& scene) {
  std::optional<scene::Texts>& list = scene.direction.video.overlays;
  if (!list) list = record::keys_of(record::overlays_of(scene));
  list->insert(list->end(), keys.begin(), keys.end());
  scene = scene::with(std::move(scene), {});  // Checks the names.
}

record::Footage load_footage(const RecordOptions& options) {
  const std::vector<scene::Override> changes = changes_of(options);
  const int threads = options.scene.threads.value_or(0);
  std::vector<analysis::Variant> variants;
  if (!options.compare.empty() && options.compare != "none")
    variants = analysis::parse_variants(options.compare);
  if (debugger::is_playback(options.scene.scene)) {
    const bool shows_faults = std::ranges::any_of(changes, [](const scene::Override& change) {
      return change.value.find("tunnelled") != std::string::npos ||
             change.value.find("embedded") != std::string::npos;
    });
    return record::footage_of(debugger::open_playback(options.scene.scene, shows_faults), changes,
                              variants, threads);
  }
  const scene::Scene scene = options.scene.load(changes);
  if (options.compare.empty() && !scene.panel.compare.empty()) {
    variants = analysis::parse_variants(scene.panel.compare);
    const std::string key = variants.front().overrides.front().key;
    if (std::ranges::count(changes, key, &scene::Override::key) > 0) variants.clear();
  }
  return record::footage_of(scene, variants, threads);
}

/// Holds on to what the takes warn of, since recording uses them up.
class TakeWarnings {
 public:
  explicit TakeWarnings(const record::Footage& footage) {
    lists_.reserve(footage.takes.size());
    for (const record::Take& take : footage.takes) lists_.push_back(take.warnings());
  }

  void print() const {
    std::vector<std::string> distinct;
    for (const auto& list : lists_) {
      for (const std::string& warning : *list) {
        if (std::ranges::count(distinct, warning) == 0) distinct.push_back(warning);
      }
    }
    warn(distinct);
  }

 private:
  std::vector<std::shared_ptr<const std::vector<std::string>>> lists_;
};

int record_with_progress(record::Footage footage, const record::Output& output,
                         std::optional<double> speed) {
  const platform::Interruption interruption;
  const TakeWarnings warnings(footage);
  std::optional<ProgressBar> bar;
  const record::Result result = record::record_video(std::move(footage), output, speed,
                                                     [&](std::int64_t done, std::int64_t total) {
                                                       if (!bar) bar.emplace(total, "frames");
                                                       bar->show(done);
                                                       return !interruption.requested();
                                                     });
  bar.reset();
  warnings.print();
  for (const std::string& note : result.notes) fmt::print(stderr, "impactlab: {}\n", note);
  if (!result.whole) fmt::print(stderr, "impactlab: interrupted after {} frames\n", result.frames);
  if (result.frames > 0) {
    fmt::print("Wrote {}: {} frames of {}x{}, {:.2f} s\n", result.path.string(), result.frames,
               output.size.x, output.size.y, static_cast<double>(result.frames) / output.fps);
  }
  return result.whole ? exit_done : exit_failed;
}

int run_record(const RecordOptions& options) {
  const record::Format format = record::format_of(options.output);
  const bool gif = format == record::Format::gif;
  if (!options.size.empty() && !options.frame.empty())
    throw files::InputError("--size and --frame both set the picture's shape, so give only one");
  const std::optional<glm::ivec2> stated =
      options.size.empty() ? std::nullopt : std::optional(parse_size(options.size));
  if (options.sound && !record::can_have_sound(format))
    throw files::InputError("--sound: only an .mp4 or a .webm can have sound");
  if (options.at && format != record::Format::png) {
    throw files::InputError("--at makes one picture, so the output must end with .png");
  }
  record::Footage footage = load_footage(options);
  add_overlays(options.overlays, footage.scene);
  const glm::ivec2 asked =
      stated.value_or(record::frame_size(footage.scene.direction.video.frame, gif ? 360 : 720));

  if (options.at) {
    if (debugger::is_playback(options.scene.scene) && *options.at > footage.duration + 1e-6) {
      throw files::InputError(fmt::format("--at: the {} ends at {:g} s",
                                          footage.scene.captured_body ? "capture" : "replay",
                                          footage.duration));
    }
    const TakeWarnings warnings(footage);
    record::record_still(std::move(footage), options.output, asked, *options.at);
    warnings.print();
    fmt::print("Wrote {}\n", options.output);
    return exit_done;
  }
  const glm::ivec2 size = record::allowed_size(format, asked);
  if (size != asked)
    fmt::print(stderr, "impactlab: H.264 needs even sides, so the size is {}x{}\n", size.x, size.y);
  return record_with_progress(std::move(footage),
                              {.path = options.output,
                               .size = size,
                               .fps = options.fps.value_or(gif ? default_gif_fps : default_fps),
                               .sound = options.sound},
                              options.speed);
}

}  // namespace

void add_record(CommandLine& line) {
  const auto options = std::make_shared<RecordOptions>();
  Command& command = line.add("record", "Renders a video or a picture, with no display");
  options->scene.add_to(
      command, {"scene", "SCENE", "A built-in scene, a scene file, a replay or a capture", true});
  command
      .add(options->output, {"-o,--output", "FILE",
                             "An .mp4, .webm, .gif or .png, or a folder/ for PNG files", true})
      .add(options->size, {"--size", "WxH", "In pixels; 1280x720, or 640x360 for a GIF"})
      .add(options->frame, {"--frame", "SHAPE", "wide (the default), square or upright"})
      .add(options->sound, {"--sound", "", "Adds a sound track to an MP4 or a WebM"})
      .add(options->fps, {"--fps", "N", "Frames a second; 60, or 25 for a GIF"}, 0.01, 1000)
      .add(options->speed, {"--speed", "X", "A steady speed, in place of the scene's ramps"}, 1e-4,
           1000)
      .add(options->at, {"--at", "SECONDS", "Renders this moment to one PNG"}, 0, 1e6)
      .add(options->from, {"--from", "SECONDS", "Where the video starts, in simulated time"}, 0,
           1e6)
      .add(options->to, {"--to", "SECONDS", "Where it ends"}, 0, 1e6)
      .add(options->compare, {"--compare", "KEY=A,B,...", "Shows variants side by side; or none"})
      .add(options->quality, {"--quality", "NAME", "low, medium, high (the default) or ultra"})
      .add(options->title, {"--title", "TEXT", "Shows a title"})
      .add(options->clock, {"--clock", "", "Shows the simulated time and the speed"})
      .add(options->captions, {"--caption", "[LABEL=]KEY", "Shows the value of a key or a measure"})
      .add(options->plots, {"--plot", "[TITLE=]PATH,...", "Shows a live plot of measures"})
      .add(options->overlays, {"--overlay", "NAME", "Adds an overlay, such as contacts"})
      .add(options->plain, {"--plain", "", "Leaves out the scene's own text, plots and overlays"})
      .on_run([options] { return run_record(*options); });
}

}  // namespace impactlab::app
