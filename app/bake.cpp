#include "impactlab/exchange/bake.hpp"

#include <fmt/core.h>

#include "commands.hpp"
#include "impactlab/analysis/run.hpp"
#include "impactlab/debugger/capture_file.hpp"
#include "impactlab/files/errors.hpp"
#include "scene_options.hpp"

namespace impactlab::app {
namespace {

struct BakeArguments {
  SceneOptions scene;
  std::string output;
  std::optional<double> fps;
  std::string pieces;
};

exchange::Baked bake_scene(const BakeArguments& arguments) {
  scene::Scene scene = arguments.scene.load();
  if (!arguments.pieces.empty())
    return exchange::bake_pieces(scene, arguments.pieces, arguments.output);
  sim::Simulation simulation(std::move(scene), arguments.scene.threads.value_or(0));
  const auto play = [&](const exchange::FrameSink& sink) {
    analysis::run(simulation, {.on_frame = sink});
    warn(simulation.warnings());
    return true;
  };
  return exchange::bake_frames(play, {arguments.output, arguments.fps}).value();
}

exchange::Baked bake_playback(const BakeArguments& arguments) {
  if (!arguments.scene.overrides().empty()) {
    throw files::InputError({arguments.scene.scene},
                            "it is baked as it was recorded, so --set, --profile, --duration and "
                            "--seed do not apply");
  }
  const auto playback = debugger::open_playback(arguments.scene.scene);
  if (arguments.pieces.empty())
    return exchange::bake(*playback, {arguments.output, arguments.fps}).value();
  if (!playback->is_repeatable())
    throw files::InputError({arguments.scene.scene}, "a capture has no breakables for --pieces");
  return exchange::bake_pieces(playback->scene(), arguments.pieces, arguments.output);
}

int run_bake(const BakeArguments& arguments) {
  if (arguments.fps && !arguments.pieces.empty())
    throw files::InputError("--fps does not apply to --pieces, which are at rest");
  const exchange::Baked baked = debugger::is_playback(arguments.scene.scene)
                                    ? bake_playback(arguments)
                                    : bake_scene(arguments);
  warn(baked.warnings);
  fmt::print("{}\n", exchange::summary_of(baked, arguments.output));
  return exit_done;
}

}  // namespace

void add_bake(CommandLine& line) {
  const auto arguments = std::make_shared<BakeArguments>();
  Command& command =
      line.add("bake", "Writes a run as a glTF animation, or a breakable's pieces as glTF");
  arguments->scene.add_to(
      command, {"scene", "SCENE", "A built-in scene, a scene file, a replay or a capture", true});
  command.add(arguments->output, {"-o,--output", "FILE.glb", "The file to write", true})
      .add(arguments->fps, {"--fps", "N", "Poses a second; by default every step's"}, 1, 1e5)
      .add(arguments->pieces, {"--pieces", "BODY", "Writes that breakable's pieces, at rest"})
      .on_run([arguments] { return run_bake(*arguments); });
}

}  // namespace impactlab::app
