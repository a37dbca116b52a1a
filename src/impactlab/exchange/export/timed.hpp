#pragma once

#include "impactlab/exchange/export/setup.hpp"

// What happens during an exported run. Both write statements for a function that has a `stage`, and
// add to `left_out` what they cannot express.

namespace impactlab::exchange::cpp {

void write_drive(Setup& setup, const scene::Body& kinematic, std::vector<std::string>& left_out);
void write_actions(Setup& setup, const std::vector<scene::Action>& actions,
                   std::vector<std::string>& left_out);

}  // namespace impactlab::exchange::cpp
