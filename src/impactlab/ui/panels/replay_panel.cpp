#include <fmt/core.h>

#include "impactlab/platform/job.hpp"
#include "impactlab/ui/document.hpp"
#include "impactlab/ui/file_dialog.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/panels/bake_section.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

namespace fs = std::filesystem;

/// How saving or verifying went, as a sentence for the user.
struct Verdict {
  std::string message;
  bool failed = false;
};

Verdict verify_file(const fs::path& path, platform::Progress& progress) {
  const replay::Replay replay(path);
  sim::Simulation simulation(replay.scene(), 1);
  const replay::Verification result = replay::verify(replay, simulation, std::ref(progress));
  if (result.cancelled) return {"Verifying was cancelled."};
  const std::string name = path.filename().string();
  if (!result.divergence) {
    return {fmt::format("Verified: all {} steps of {} repeat exactly.", replay.steps(), name)};
  }
  return {fmt::format("{} first differs at step {} ({:.4g} s). {}", name, result.divergence->step,
                      result.divergence->time, result.divergence->detail),
          true};
}

class ReplayPanel final : public Panel {
 public:
  ReplayPanel(Lab& lab, Document& document, const Selection& selection, Markup& markup,
              Notices& notices)
      : lab_(lab),
        document_(document),
        markup_(markup),
        notices_(notices),
        bake_(lab, document, selection, markup, notices) {}

  Badge badge() const override {
    return {"Replay", "Save this run, bake it to glTF, or open a saved one", Icon::save};
  }

  std::vector<Shortcut> shortcuts() override {
    return {{"Ctrl+Shift+R", "Save a replay", [this] { ask_to_save(); }},
            {"Ctrl+Shift+B", "Bake the run to glTF", [this] { bake_.ask(); }}};
  }

  void draw() override {
    const session::Session& session = lab_.session();
    if (session.is_capture()) return bake_.draw();
    heading(session.is_replay() ? "This replay" : "This run");
    if (!session.variants().empty()) fact("Variant", session.variants()[lab_.focus].label);
    const session::Track& track = session.track(lab_.focus);
    fact("Length", format_number(track.end_time(), "s"));
    fact("Steps", std::to_string(track.timeline().last().step));
    fact("Commands", std::to_string(track.script().size()));
    fact("Events", std::to_string(track.events().size()));
    paragraph(
        "A replay is one file with the scene, all that you did, the camera's path and the frames. "
        "It plays the same in later releases, and you can branch from any moment of it.");

    if (job_.is_pending()) {
      progress_bar(job_.done(), caption());
      if (button("Cancel", "Stops, and changes no file", Emphasis::normal, -1)) job_.cancel();
      return;
    }
    if (button("Save replay", "From the start to the last step (Ctrl+Shift+R)", Emphasis::primary,
               -1)) {
      ask_to_save();
    }
    if (button("Open replay", "Or drop one on the window", Emphasis::normal, -1)) {
      open_dialog_.show(FileDialog::Purpose::open, "Open a replay", last_file_, extensions());
    }
    draw_last_file();
    bake_.draw();
  }

  void update() override {
    bake_.update();
    if (const auto path = save_dialog_.draw()) save(*path);
    if (const auto path = open_dialog_.draw()) open(*path);
    if (!job_.is_pending()) return;
    markup_.status = caption();
    const auto result = job_.take();
    if (!result) return;
    last_result_ = *result;
    if (result->failed) {
      notices_.complain(result->message);
    } else {
      notices_.notify(result->message);
    }
  }

  bool open_file(const fs::path& path) override {
    if (!replay::is_replay(path)) return false;
    open(path);
    return true;
  }

  bool may_quit() override {
    if (bake_.is_busy()) {
      notices_.notify("Baking is under way. Wait for it, or stop it on the Replay page.");
      return false;
    }
    if (!job_.is_pending() || !saving_) return true;
    notices_.notify(
        "The replay is still being saved. Wait for it, or cancel it on the Replay page.");
    return false;
  }

 private:
  static std::vector<std::string> extensions() { return {std::string(replay::replay_extension)}; }

  std::string caption() const {
    return fmt::format("{}: {:.0f}%", saving_ ? "Saving the replay" : "Verifying",
                       100 * job_.done());
  }

  void draw_last_file() {
    if (last_file_.empty()) return;
    heading("Last file");
    paragraph(last_file_.string(), colors::text);
    if (button("Verify", "Simulates it again and compares every step", Emphasis::normal, -1)) {
      saving_ = false;
      job_.start([path = last_file_](platform::Progress& progress) {
        return verify_file(path, progress);
      });
    }
    paragraph(last_result_.message, last_result_.failed ? colors::bad : colors::good);
  }

  void ask_to_save() {
    if (lab_.session().is_capture())
      return notices_.notify("A capture is saved already. Branch from it to make a replay.");
    if (job_.is_pending()) return;
    // Otherwise the run would grow while the user thinks of a name.
    lab_.pause();
    const fs::path name = fs::path(lab_.scene().name).stem().concat(replay::replay_extension);
    save_dialog_.show(FileDialog::Purpose::save, "Save the replay", last_file_.parent_path() / name,
                      extensions());
  }

  void save(const fs::path& path) {
    last_file_ = path;
    saving_ = true;
    job_.start([path, recording = lab_.session().recording(lab_.focus)](
                   platform::Progress& progress) -> Verdict {
      if (!replay::save_replay(path, recording, 1, std::ref(progress)))
        return {"Saving was cancelled."};
      return {fmt::format("Saved {} ({:.2f} MB)", path.string(),
                          static_cast<double>(fs::file_size(path)) / 1e6)};
    });
  }

  void open(const fs::path& path) {
    document_.open(path.string());
    last_file_ = path;
    last_result_ = {};
  }

  Lab& lab_;
  Document& document_;
  Markup& markup_;
  Notices& notices_;
  BakeSection bake_;
  FileDialog save_dialog_;
  FileDialog open_dialog_;
  fs::path last_file_;
  Verdict last_result_;
  bool saving_ = false;
  platform::Job<Verdict> job_;
};

}  // namespace

std::unique_ptr<Panel> make_replay_panel(Lab& lab, Document& document, const Selection& selection,
                                         Markup& markup, Notices& notices) {
  return std::make_unique<ReplayPanel>(lab, document, selection, markup, notices);
}

}  // namespace impactlab::ui
