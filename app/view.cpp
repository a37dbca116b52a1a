#include "commands.hpp"

namespace impactlab::app {

void add_view(CommandLine&) {}

}  // namespace impactlab::app
