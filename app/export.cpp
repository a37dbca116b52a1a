#include "commands.hpp"

namespace impactlab::app {

void add_export(CommandLine&) {}

}  // namespace impactlab::app
