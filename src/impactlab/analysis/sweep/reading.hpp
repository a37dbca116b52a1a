#pragma once

#include <nlohmann/json_fwd.hpp>

#include "impactlab/analysis/sweep.hpp"

namespace impactlab::analysis {

/// Follows a path such as `bodies.ball.position.1`. In a list, `count` is its length and `last` its
/// last item.
Reading read_report(const nlohmann::ordered_json& report, std::string_view path);

/// Throws files::InputError unless a run of the scene could give the path a value. `report` is the
/// one at time 0.
void check_measure(const nlohmann::ordered_json& report, const scene::Scene& scene,
                   const std::string& path);

}  // namespace impactlab::analysis
