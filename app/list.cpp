#include "commands.hpp"

namespace impactlab::app {

void add_list(CommandLine&) {}

}  // namespace impactlab::app
