#include "commands.hpp"

namespace impactlab::app {

void add_replay(CommandLine&) {}

}  // namespace impactlab::app
