#pragma once

#include <glm/vec2.hpp>

#include <optional>

#include "impactlab/analysis/sweep.hpp"
#include "impactlab/ui/plots.hpp"

namespace impactlab::ui {

/// Draws one measure of a sweep as far as it has got: a curve for one axis, a heat map for two.
/// Returns the run that was clicked. `marked` is a run to point out.
std::optional<std::size_t> draw_sweep_chart(Plots& plots, const analysis::Sweep& sweep,
                                            std::size_t measure, std::optional<std::size_t> marked,
                                            glm::vec2 size);

}  // namespace impactlab::ui
