#include <algorithm>
#include <cmath>

#include "impactlab/ui/bars.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/measure_plot.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/plots.hpp"
#include "impactlab/ui/selection.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

std::vector<PlotChoice> plots_on_offer(const Lab& lab, const Selection& selection) {
  std::vector<PlotChoice> offered = opening_plots(lab.scene(), lab.frame());
  const auto offer = [&](const PlotChoice& plot) {
    if (std::ranges::count(offered, plot.title, &PlotChoice::title) == 0) offered.push_back(plot);
  };
  if (!selection.body().empty()) {
    for (const char* quantity : {"height", "speed", "spin", "energy", "overlap", "bounces"}) {
      offer(body_plot(selection.body(), quantity));
    }
  }
  if (!selection.joint().empty()) {
    for (const char* quantity : {"force", "torque", "coordinate"}) {
      offer(joint_plot(selection.joint(), quantity));
    }
  }
  for (const scene::Item& other : selection.items()) {
    if (other.kind != scene::Item::body || selection.body().empty() ||
        other.name == selection.body())
      continue;
    offer({selection.body() + " to " + other.name,
           {"bodies." + selection.body() + ".distance." + other.name}});
    break;
  }
  for (const frame::Region& region : lab.frame().regions)
    offer({"Inside " + region.name, {"regions." + region.name + ".inside"}});
  for (const frame::Breakable& breakable : lab.frame().breakables)
    offer({"Share of " + breakable.name + " standing",
           {"breakables." + breakable.name + ".standing"}});
  offer(metric_plot("step_time"));
  offer(pace_plot());
  for (const frame::Quantity<frame::Frame>& quantity : frame::metric_quantities()) {
    PlotChoice plot = metric_plot(quantity.key);
    if (quantity.kind == quantity.vector) {
      const std::string path = plot.paths.front();
      plot.paths = {path + ".0", path + ".1", path + ".2"};
    }
    offer(plot);
  }
  return offered;
}

void draw_menu(const Lab& lab, const Selection& selection, Plots& plots, glm::vec2 corner) {
  if (icon_button(Icon::plus, "Add a plot", "Add a plot")) ImGui::OpenPopup("plots");
  if (!ImGui::IsPopupOpen("plots")) return;
  ImGui::SetNextWindowPos(im(corner), ImGuiCond_Always, {1, 1});
  ImGui::SetNextWindowSize({em(19), std::min(em(26), corner.y)});
  if (!ImGui::BeginPopup("plots")) return;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 1});
  for (const PlotChoice& plot : plots_on_offer(lab, selection)) {
    const bool shown = std::ranges::count(plots.chosen, plot.title, &PlotChoice::title) > 0;
    if (!list_item(plot.title, shown)) continue;
    std::erase_if(plots.chosen, [&](const PlotChoice& old) { return old.title == plot.title; });
    if (!shown) plots.add(plot);
  }
  ImGui::PopStyleVar();
  if (escape_pressed()) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace

void draw_plot_strip(Lab& lab, const Selection& selection, Plots& plots, Notices& notices,
                     const Rect& area) {
  const float menu_edge = area.high.x - em(2.4F);
  {
    const Pane pane("plot menu", {{menu_edge, area.low.y}, area.high}, 0, {em(0.2F), em(0.3F)});
    draw_menu(lab, selection, plots, {area.high.x - em(0.3F), area.low.y});
  }
  const Pane pane("plots", {area.low, {menu_edge, area.high.y}}, 0, {em(0.6F), em(0.45F)},
                  ImGuiWindowFlags_HorizontalScrollbar);
  if (plots.chosen.empty()) {
    draw_text(area, 0.5F, "No plots. Add one with the plus sign.", colors::faint);
    return;
  }
  const float gap = em(1.1F);
  const glm::vec2 room = vec(ImGui::GetContentRegionAvail());
  const float share = (room.x + gap) / static_cast<float>(plots.chosen.size()) - gap;
  const glm::vec2 size{std::floor(std::max(share, em(12))), room.y};
  for (auto plot = plots.chosen.begin(); plot != plots.chosen.end();) {
    bool keep = false;
    guarded(notices, [&] { keep = !draw_measures(lab, plots, *plot, size, true).closed; });
    plot = keep ? std::next(plot) : plots.chosen.erase(plot);
    ImGui::SameLine(0, gap);
  }
}

}  // namespace impactlab::ui
