#include "impactlab/analysis/run.hpp"

#include <fmt/core.h>

#include "commands.hpp"
#include "impactlab/analysis/report.hpp"
#include "impactlab/analysis/trace.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/platform/interruption.hpp"
#include "impactlab/replay/replay.hpp"
#include "scene_options.hpp"

namespace impactlab::app {
namespace {

struct RunArguments {
  SceneOptions scene;
  bool json = false;
  std::string trace;
  std::string replay;
  std::optional<double> frame_rate;
};

bool is_one_file(const std::filesystem::path& first, const std::filesystem::path& second) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (fs::exists(first, ignored) && !fs::is_regular_file(first, ignored)) return false;
  return fs::weakly_canonical(fs::absolute(first)) == fs::weakly_canonical(fs::absolute(second));
}

int run(const RunArguments& arguments) {
  const scene::Scene scene = arguments.scene.load();
  if (!arguments.trace.empty() && !arguments.replay.empty() &&
      is_one_file(arguments.trace, arguments.replay)) {
    throw files::InputError({arguments.trace}, "the trace and the replay need a file each");
  }
  // Opened first, so that a bad path is found before a long run.
  std::optional<analysis::Trace> trace;
  if (!arguments.trace.empty()) trace.emplace(arguments.trace);
  std::optional<replay::ReplayWriter> replay;
  if (!arguments.replay.empty()) replay.emplace(arguments.replay, scene);

  sim::Simulation simulation(scene, arguments.scene.threads.value_or(0));
  analysis::RunOptions options{.frame_rate = arguments.frame_rate};
  std::optional<platform::Interruption> interruption;
  if (trace || replay) {
    interruption.emplace();
    options.cancelled = [&] { return interruption->requested(); };
    options.on_frame = [&](const frame::Frame& frame) {
      if (trace) trace->add(frame);
      if (replay) replay->add(simulation, frame);
    };
  }
  const std::vector<analysis::Expectation> expectations = analysis::run(simulation, options);
  if (simulation.steps() < scene.steps())
    throw std::runtime_error("interrupted; no file was written");
  warn(simulation.warnings());
  if (trace) trace->finish();
  if (replay) replay->finish(simulation);

  fmt::print("{}", arguments.json ? analysis::json_report(simulation, expectations)
                                  : analysis::text_report(simulation, expectations));
  return exit_done;
}

}  // namespace

void add_run(CommandLine& line) {
  const auto arguments = std::make_shared<RunArguments>();
  Command& command = line.add("run", "Simulates a scene with no window");
  arguments->scene.add_to(command);
  command.add(arguments->json, {"--json", "", "Prints the result as JSON"})
      .add(arguments->trace,
           {"--trace", "FILE.csv", "Writes every moving body's state at every step"})
      .add(arguments->frame_rate,
           {"--frame-rate", "HZ", "Feeds the stepper with the frames of such a display"}, 0.01, 1e6)
      .add(arguments->replay, {"--save-replay", "FILE", "Writes a replay"})
      .on_run([arguments] { return run(*arguments); });
}

}  // namespace impactlab::app
