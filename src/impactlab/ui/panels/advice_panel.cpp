#include <fmt/core.h>
#include <imgui.h>

#include <future>

#include "impactlab/analysis/check.hpp"
#include "impactlab/exchange/export.hpp"
#include "impactlab/exchange/import.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/files/text.hpp"
#include "impactlab/ui/file_dialog.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_findings_shown = 40;
constexpr std::size_t longest_preview = 6000;

/// The scene of the variant that was last clicked.
scene::Scene scene_in_focus(const Context& context) {
  const auto& variants = context.session().variants();
  return variants.empty() ? context.scene()
                          : scene::with(context.scene(), variants[context.focus].overrides);
}

class AdvicePanel final : public Panel {
 public:
  Badge badge() const override {
    return {"Advice", "The pitfalls that this scene will meet, and the scene as C++", Icon::advice};
  }

  void draw(Context& context) override {
    refresh(context);
    const auto& variants = context.session().variants();
    const auto profile = static_cast<std::size_t>(context.scene().world.fixes.profile);
    heading(fmt::format("Pitfalls in {}", variants.empty() ? scene::profile_names.at(profile)
                                                           : variants[context.focus].label));
    draw_findings(context);
    heading("Take it to your game");
    draw_code(context);
  }

  void update(Context& context) override {
    if (const auto folder = export_dialog_.draw()) {
      left_out_ = exchange::export_project(scene_in_focus(context), *folder);
      context.notify(fmt::format("Wrote a CMake project to {}", folder->string()));
    }
    if (const auto path = import_dialog_.draw()) {
      files::write_file(*path, imported_.text);
      context.open(path->string());
      if (!imported_.left_out.empty())
        context.notify("The top of the scene file lists what was left out.");
      imported_ = {};
    }
  }

  bool open_file(Context& /*context*/, const fs::path& path) override {
    if (files::lowercase(path.extension().string()) != ".bullet") return false;
    imported_ = exchange::import_bullet(path);
    import_dialog_.show(FileDialog::Purpose::save, "Save the imported scene",
                        fs::path(path).replace_extension(".toml"), {".toml"});
    return true;
  }

 private:
  /// A check builds the whole world, so it runs beside the window, one at a time.
  void refresh(const Context& context) {
    if (pending_.valid()) {
      if (pending_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
      findings_ = pending_.get();
    }
    const std::pair wanted(context.revision(), context.focus);
    if (checked_ == wanted) return;
    checked_ = wanted;
    if (std::exchange(openings_, context.openings()) != context.openings()) {
      findings_.reset();
      left_out_.clear();
      copied_.clear();
    }
    pending_ = std::async(std::launch::async,
                          [scene = scene_in_focus(context)] { return analysis::check(scene); });
  }

  void draw_findings(Context& context) const {
    if (!findings_) {
      paragraph("Checking...");
      return;
    }
    if (findings_->empty()) paragraph("None found in how the scene starts.", colors::good);
    if (const int lost = context.frame().metrics.tunnelled; lost > 0) {
      paragraph(fmt::format("In this run, {} {} tunnelled so far.", lost,
                            lost == 1 ? "body has" : "bodies have"),
                colors::bad);
    }
    for (std::size_t index = 0; index < std::min(findings_->size(), most_findings_shown); ++index) {
      ImGui::PushID(static_cast<int>(index));
      draw_finding(context, (*findings_)[index]);
      ImGui::PopID();
    }
    if (findings_->size() > most_findings_shown) {
      paragraph(fmt::format("`impactlab check` lists all {}.", findings_->size()));
    }
  }

  static void draw_finding(Context& context, const analysis::Finding& finding) {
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
        context.set(change.key, change.value);
      }
      ImGui::SameLine();
    }
    if (button("Select", "Selects the body")) context.selection = {.body = finding.bodies.front()};
    ImGui::Spacing();
  }

  void draw_code(Context& context) {
    const Selection& selection = context.selection;
    const auto offer = [&](std::string_view label, const std::string& help, auto write) {
      if (!button(label, help, Emphasis::normal, -1)) return;
      context.attempt([&] {
        copied_ = write(scene_in_focus(context));
        ImGui::SetClipboardText(copied_.c_str());
        context.notify("Copied the C++ to the clipboard");
      });
    };
    if (!selection.body.empty()) {
      offer("Copy body as C++", "The set-up of " + selection.body,
            [&](const auto& scene) { return exchange::body_as_cpp(scene, selection.body); });
    }
    if (!selection.joint.empty()) {
      offer("Copy joint as C++", "The set-up of " + selection.joint,
            [&](const auto& scene) { return exchange::joint_as_cpp(scene, selection.joint); });
    }
    offer("Copy world as C++", "The world's set-up and its step", exchange::world_as_cpp);
    if (button("Export project", "A CMake project with every body and joint", Emphasis::normal,
               -1)) {
      export_dialog_.show(FileDialog::Purpose::save, "Name the project's folder",
                          fs::path(context.scene().name).stem().concat("_cpp"));
    }
    if (selection.body.empty() && selection.joint.empty())
      paragraph("Select a body or a joint to copy it.");
    if (!left_out_.empty() && section("Left out of the project", true)) {
      for (const std::string& line : left_out_) paragraph(line);
    }
    if (!copied_.empty() && section("On the clipboard", true)) {
      const UseFont font(Font::small);
      paragraph(std::string_view(copied_).substr(0, longest_preview));
    }
  }

  std::optional<std::pair<std::uint64_t, std::size_t>> checked_;
  std::uint64_t openings_ = 0;
  std::future<std::vector<analysis::Finding>> pending_;
  std::optional<std::vector<analysis::Finding>> findings_;

  std::string copied_;
  std::vector<std::string> left_out_;
  FileDialog export_dialog_;
  FileDialog import_dialog_;
  exchange::Imported imported_;
};

}  // namespace

std::unique_ptr<Panel> make_advice_panel() {
  return std::make_unique<AdvicePanel>();
}

}  // namespace impactlab::ui
