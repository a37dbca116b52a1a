#include "impactlab/exchange/import.hpp"

#include <fmt/core.h>

#include "commands.hpp"
#include "impactlab/files/output_file.hpp"

namespace impactlab::app {
namespace {

struct ImportOptions {
  std::string file;
  std::string output;
};

int run_import(const ImportOptions& options) {
  const exchange::Imported imported = exchange::import_bullet(options.file);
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
  line.add("import", "Turns a world saved with Bullet's serializer into a scene")
      .add(options->file, {"file", "FILE.bullet", "The saved world", true})
      .add(options->output, {"-o,--output", "FILE.toml", "The scene to write", true})
      .on_run([options] { return run_import(*options); });
}

}  // namespace impactlab::app
