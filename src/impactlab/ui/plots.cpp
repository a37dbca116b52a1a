#include "impactlab/ui/plots.hpp"

#include <algorithm>
#include <utility>

namespace impactlab::ui {

void Plots::add(PlotChoice plot) {
  constexpr std::size_t most_plots = 8;
  preferences_.set("plots", true);
  if (std::ranges::count(chosen, plot.title, &PlotChoice::title) > 0) return;
  if (chosen.size() >= most_plots) chosen.pop_back();
  chosen.insert(chosen.begin(), std::move(plot));
}

void Plots::reset(std::vector<PlotChoice> opening) {
  chosen = std::move(opening);
  series.clear();
  pace = {};
}

void Plots::observe(const session::Session& session) {
  pace.observe(session);
  if (std::exchange(generation_, session.generation()) != session.generation()) series.clear();
}

}  // namespace impactlab::ui
