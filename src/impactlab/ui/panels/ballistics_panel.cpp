#include <fmt/format.h>

#include <algorithm>

#include "impactlab/platform/job.hpp"
#include "impactlab/ui/document.hpp"
#include "impactlab/ui/form.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/navigation.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/panels/shot_study.hpp"
#include "impactlab/ui/plot.hpp"
#include "impactlab/ui/plots.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr std::string_view ballistics_title = "Ballistics";

std::string format_length(double metres) {
  if (!(metres >= 1e-6)) return metres < 1e-6 ? "under 1 µm" : "lost";
  if (metres < 1e-3) return fmt::format("{:.0f} µm", metres * 1e6);
  return metres < 1 ? fmt::format("{:.1f} mm", metres * 1e3) : format_number(metres, "m");
}

/// A shot with its studies. Aiming and a few thousand steps for each method can outlast a frame.
struct ShotReport {
  PlannedShot shot;
  std::vector<MethodStudy> studies;
};

class BallisticsPanel final : public Panel {
 public:
  BallisticsPanel(Lab& lab, Document& document, Markup& markup, Plots& plots, Form& form,
                  const Navigation& navigation)
      : lab_(lab),
        document_(document),
        markup_(markup),
        plots_(plots),
        form_(form),
        navigation_(navigation) {}

  Badge badge() const override {
    return {ballistics_title, "Fire projectiles, and compare integrators", Icon::target};
  }

  std::vector<Shortcut> shortcuts() override {
    return {{"Enter", "Fire the chosen projectile", [this] {
               if (const scene::Projectile* projectile = chosen())
                 lab_.apply(sim::Fire{projectile->name});
             }}};
  }

  void update() override {
    if (auto report = study_.take()) report_ = std::move(report);
    const scene::Projectile* projectile = navigation_.page == ballistics_title ? chosen() : nullptr;
    const auto inputs = projectile != nullptr
                            ? PlannedShot::inputs_of(*projectile, lab_.scene(), lab_.frame())
                            : std::nullopt;
    if (!inputs) {
      report_.reset();
      asked_.reset();
      return;
    }
    if (inputs != asked_ && !study_.is_pending()) {
      asked_ = inputs;
      study_.start([given = *inputs, table = *projectile,
                    floor = lab_.scene().world.air.projectile_floor](platform::Progress&) {
        ShotReport report{{given, table, floor}};
        report.studies = study_methods(report.shot);
        return report;
      });
    }
    if (!report_) return;
    const Color ink = report_->shot.solution.reachable ? colors::text : colors::bad;
    markup_.sketch.path(report_->shot.path, {{to_srgb(ink), 0.55F}, 1.5F});
  }

  void draw() override {
    const scene::Projectile* projectile = chosen();
    if (projectile == nullptr) {
      paragraph("This scene has no projectiles. The Edit page adds a gun.");
      if (button("Open the shooting range", {}, Emphasis::primary, -1))
        document_.open("ballistics");
      return;
    }
    std::vector<std::string> names;
    for (const scene::Projectile& each : lab_.scene().projectiles) names.push_back(each.name);
    name_ = projectile->name;
    choice("Projectile", name_, names);
    const std::string key = "projectile." + projectile->name;
    for (const char* part : {".integrator", ".compare", ".interval", ".aim.solver", ".aim.arc"}) {
      form_.draw(key + part);
    }
    if (button("Fire", "Enter", Emphasis::primary, -1)) lab_.apply(sim::Fire{projectile->name});

    if (report_) {
      draw_solution(*projectile);
      draw_methods(*projectile);
      draw_errors();
    } else if (!asked_) {
      paragraph("The body that it aims at is gone.");
    }
    if (section("Air")) {
      for (const char* part : {"wind", "gusts", "gust_period", "air_density", "speed_of_sound"}) {
        form_.draw(std::string("world.") + part);
      }
    }
    const IdScope scope("all");
    if (section("All its parameters")) form_.draw(key);
  }

 private:
  const scene::Projectile* chosen() const {
    const std::vector<scene::Projectile>& all = lab_.scene().projectiles;
    const auto found = std::ranges::find(all, name_, &scene::Projectile::name);
    if (found != all.end()) return &*found;
    return all.empty() ? nullptr : all.data();
  }

  void draw_solution(const scene::Projectile& projectile) const {
    const ballistics::Solution& solution = report_->shot.solution;
    if (!solution.reachable && projectile.aim) {
      paragraph(humanized(scene::out_of_reach(*projectile.aim, solution)) + ".", colors::bad);
    }
    const glm::dvec3& velocity = solution.velocity;
    fact("Elevation, flight",
         fmt::format("{:.2f}°, {}",
                     glm::degrees(std::atan2(velocity.y, std::hypot(velocity.x, velocity.z))),
                     format_number(solution.flight_time, "s")));
  }

  void draw_methods(const scene::Projectile& projectile) const {
    const auto cells = [](std::string_view miss, std::string_view count, Color color) {
      const Rect line = item_rect();
      const float right = ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x;
      draw_text({line.low, {right - em(4), line.high.y}}, 1, miss, color);
      draw_text({line.low, {right, line.high.y}}, 1, count, color);
    };
    heading("The next shot by");
    cells("Miss", "Forces", colors::muted);
    for (const auto& [rival, study] : report_->studies) {
      const UseFont font(rival.method == &projectile.method() ? Font::strong : Font::body);
      text(rival.method->label, to_color(rival.color));
      tooltip("How near it passes the target, and how often it works out the forces");
      cells(format_length(study.miss), std::to_string(study.evaluations), colors::text);
    }
    paragraph(
        fmt::format("Each flies the whole way by one method, as aimed for {}. A shot whose method "
                    "was switched in flight has no row here.",
                    projectile.method().label));
  }

  void draw_errors() const {
    // Below this lies rounding, which would only stretch the axis.
    const Axis error{.label = "error", .unit = "m", .logarithmic = true, .low = 1e-12};
    Plot by_time{"Error against time", {"time", "s"}, error};
    Plot by_step{"Error against step", {"step", "s", true}, error};
    for (const auto& [rival, study] : report_->studies) {
      const std::string label(rival.method->label);
      by_time.curves.push_back({.label = label,
                                .points = study.error_by_time,
                                .color = to_color(rival.color),
                                .unlisted = true});
      by_step.curves.push_back({.label = label,
                                .points = study.error_by_step,
                                .color = to_color(rival.color),
                                .markers = true,
                                .unlisted = true});
    }
    by_step.cursor = report_->shot.inputs.gun.step;
    for (const Plot* plot : {&by_time, &by_step}) {
      ImGui::Spacing();
      draw_plot(plots_, *plot, {0, em(11)});
    }
  }

  Lab& lab_;
  Document& document_;
  Markup& markup_;
  Plots& plots_;
  Form& form_;
  const Navigation& navigation_;
  std::string name_;
  std::optional<PlannedShot::Inputs> asked_;
  platform::Job<ShotReport> study_;
  std::optional<ShotReport> report_;
};

}  // namespace

std::unique_ptr<Panel> make_ballistics_panel(Lab& lab, Document& document, Markup& markup,
                                             Plots& plots, Form& form,
                                             const Navigation& navigation) {
  return std::make_unique<BallisticsPanel>(lab, document, markup, plots, form, navigation);
}

}  // namespace impactlab::ui
