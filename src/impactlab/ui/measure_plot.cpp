#include "impactlab/ui/measure_plot.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "impactlab/ui/form.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/plots.hpp"

namespace impactlab::ui {
namespace {

constexpr double longest_span = 12;  // s

/// The subject where the paths differ in that, or else the quantity.
std::string curve_name(const std::string& path, const std::vector<std::string>& paths) {
  if (paths.size() < 2) return {};
  std::string subject = frame::Measure(path).subject();
  const bool subjects_differ = std::ranges::any_of(
      paths, [&](const std::string& other) { return frame::Measure(other).subject() != subject; });
  if (subjects_differ && !subject.empty()) return subject;
  std::string quantity =
      path.substr(path.find('.') + 1 + (subject.empty() ? 0 : subject.size() + 1));
  if (const std::size_t dot = quantity.find('.'); dot != std::string::npos) {
    quantity[dot] = ' ';
    if (frame::Measure(path).other().empty()) quantity.back() = "xyzw"[quantity.back() - '0'];
  }
  std::ranges::replace(quantity, '_', ' ');
  return quantity;
}

std::string joined(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + ", " + second;
}

PlotResponse draw_pace(Plots& plots, const PlotChoice& choice, glm::vec2 size, bool closable) {
  const std::vector<glm::dvec2> ideal = plots.pace.ideal();
  return draw_plot(plots,
                   {.title = choice.title,
                    .x = {"wall time", "s"},
                    .y = {"simulated time", "s"},
                    .curves = {{"simulated", plots.pace.simulated()},
                               {"on time", ideal, colors::text, false, true}},
                    .closable = closable},
                   size);
}

}  // namespace

Color variant_color(const session::Session& session, std::size_t index) {
  return session.variants().empty() ? colors::accent : series_color(index);
}

PlotResponse draw_measures(Lab& lab, Plots& plots, const PlotChoice& choice, glm::vec2 size,
                           bool closable) {
  if (choice.paths.empty()) return draw_pace(plots, choice, size, closable);
  const session::Session& session = lab.session();
  const double span = std::clamp(session.is_capture() ? session.end_time() : lab.scene().duration,
                                 0.01, longest_span);
  const double end = std::max(span, std::min(session.end_time(), session.time() + span / 2));
  Plot plot{.title = choice.title,
            .x = {"time", "s", false, end - span, end},
            .y = {choice.title, std::string(frame::Measure(choice.paths.front()).unit())},
            .cursor = session.time(),
            .closable = closable};

  for (std::size_t p = 0; p < choice.paths.size(); ++p) {
    const std::string& path = choice.paths[p];
    const std::string name = curve_name(path, choice.paths);
    for (std::size_t v = 0; v < session.runs().size(); ++v) {
      Color color = series_color(p);
      if (!session.variants().empty()) {
        const float paleness =
            0.7F * static_cast<float>(p) / static_cast<float>(choice.paths.size());
        color = to_color(glm::mix(to_srgb(variant_color(session, v)), glm::vec3(1), paleness));
      }
      plot.curves.push_back({joined(session.runs().variant(v).label, name),
                             plots.series.of(session.track(v), path), color});
    }
    if (const session::Track* previous = session.previous()) {
      plot.curves.push_back({joined(name, "earlier run"), plots.series.of(*previous, path),
                             name.empty() ? colors::text : series_color(p), false, true,
                             !name.empty()});
    }
  }
  const PlotResponse response = draw_plot(plots, plot, size);
  if (response.clicked) {
    const double time = plot.curves[response.hovered->curve].points[response.hovered->index].x;
    lab.go_to(time);
  }
  return response;
}

PlotChoice pace_plot() {
  return {"Simulated against wall time", {}};
}

PlotChoice body_plot(const std::string& body, std::string_view quantity) {
  return {fmt::format("{} of {}", humanized(quantity), body),
          {fmt::format("bodies.{}.{}", body, quantity)}};
}

PlotChoice joint_plot(const std::string& joint, std::string_view quantity) {
  return {fmt::format("{} in {}", humanized(quantity), joint),
          {fmt::format("joints.{}.{}", joint, quantity)}};
}

PlotChoice metric_plot(std::string_view quantity) {
  return {humanized(quantity), {fmt::format("metrics.{}", quantity)}};
}

std::vector<PlotChoice> opening_plots(const scene::Scene& scene, const frame::Frame& first) {
  std::vector<PlotChoice> plots;
  for (const auto& [label, keys] : scene.panel.parameters) {
    if (plots.empty() && std::ranges::count(keys, "stepping.policy") > 0) plots = {pace_plot()};
  }
  for (const auto& [title, paths] : scene.panel.plots) {
    if (!paths.empty()) plots.push_back({title, paths});
  }
  if (!plots.empty()) return plots;

  for (const scene::Expectation& expectation : scene.expectations) {
    const bool plotted = std::ranges::any_of(
        plots, [&](const PlotChoice& plot) { return plot.paths.front() == expectation.measure; });
    if (plotted || plots.size() == 3) continue;
    const std::string subject = frame::Measure(expectation.measure).subject();
    const std::string quantity = curve_name(expectation.measure, {2, expectation.measure});
    plots.push_back(
        {humanized(quantity) + (subject.empty() ? "" : " of " + subject), {expectation.measure}});
  }
  if (!plots.empty()) return plots;

  const auto moving = std::ranges::find(first.bodies, frame::BodyType::dynamic,
                                        [](const frame::Body& body) { return body.info->type; });
  if (moving != first.bodies.end()) {
    plots = {body_plot(moving->info->name, "height"), body_plot(moving->info->name, "speed")};
  }
  plots.push_back(metric_plot("energy"));
  return plots;
}

}  // namespace impactlab::ui
