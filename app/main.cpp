#include <cstdio>
#include <exception>

#include "commands.hpp"
#include "impactlab/files/inputs.hpp"

int main(int count, char** arguments) try {
  namespace app = impactlab::app;
  const impactlab::files::InputGuard guard;
  app::CommandLine line;
  app::add_view(line);
  app::add_list(line);
  app::add_run(line);
  app::add_replay(line);
  app::add_sweep(line);
  app::add_tune(line);
  app::add_record(line);
  app::add_check(line);
  app::add_export(line);
  app::add_bake(line);
  app::add_import(line);
  app::add_gallery(line);
  return line.run(count, arguments);
} catch (const std::exception& error) {
  std::fprintf(stderr, "impactlab: %s\n", error.what());
  return 1;
}
