#include "commands.hpp"

namespace impactlab::app {

void add_run(CommandLine&) {}

}  // namespace impactlab::app
