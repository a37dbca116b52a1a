#include <algorithm>
#include <cmath>

#include "impactlab/ui/bars.hpp"
#include "impactlab/ui/measure_plot.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

std::vector<PlotChoice> plots_on_offer(const Context& context) {
  std::vector<PlotChoice> plots = opening_plots(context.scene(), context.frame());
  const auto offer = [&](const PlotChoice& plot) {
    if (std::ranges::count(plots, plot.title, &PlotChoice::title) == 0) plots.push_back(plot);
  };
  if (!context.selection.body.empty()) {
    for (const char* quantity : {"height", "speed", "spin", "energy", "overlap"}) {
      offer(body_plot(context.selection.body, quantity));
    }
  }
  if (!context.selection.joint.empty()) {
    for (const char* quantity : {"force", "torque", "coordinate"}) {
      offer(joint_plot(context.selection.joint, quantity));
    }
  }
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
  return plots;
}

void draw_menu(Context& context, glm::vec2 corner) {
  if (icon_button(Icon::plus, "Add a plot", "Add a plot")) ImGui::OpenPopup("plots");
  if (!ImGui::IsPopupOpen("plots")) return;
  ImGui::SetNextWindowPos(im(corner), ImGuiCond_Always, {1, 1});
  ImGui::SetNextWindowSize({em(19), std::min(em(26), corner.y)});
  if (!ImGui::BeginPopup("plots")) return;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 1});
  for (const PlotChoice& plot : plots_on_offer(context)) {
    const bool shown = std::ranges::count(context.plots, plot.title, &PlotChoice::title) > 0;
    if (!list_item(plot.title, shown)) continue;
    std::erase_if(context.plots, [&](const PlotChoice& old) { return old.title == plot.title; });
    if (!shown) context.add_plot(plot);
  }
  ImGui::PopStyleVar();
  if (escape_pressed()) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace

void draw_plot_strip(Context& context, const Rect& area) {
  const float menu_edge = area.high.x - em(2.4F);
  {
    const Pane pane("plot menu", {{menu_edge, area.low.y}, area.high}, 0, {em(0.2F), em(0.3F)});
    draw_menu(context, {area.high.x - em(0.3F), area.low.y});
  }
  const Pane pane("plots", {area.low, {menu_edge, area.high.y}}, 0, {em(0.6F), em(0.45F)},
                  ImGuiWindowFlags_HorizontalScrollbar);
  if (context.plots.empty()) {
    draw_text(area, 0.5F, "No plots. Add one with the plus sign.", colors::faint);
    return;
  }
  const float gap = em(1.1F);
  const glm::vec2 room = vec(ImGui::GetContentRegionAvail());
  const float share = (room.x + gap) / static_cast<float>(context.plots.size()) - gap;
  const glm::vec2 size{std::floor(std::max(share, em(12))), room.y};
  for (auto plot = context.plots.begin(); plot != context.plots.end();) {
    bool keep = false;
    guarded(context, [&] { keep = !draw_measures(context, *plot, size, true).closed; });
    plot = keep ? std::next(plot) : context.plots.erase(plot);
    ImGui::SameLine(0, gap);
  }
}

}  // namespace impactlab::ui
