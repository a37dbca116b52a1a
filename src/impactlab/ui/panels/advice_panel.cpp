#include <fmt/core.h>
#include <imgui.h>

#include "impactlab/analysis/check.hpp"
#include "impactlab/exchange/export.hpp"
#include "impactlab/exchange/import.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/files/text.hpp"
#include "impactlab/platform/job.hpp"
#include "impactlab/ui/document.hpp"
#include "impactlab/ui/file_dialog.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/selection.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_findings_shown = 40;
constexpr std::size_t longest_preview = 6000;

/// The scene of the variant that was last clicked.
scene::Scene scene_in_focus(const Lab& lab) {
  const auto& variants = lab.session().variants();
  return variants.empty() ? lab.scene() : scene::with(lab.scene(), variants[lab.focus].overrides);
}

class AdvicePanel final : public Panel {
 public:
  AdvicePanel(Lab& lab, Document& document, Selection& selection, Notices& notices)
      : lab_(lab), document_(document), selection_(selection), notices_(notices) {}

  Badge badge() const override {
    return {"Advice", "The pitfalls that this scene will meet, and the scene as C++", Icon::advice};
  }

  void draw() override {
    refresh();
    const auto& variants = lab_.session().variants();
    const auto profile = static_cast<std::size_t>(lab_.scene().world.fixes.profile);
    heading(fmt::format("Pitfalls in {}", variants.empty() ? scene::profile_names.at(profile)
                                                           : variants[lab_.focus].label));
    draw_findings();
    heading("Take it to your game");
    draw_code();
  }

  void update() override {
    if (const auto folder = export_dialog_.draw()) {
      left_out_ = exchange::export_project(scene_in_focus(lab_), *folder);
      notices_.notify(fmt::format("Wrote a CMake project to {}", folder->string()));
    }
    if (const auto path = import_dialog_.draw()) {
      files::write_file(*path, imported_.text);
      document_.open(path->string());
      if (!imported_.left_out.empty())
        notices_.notify("The top of the scene file lists what was left out.");
      imported_ = {};
    }
  }

  bool open_file(const fs::path& path) override {
    if (files::lowercase(path.extension().string()) != ".bullet") return false;
    imported_ = exchange::import_bullet(path);
    import_dialog_.show(FileDialog::Purpose::save, "Save the imported scene",
                        fs::path(path).replace_extension(".toml"), {".toml"});
    return true;
  }

 private:
  /// A check builds the whole world, so it runs beside the window, one at a time.
  void refresh() {
    if (auto found = check_.take()) findings_ = std::move(found);
    if (check_.is_pending()) return;
    const std::pair wanted(lab_.revision(), lab_.focus);
    if (checked_ == wanted) return;
    checked_ = wanted;
    if (std::exchange(openings_, lab_.openings()) != lab_.openings()) {
      findings_.reset();
      left_out_.clear();
      copied_.clear();
    }
    check_.start(
        [scene = scene_in_focus(lab_)](platform::Progress&) { return analysis::check(scene); });
  }

  void draw_findings() {
    if (!findings_) {
      paragraph("Checking...");
      return;
    }
    if (findings_->empty()) paragraph("None found in how the scene starts.", colors::good);
    if (const int lost = lab_.frame().metrics.tunnelled; lost > 0) {
      paragraph(fmt::format("In this run, {} {} tunnelled so far.", lost,
                            lost == 1 ? "body has" : "bodies have"),
                colors::bad);
    }
    for (std::size_t index = 0; index < std::min(findings_->size(), most_findings_shown); ++index) {
      ImGui::PushID(static_cast<int>(index));
      draw_finding((*findings_)[index]);
      ImGui::PopID();
    }
    if (findings_->size() > most_findings_shown) {
      paragraph(fmt::format("`impactlab check` lists all {}.", findings_->size()));
    }
  }

  void draw_finding(const analysis::Finding& finding) {
    if (!section(fmt::format("{}: {}", analysis::title(finding.kind), finding.bodies.front()),
                 true))
      return;
    paragraph(finding.message, colors::text);
    paragraph(finding.fix);
    if (!finding.remedy.empty()) {
      const scene::Override& change = finding.remedy.front();
      if (button("Apply fix",
                 fmt::format("Sets {} to {}; Ctrl+Z undoes it", change.key, change.value),
                 Emphasis::primary)) {
        lab_.set(change.key, change.value);
      }
      ImGui::SameLine();
    }
    if (button("Select", "Selects the body"))
      selection_.set({scene::Item::body, finding.bodies.front()});
    ImGui::Spacing();
  }

  void draw_code() {
    const auto offer = [&](std::string_view label, const std::string& help, auto write) {
      if (!button(label, help, Emphasis::normal, -1)) return;
      notices_.attempt([&] {
        copied_ = write(scene_in_focus(lab_));
        ImGui::SetClipboardText(copied_.c_str());
        notices_.notify("Copied the C++ to the clipboard");
      });
    };
    if (!selection_.body().empty()) {
      offer("Copy body as C++", "The set-up of " + selection_.body(),
            [&](const auto& scene) { return exchange::body_as_cpp(scene, selection_.body()); });
    }
    if (!selection_.joint().empty()) {
      offer("Copy joint as C++", "The set-up of " + selection_.joint(),
            [&](const auto& scene) { return exchange::joint_as_cpp(scene, selection_.joint()); });
    }
    offer("Copy world as C++", "The world's set-up and its step", exchange::world_as_cpp);
    if (button("Export project", "A CMake project with every body and joint", Emphasis::normal,
               -1)) {
      export_dialog_.show(FileDialog::Purpose::save, "Name the project's folder",
                          fs::path(lab_.scene().name).stem().concat("_cpp"));
    }
    if (selection_.body().empty() && selection_.joint().empty())
      paragraph("Select a body or a joint to copy it.");
    if (!left_out_.empty() && section("Left out of the project", true)) {
      for (const std::string& line : left_out_) paragraph(line);
    }
    if (!copied_.empty() && section("On the clipboard", true)) {
      const UseFont font(Font::small);
      paragraph(std::string_view(copied_).substr(0, longest_preview));
    }
  }

  Lab& lab_;
  Document& document_;
  Selection& selection_;
  Notices& notices_;
  std::optional<std::pair<std::uint64_t, std::size_t>> checked_;
  std::uint64_t openings_ = 0;
  platform::Job<std::vector<analysis::Finding>> check_;
  std::optional<std::vector<analysis::Finding>> findings_;

  std::string copied_;
  std::vector<std::string> left_out_;
  FileDialog export_dialog_;
  FileDialog import_dialog_;
  exchange::Imported imported_;
};

}  // namespace

std::unique_ptr<Panel> make_advice_panel(Lab& lab, Document& document, Selection& selection,
                                         Notices& notices) {
  return std::make_unique<AdvicePanel>(lab, document, selection, notices);
}

}  // namespace impactlab::ui
