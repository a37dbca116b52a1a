#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "impactlab/analysis/sweep.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/scene/settings.hpp"
#include "impactlab/ui/file_dialog.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/panels/sweep_chart.hpp"
#include "impactlab/ui/plots.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr std::size_t most_suggestions = 150;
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

/// The scene's own favourites come first.
std::vector<std::string> sweepable_keys(const scene::Scene& scene) {
  std::vector<std::string> keys;
  const auto add = [&](std::string_view below) {
    for (const scene::Setting& setting : scene::settings(scene, below)) {
      if (!setting.parameter.used) continue;
      if (!usual_values(setting).empty()) keys.push_back(setting.key);
      if (setting.parameter.kind != scene::Kind::vector) continue;
      for (int axis = 0; axis < setting.parameter.width; ++axis) {
        keys.push_back(fmt::format("{}.{}", setting.key, axis));
      }
    }
  };
  for (const auto& [label, favourites] : scene.panel.parameters) {
    for (const std::string& key : favourites) add(key);
  }
  for (const char* below : {"seed", "duration", "world", "joint", "projectile"}) add(below);
  for (const scene::Body& body : scene.bodies) {
    if (keys.size() < 100 * most_suggestions) add("body." + body.name);
  }
  return keys;
}

bool contains_words(std::string_view text, std::string_view words) {
  const auto same = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  while (!words.empty()) {
    const std::string_view word = words.substr(0, words.find(' '));
    if (!word.empty() && std::ranges::search(text, word, same).empty()) return false;
    words.remove_prefix(std::min(words.size(), word.size() + 1));
  }
  return true;
}

/// A button that opens a list with a search field. What was typed can be chosen too.
class Picker {
 public:
  bool draw(const char* name, std::string& value, std::string_view prompt,
            const std::function<std::vector<std::string>()>& list) {
    const float width = ImGui::GetContentRegionAvail().x;
    if (button(value.empty() ? std::string(prompt) : fitted(value, width - em(1.5F)), value,
               Emphasis::normal, -1)) {
      options_ = list();
      search_.clear();
      ImGui::OpenPopup(name);
    }
    ImGui::SetNextWindowSize({em(24), em(22)});
    if (!ImGui::BeginPopup(name)) return false;
    if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
    text_field("Search", search_, "words, or a whole path");
    const std::optional<std::string> chosen = draw_matches();
    if (chosen) {
      value = *chosen;
      ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
    return chosen.has_value();
  }

 private:
  std::optional<std::string> draw_matches() const {
    std::vector<std::string_view> shown;
    for (const std::string& option : options_) {
      if (shown.size() == most_suggestions) break;
      if (contains_words(option, search_) && std::ranges::find(shown, option) == shown.end()) {
        shown.push_back(option);
      }
    }
    if (shown.empty() && !search_.empty()) shown.push_back(search_);
    std::optional<std::string> chosen;
    ImGui::BeginChild("matches");
    for (const std::string_view option : shown) {
      if (list_item(option)) chosen = option;
    }
    ImGui::EndChild();
    return chosen;
  }

  std::vector<std::string> options_;
  std::string search_;
};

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
