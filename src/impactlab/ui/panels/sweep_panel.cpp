#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <array>

#include "impactlab/analysis/sweep.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/scene/settings.hpp"
#include "impactlab/ui/file_dialog.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/panels/sweep_chart.hpp"
#include "impactlab/ui/picker.hpp"
#include "impactlab/ui/plots.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr std::size_t most_runs_drawn = 10'000;

/// Values worth trying for a key, in the form that `--vary` takes; empty if it is not sweepable.
std::string usual_values(const scene::Setting& setting) {
  const scene::Parameter& parameter = setting.parameter;
  if (setting.key == "seed") return "1:12:12";
  if (setting.key == "world.step_hz") return "30,60,120,240,480";
  if (parameter.kind == scene::Kind::flag) return "false,true";
  if (parameter.kind == scene::Kind::choice)
    return fmt::format("{}", fmt::join(parameter.choices, ","));
  if (parameter.kind != scene::Kind::number && parameter.kind != scene::Kind::integer) return {};
  const scene::Range range =
      parameter.slider.high > parameter.slider.low ? parameter.slider : parameter.range;
  return fmt::format("{:g}:{:g}:11", range.low, range.high);
}

std::vector<std::string> sweepable_keys(const scene::Scene& scene) {
  return keys_to_pick(scene,
                      [](const scene::Setting& setting) { return !usual_values(setting).empty(); });
}

class SweepPanel final : public Panel {
 public:
  SweepPanel(Lab& lab, Plots& plots, Notices& notices)
      : lab_(lab), plots_(plots), notices_(notices) {}

  Badge badge() const override {
    return {"Sweep", "Run the scene for a range of values and chart a result", Icon::chart};
  }

  void draw() override {
    if (scene_name_ != lab_.scene().name) suggest(lab_.scene());
    heading("Vary");
    draw_axis(lab_.scene(), 0);
    if (!axes_[0].key.empty()) draw_axis(lab_.scene(), 1);
    heading("Measure at the end of each run");
    draw_measures(lab_.scene());
    ImGui::Spacing();

    if (sweep_ && !sweep_->has_ended()) {
      draw_progress();
      if (button("Cancel", "Keeps the finished runs", Emphasis::normal, -1)) sweep_->cancel();
    } else if (button("Run sweep", "On all cores, while the window stays live", Emphasis::primary,
                      -1)) {
      start();
    }
    if (sweep_ && !chart_open_ && button("Show chart", {}, Emphasis::normal, -1))
      chart_open_ = true;
    paragraph(
        fmt::format("Each run lasts {} and starts from the parameters as they are now, without "
                    "your throws and drags.",
                    format_number(lab_.scene().duration, "s")));
  }

  void update() override {
    if (const auto path = csv_dialog_.draw(); path && sweep_) {
      files::write_file(*path, sweep_->csv());
      notices_.notify("Saved " + path->string());
    }
    if (!sweep_ || !chart_open_) return;
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({screen.x - em(1), em(4)}, ImGuiCond_FirstUseEver, {1, 0});
    ImGui::SetNextWindowSize({em(34), em(23)}, ImGuiCond_FirstUseEver);
    ImGui::SetNextWindowSizeConstraints({em(22), em(16)}, screen);
    if (ImGui::Begin("Sweep result", &chart_open_, ImGuiWindowFlags_NoScrollbar)) draw_result();
    ImGui::End();
  }

 private:
  struct AxisChoice {
    std::string key;
    std::string values;
  };

  void suggest(const scene::Scene& scene) {
    scene_name_ = scene.name;
    axes_ = {};
    const auto keys = sweepable_keys(scene);
    const auto bounce = std::ranges::find_if(
        keys, [&](const std::string& key) { return key.ends_with(".restitution"); });
    axes_[0].key = !scene.panel.parameters.empty() || bounce == keys.end() ? keys.front() : *bounce;
    suggest_values(scene, axes_[0]);
    measures_ = {scene.expectations.empty() ? "metrics.energy"
                                            : analysis::suggested_measures(scene).front()};
  }

  static void suggest_values(const scene::Scene& scene, AxisChoice& axis) {
    const auto found = scene::settings(scene, axis.key);
    axis.values = found.empty() ? "" : usual_values(found.front());
  }

  void draw_axis(const scene::Scene& scene, int index) {
    AxisChoice& axis = axes_[index];
    ImGui::PushID(index);
    if (index == 1 && !axis.key.empty()) {
      if (icon_button(Icon::close, "Remove parameter", "Vary only the first")) axis = {};
      ImGui::SameLine();
    }
    if (picker_.draw("keys", axis.key, "Add a second, for a heat map",
                     [&] { return sweepable_keys(scene); })) {
      suggest_values(scene, axis);
    }
    if (!axis.key.empty()) {
      text_field(index == 0 ? "Values" : "Second values", axis.values, "FROM:TO:COUNT or A,B,C");
      tooltip("FROM:TO:COUNT, or a list such as 30,60,240");
    }
    ImGui::PopID();
  }

  void draw_measures(const scene::Scene& scene) {
    const auto list = [&] { return analysis::suggested_measures(scene); };
    for (std::size_t index = 0; index < measures_.size(); ++index) {
      ImGui::PushID(static_cast<int>(index));
      if (measures_.size() > 1) {
        if (icon_button(Icon::close, "Remove measure", "Leave this one out"))
          measures_[index].clear();
        ImGui::SameLine();
      }
      picker_.draw("measures", measures_[index], {}, list);
      ImGui::PopID();
    }
    std::erase(measures_, "");
    if (std::string added; picker_.draw("more", added, "Add a measure", list))
      measures_.push_back(added);
  }

  void start() {
    notices_.attempt([&] {
      analysis::SweepPlan plan{.scene = lab_.scene(), .measures = measures_};
      if (!lab_.session().variants().empty()) {
        plan.scene = scene::with(plan.scene, lab_.session().variants()[lab_.focus].overrides);
      }
      for (const AxisChoice& axis : axes_) {
        if (axis.key.empty()) continue;
        plan.axes.push_back(analysis::SweepAxis::parse(axis.key + "=" + axis.values, plan.scene));
      }
      if (plan.runs() > most_runs_drawn) {
        throw std::runtime_error(
            fmt::format("A chart holds {} runs; `impactlab sweep` takes more.", most_runs_drawn));
      }
      sweep_ = std::make_unique<analysis::Sweep>(std::move(plan), lab_.session().options().threads,
                                                 platform::Priority::background);
      opened_run_.reset();
      shown_measure_ = measures_.front();
      chart_open_ = true;
    });
  }

  void draw_progress() const {
    const std::size_t done = sweep_->rows_done();
    const std::size_t runs = sweep_->plan().runs();
    progress_bar(static_cast<double>(done) / static_cast<double>(runs),
                 fmt::format("{} of {} runs", done, runs));
  }

  void draw_result() {
    const auto& measures = sweep_->plan().measures;
    if (measures.size() > 1) choice("Show", shown_measure_, measures);
    const ImVec2 room = ImGui::GetContentRegionAvail();
    const auto clicked = draw_sweep_chart(
        plots_, *sweep_, std::ranges::find(measures, shown_measure_) - measures.begin(),
        opened_run_, {room.x, room.y - ImGui::GetFrameHeightWithSpacing()});
    if (clicked) notices_.attempt([&] { open_run(*clicked); });

    if (button("Save table", "Every key and measure of the finished runs, as CSV")) {
      const bool whole = sweep_->rows_done() == sweep_->plan().runs();
      csv_dialog_.show(FileDialog::Purpose::save, "Save the sweep",
                       whole ? "sweep.csv" : "sweep.partial.csv", {".csv"});
    }
    ImGui::SameLine();
    if (sweep_->has_ended()) {
      text(fmt::format("{} of {} runs. Click one to open it.", sweep_->rows_done(),
                       sweep_->plan().runs()),
           colors::muted);
    } else {
      draw_progress();
    }
  }

  void open_run(std::size_t run) {
    opened_run_ = run;
    lab_.later([scene = scene::with(sweep_->plan().scene, sweep_->plan().overrides(run))](
                   session::Session& session) {
      if (!session.variants().empty()) session.compare({});
      session.replace_scene(scene, "Open a run of the sweep");
      session.restart();  // without the user's commands, as the sweep ran it
      session.paused = false;
    });
  }

  Lab& lab_;
  Plots& plots_;
  Notices& notices_;
  std::optional<std::string> scene_name_;  ///< That the choices were made for.
  std::array<AxisChoice, 2> axes_;
  std::vector<std::string> measures_;
  Picker picker_;
  FileDialog csv_dialog_;

  std::unique_ptr<analysis::Sweep> sweep_;
  std::string shown_measure_;
  std::optional<std::size_t> opened_run_;
  bool chart_open_ = false;
};

}  // namespace

std::unique_ptr<Panel> make_sweep_panel(Lab& lab, Plots& plots, Notices& notices) {
  return std::make_unique<SweepPanel>(lab, plots, notices);
}

}  // namespace impactlab::ui
