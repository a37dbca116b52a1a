#include "commands.hpp"

namespace impactlab::app {

void add_gallery(CommandLine&) {}

}  // namespace impactlab::app
