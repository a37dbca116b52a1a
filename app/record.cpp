#include "commands.hpp"

namespace impactlab::app {

void add_record(CommandLine&) {}

}  // namespace impactlab::app
