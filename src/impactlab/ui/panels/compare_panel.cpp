#include <fmt/core.h>

#include <array>

#include "impactlab/ui/display.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

struct Suggestion {
  std::string_view label;
  std::string_view list;
};

constexpr auto suggestions = std::to_array<Suggestion>({
    {"Profiles", "world.profile=stock,recipe,robust"},
    {"Step rates", "world.step_hz=30,60,240"},
    {"Seeds", "seed=1,2,3,4"},
});

std::vector<std::string> lines_of(const std::vector<analysis::Variant>& variants) {
  std::vector<std::string> lines;
  for (const analysis::Variant& variant : variants) {
    std::string& line = lines.emplace_back();
    for (const scene::Override& change : variant.overrides) {
      line += fmt::format("{}{}={}", line.empty() ? "" : "; ", change.key, change.value);
    }
  }
  return lines;
}

void draw_earlier_run(Lab& lab) {
  const session::Session& session = lab.session();
  heading("With the earlier run");
  if (!session.variants().empty()) {
    paragraph("Not while variants are compared.");
    return;
  }
  bool rerun = session.rerun_on_change;
  if (toggle("Run again on each change", rerun, "From the start, with the same throws")) {
    lab.later([rerun](session::Session& live) { live.rerun_on_change = rerun; });
  }
  if (session.previous() == nullptr) {
    paragraph(
        "Rewind and change something, or switch this on. The run that is left behind stays as a "
        "ghost, and as faint curves in the plots.");
    return;
  }
  if (!session.previous()->is_rebuilding()) {
    const scene::Scene& earlier = session.previous()->simulation().scene();
    for (const scene::Override& change : session::differences(lab.scene(), earlier)) {
      if (session.effect_of(change.key) == session::Edit::Effect::presentation) continue;
      fact(change.key, "was " + fitted(change.value, em(15)));
    }
  }
  if (button("Clear the ghost", "(G)")) {
    lab.later([](session::Session& live) { live.forget_previous(); });
  }
}

class ComparePanel final : public Panel {
 public:
  ComparePanel(Lab& lab, Display& display) : lab_(lab), display_(display) {}

  Badge badge() const override {
    return {"Compare", "Variants side by side, or this run beside the last", Icon::compare};
  }

  void draw() override {
    const std::vector<std::string> running = lines_of(lab_.session().variants());
    if (!running.empty() && running != running_) lines_ = running;
    running_ = running;

    heading("Variants");
    paragraph(
        "They run in lockstep, and every throw goes to all. Right-click any parameter to "
        "compare its values.");
    for (const Suggestion& suggestion : suggestions) {
      if (&suggestion != suggestions.data()) ImGui::SameLine();
      if (button(suggestion.label, suggestion.list)) {
        lines_ = lines_of(analysis::parse_variants(suggestion.list));
        start();
      }
    }
    ImGui::Spacing();
    draw_lines();

    const bool is_running = lines_ == running_;
    if (button(is_running ? "End the comparison" : "Compare these", {},
               is_running ? Emphasis::normal : Emphasis::primary, -1)) {
      start(is_running);
    }
    static constexpr std::array<std::string_view, 2> ways{"Side by side", "As ghosts"};
    int way = display_.overlaid ? 1 : 0;
    if (segments("way", way, ways)) display_.overlaid = way == 1;
    draw_earlier_run(lab_);
  }

 private:
  void start(bool with_none = false) const {
    lab_.later(
        [lines = with_none ? std::vector<std::string>{} : lines_](session::Session& session) {
          std::vector<analysis::Variant> variants;
          variants.reserve(lines.size());
          for (const std::string& line : lines) variants.push_back(analysis::parse_variant(line));
          session.compare(std::move(variants));
        });
  }

  void draw_lines() {
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      const IdScope scope(i);
      ImGui::Dummy({em(0.7F), ImGui::GetFrameHeight()});
      ImGui::GetWindowDrawList()->AddCircleFilled(im(item_rect().center()), em(0.28F),
                                                  series_color(i));
      ImGui::SameLine();
      ImGui::SetNextItemWidth(-ImGui::GetFrameHeight() - em(0.25F));
      if (ImGui::InputTextWithHint("##line", "KEY=VALUE; KEY=VALUE", &lines_[i],
                                   ImGuiInputTextFlags_EnterReturnsTrue)) {
        start();
      }
      probe(fmt::format("Variant {}", i + 1));
      tooltip("KEY=VALUE as for --set; several with semicolons between");
      ImGui::SameLine(0, 0);
      ImGui::BeginDisabled(lines_.size() <= 2);
      if (icon_button(Icon::close, fmt::format("Remove variant {}", i + 1), "Remove")) {
        lines_.erase(lines_.begin() + static_cast<std::ptrdiff_t>(i));
      }
      ImGui::EndDisabled();
    }
    if (lines_.size() < analysis::most_variants && button("Add a variant", {}, Emphasis::quiet)) {
      lines_.push_back(lines_.back());
    }
  }

  Lab& lab_;
  Display& display_;
  std::vector<std::string> lines_ = lines_of(analysis::profile_variants());
  std::vector<std::string> running_;
};

}  // namespace

std::unique_ptr<Panel> make_compare_panel(Lab& lab, Display& display) {
  return std::make_unique<ComparePanel>(lab, display);
}

}  // namespace impactlab::ui
