#pragma once

#include "impactlab/exchange/export/setup.hpp"

// The statements that use impactlab::fracture.

namespace impactlab::exchange::cpp {

bool is_exported_charge(const scene::Body& body);
/// Whether its project needs the library.
bool breaks(const scene::Scene& scene);
/// Whether `write_anchors_and_charges` writes it.
bool is_breaking_action(const scene::Scene& scene, const scene::Action& action);

void write_anchors_and_charges(Setup& setup);

}  // namespace impactlab::exchange::cpp
