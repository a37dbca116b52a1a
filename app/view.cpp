#include "commands.hpp"
#include "impactlab/scene/catalog.hpp"
#include "impactlab/ui/viewer.hpp"
#include "scene_options.hpp"

namespace impactlab::app {
namespace {

struct ViewOptions {
  SceneOptions scene;
  std::string compare;
  bool paused = false;
  std::string state_file;
};

}  // namespace

void add_view(CommandLine& line) {
  const auto options = std::make_shared<ViewOptions>();
  Command& command = line.default_command();
  options->scene.add_to(
      command, {"scene", "SCENE", "A built-in scene, a file, a replay or a capture to view"});
  command.add(options->compare, {"--compare", "KEY=A,B,...", "Shows two to four variants at once"})
      .add(options->paused, {"--paused", "", "Opens at the first moment, without playing"})
      .add(options->state_file,
           {"--state-file", "FILE", "Writes what the window shows as JSON after every frame"})
      .on_run([options] {
        const std::string& name = options->scene.scene;
        ui::run_viewer({.scene = name.empty() ? std::string(scene::opening_scene) : name,
                        .overrides = options->scene.overrides(),
                        .compare = options->compare,
                        .threads = options->scene.threads.value_or(0),
                        .paused = options->paused,
                        .state_file = options->state_file});
        return exit_done;
      });
}

}  // namespace impactlab::app
