#include "commands.hpp"

namespace impactlab::app {

void add_import(CommandLine&) {}

}  // namespace impactlab::app
