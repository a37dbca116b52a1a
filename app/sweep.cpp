#include "commands.hpp"

namespace impactlab::app {

void add_sweep(CommandLine&) {}

}  // namespace impactlab::app
