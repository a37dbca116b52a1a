#pragma once

#include <nlohmann/json_fwd.hpp>

#include <span>
#include <string>

#include "impactlab/analysis/expectations.hpp"
#include "impactlab/sim/simulation.hpp"

namespace impactlab::analysis {

/// The result of a run, as `--json` prints it and sweeps read it.
nlohmann::ordered_json report(const sim::Simulation& simulation,
                              std::span<const Expectation> expectations);

/// The same as JSON text, and as a few lines for people.
std::string json_report(const sim::Simulation& simulation,
                        std::span<const Expectation> expectations);
std::string text_report(const sim::Simulation& simulation,
                        std::span<const Expectation> expectations);

}  // namespace impactlab::analysis
