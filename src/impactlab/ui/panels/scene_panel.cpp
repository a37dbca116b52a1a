#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/form.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/measure_plot.hpp"
#include "impactlab/ui/navigation.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

/// A file's lines are wrapped for the file; only an empty line is a break.
std::string reflowed(std::string words) {
  words.erase(words.find_last_not_of(" \n") + 1);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] != '\n') continue;
    if (words[i + 1] == '\n') {
      ++i;
    } else {
      words[i] = ' ';
    }
  }
  return words;
}

void draw_measured(const session::Track& track, std::size_t index, std::string_view label) {
  if (index >= track.expectations().size()) return;
  const analysis::Expectation& expectation = track.expectations()[index];
  const std::optional<double> measured = expectation.measured();
  const double end = std::min(expectation.declared().before.value_or(track.scene().duration),
                              track.scene().duration);
  const bool is_final = track.end_time() + track.simulation().step_length() / 2 >= end;
  const Color verdict = expectation.met() ? colors::good : colors::bad;
  const std::string value = measured ? format_number(*measured, expectation.unit()) : "none";
  fact(label,
       is_final   ? value + (expectation.met() ? ", right" : ", wrong")
       : measured ? value + " so far"
                  : "not yet",
       is_final ? verdict : colors::muted);
}

void draw_expectations(const Lab& lab) {
  const session::Session& session = lab.session();
  const std::span<const analysis::Expectation> expectations = session.track().expectations();
  for (std::size_t i = 0; i < expectations.size(); ++i) {
    const scene::Expectation& declared = expectations[i].declared();
    heading(humanized(declared.name));
    tooltip(declared.measure);
    const std::string tolerance =
        declared.tolerance > 0 ? " ± " + format_number(declared.tolerance) : "";
    fact("Expected",
         fmt::format("{}{} {}", format_number(declared.value), tolerance, expectations[i].unit()));
    for (std::size_t variant = 0; variant < session.runs().size(); ++variant) {
      const std::string& label = session.runs().variant(variant).label;
      draw_measured(session.track(variant), i, label.empty() ? "Measured" : label);
    }
  }
}

void draw_parameters(Lab& lab, Form& form, Navigation& navigation) {
  heading("Parameters");
  const scene::Labelled& parameters = lab.scene().panel.parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const IdScope scope(i);
    for (const std::string& key : parameters[i].second) {
      form.draw(key, parameters[i].second.size() == 1 ? parameters[i].first : "");
    }
  }
  if (parameters.empty()) {
    for (const char* key : {"world.step_hz", "world.gravity", "world.sleeping"}) {
      form.draw(key);
    }
  }
  bool rerun = lab.session().rerun_on_change;
  if (toggle("Run again on each change", rerun,
             "Each change starts the scene again with the same throws, and leaves the run before "
             "it as a ghost")) {
    lab.later([rerun](session::Session& session) { session.rerun_on_change = rerun; });
  }
  if (button("All parameters and switches", {}, Emphasis::quiet, -1))
    navigation.page = "Parameters";
}

/// A column for each variant.
void draw_counts(const Lab& lab) {
  struct Count {
    std::string_view label;
    std::string_view help;
    int frame::Metrics::* value;
    bool is_fault;
    int frame::Metrics::* needs;  ///< The row shows only while this is not zero.
  };
  using Metrics = frame::Metrics;
  static constexpr auto counts = std::to_array<Count>({
      {"Dynamic bodies", "", &Metrics::dynamic_bodies, false, nullptr},
      {"Awake", "", &Metrics::awake, false, nullptr},
      {"Sticky links", "", &Metrics::links, false, &Metrics::links},
      {"Tunnelled", "Bodies that passed through a static or kinematic one", &Metrics::tunnelled,
       true, nullptr},
      {"Embedded", "Bodies that stay over 2 mm deep in another", &Metrics::embedded, true, nullptr},
      {"Stuck splinters", "Splinters embedded in each other", &Metrics::stuck_splinters, true,
       &Metrics::splinters},
      {"Over budget",
       "How often a group of bodies ran into one of the engine's limits, and was solved less "
       "exactly",
       &Metrics::over_budget, true, &Metrics::over_budget},
  });
  const session::Session& session = lab.session();
  const std::size_t variants = session.runs().size();
  const float column = em(variants > 3 ? 2.9F : 3.6F);
  const auto cell = [&](std::size_t variant, std::string_view words, Color color) {
    const Rect line = item_rect();
    const float right = ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x -
                        column * static_cast<float>(variants - 1 - variant);
    draw_text({line.low, {right, line.high.y}}, 1, fitted(words, column - em(0.2F)), color);
  };
  heading("Now");
  for (std::size_t i = 0; i < session.variants().size(); ++i) {
    const UseFont font(Font::small);
    const std::string& label = session.variants()[i].label;
    cell(i, label.substr(label.rfind(' ') + 1), variant_color(session, i));
  }
  for (const Count& count : counts) {
    bool needed = count.needs == nullptr;
    for (std::size_t i = 0; i < variants && !needed; ++i) {
      needed = lab.frame(i).metrics.*count.needs > 0;
    }
    if (!needed) continue;
    text(count.label, colors::muted);
    tooltip(count.help);
    for (std::size_t i = 0; i < variants; ++i) {
      const int value = lab.frame(i).metrics.*count.value;
      cell(i, std::to_string(value), count.is_fault && value > 0 ? colors::bad : colors::text);
    }
  }
}

class ScenePanel final : public Panel {
 public:
  ScenePanel(Lab& lab, Form& form, Navigation& navigation)
      : lab_(lab), form_(form), navigation_(navigation) {}

  Badge badge() const override {
    return {"Scene", "What to watch, and what to try first", Icon::scene};
  }

  void draw() override {
    {
      const UseFont font(Font::title);
      paragraph(title_of(lab_.scene()), colors::text);
    }
    if (!lab_.scene().description.empty()) paragraph(reflowed(lab_.scene().description));
    draw_expectations(lab_);
    draw_parameters(lab_, form_, navigation_);
    draw_counts(lab_);
  }

 private:
  Lab& lab_;
  Form& form_;
  Navigation& navigation_;
};

}  // namespace

std::unique_ptr<Panel> make_scene_panel(Lab& lab, Form& form, Navigation& navigation) {
  return std::make_unique<ScenePanel>(lab, form, navigation);
}

}  // namespace impactlab::ui
