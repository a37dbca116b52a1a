#pragma once

#include <string>

#include "impactlab/sim/command.hpp"

namespace impactlab::sim {

class World;

/// Why a command is about to do nothing, as in "'door/3' is a splinter, so it cannot shatter".
/// Empty if it will have its effect.
std::string why_ignored(const World& world, const Command& command);

}  // namespace impactlab::sim
