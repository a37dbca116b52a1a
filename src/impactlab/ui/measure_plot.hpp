#pragma once

#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/plot.hpp"
#include "impactlab/ui/plots.hpp"

namespace impactlab::ui {

/// The colour that stands for a variant in labels, plots and ghosts.
Color variant_color(const session::Session& session, std::size_t index);

/// Plots measures of every variant, and of the previous run, around the playhead. A click moves
/// the playhead there. A choice without paths is simulated against wall time.
PlotResponse draw_measures(Lab& lab, Plots& plots, const PlotChoice& choice, glm::vec2 size,
                           bool closable = false);

PlotChoice pace_plot();
PlotChoice body_plot(const std::string& body, std::string_view quantity);
PlotChoice joint_plot(const std::string& joint, std::string_view quantity);
PlotChoice metric_plot(std::string_view quantity);

/// The plots that a scene opens with.
std::vector<PlotChoice> opening_plots(const scene::Scene& scene, const frame::Frame& first);

}  // namespace impactlab::ui
