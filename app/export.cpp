#include "impactlab/exchange/export.hpp"

#include <fmt/core.h>

#include "commands.hpp"
#include "scene_options.hpp"

namespace impactlab::app {
namespace {

struct ExportOptions {
  SceneOptions scene;
  std::string folder;
};

int run_export(const ExportOptions& options) {
  const std::vector<std::string> left_out =
      exchange::export_project(options.scene.load(), options.folder);
  fmt::print(
      "Wrote a CMake project to {}. To run it, in that folder:\n  cmake -B build && cmake --build "
      "build && build/scene\n",
      options.folder);
  if (!left_out.empty()) fmt::print("Left out, so its result may differ from the lab's:\n");
  for (const std::string& line : left_out) fmt::print("  {}\n", line);
  return exit_done;
}

}  // namespace

void add_export(CommandLine& line) {
  const auto options = std::make_shared<ExportOptions>();
  Command& command = line.add("export", "Writes a CMake project that builds the scene in C++");
  options->scene.add_to(command);
  command.add(options->folder, {"-o,--output", "DIR", "The project's folder", true})
      .on_run([options] { return run_export(*options); });
}

}  // namespace impactlab::app
