#include "commands.hpp"

namespace impactlab::app {

void add_check(CommandLine&) {}

}  // namespace impactlab::app
