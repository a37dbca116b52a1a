#include "impactlab/exchange/import.hpp"

#include <fmt/core.h>

#include "commands.hpp"
#include "impactlab/capture/reader.hpp"
#include "impactlab/debugger/branch.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/files/output_file.hpp"

namespace impactlab::app {
namespace {

struct ImportOptions {
  std::string file;
  std::string output;
  std::optional<double> at;
  std::string near;
  std::optional<double> radius;
};

exchange::Imported read(const ImportOptions& options) {
  if (options.radius && options.near.empty()) throw files::InputError("--radius needs --near");
  if (!capture::is_capture(options.file)) {
    if (options.at || !options.near.empty())
      throw files::InputError({options.file}, "--at and --near apply only to a capture");
    return exchange::import_bullet(options.file);
  }
  if (!options.at)
    throw files::InputError({options.file}, "say which moment to take, with --at SECONDS");
  debugger::BranchOptions branch{.at = *options.at, .near = options.near};
  if (options.radius) branch.radius = *options.radius;
  return debugger::branch(options.file, branch);
}

int run_import(const ImportOptions& options) {
  const exchange::Imported imported = read(options);
  files::write_file(options.output, imported.text);
  fmt::print("Wrote {} with {} bodies and {} joints.\n", options.output,
             imported.scene.bodies.size(), imported.scene.joints.size());
  if (!imported.left_out.empty()) fmt::print("Left out or changed:\n");
  for (const std::string& line : imported.left_out) fmt::print("  {}\n", line);
  return exit_done;
}

}  // namespace

void add_import(CommandLine& line) {
  const auto options = std::make_shared<ImportOptions>();
  line.add("import", "Turns a world saved by Bullet, or a moment of a capture, into a scene")
      .add(options->file, {"file", "FILE", "A .bullet file or a capture", true})
      .add(options->output, {"-o,--output", "FILE.toml", "The scene to write", true})
      .add(options->at, {"--at", "SECONDS", "The moment of a capture"}, 0, 1e9)
      .add(options->near, {"--near", "BODY", "Takes only what is near this body of a capture"})
      .add(options->radius, {"--radius", "METRES", "How near; 5 by default"}, 0, 1e6)
      .on_run([options] { return run_import(*options); });
}

}  // namespace impactlab::app
