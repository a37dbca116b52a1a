#include <fmt/core.h>

#include <atomic>
#include <future>

#include "impactlab/ui/file_dialog.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

namespace fs = std::filesystem;

/// Work on another thread, which ends with a sentence for the user.
class Job {
 public:
  struct Result {
    std::string message;
    bool failed = false;
  };

  Job(std::string title, std::function<Result(const replay::Progress&)> work)
      : title_(std::move(title)),
        result_(std::async(std::launch::async, [this, work = std::move(work)]() -> Result {
          try {
            return work([this](double done) {
              done_ = done;
              return !cancelled_;
            });
          } catch (const std::exception& error) {
            return {error.what(), true};
          }
        })) {}
  ~Job() { cancel(); }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  void cancel() { cancelled_ = true; }
  double done() const { return done_; }
  std::string caption() const { return fmt::format("{}: {:.0f}%", title_, 100 * done()); }

  std::optional<Result> take() {
    if (result_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return std::nullopt;
    return result_.get();
  }

 private:
  std::string title_;
  std::atomic<double> done_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::future<Result> result_;  ///< Last, since its destructor waits for the thread.
};

Job::Result verify_file(const fs::path& path, const replay::Progress& progress) {
  const replay::Replay replay(path);
  sim::Simulation simulation(replay.scene(), 1);
  const replay::Verification result = replay::verify(replay, simulation, progress);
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
  Badge badge() const override {
    return {"Replay", "Save this run, or open a saved one", Icon::save};
  }

  std::vector<Shortcut> shortcuts() override {
    return {{"Ctrl+Shift+R", "Save a replay", [this](Context& context) { ask_to_save(context); }}};
  }

  void draw(Context& context) override {
    const session::Session& session = context.session();
    heading(session.is_replay() ? "This replay" : "This run");
    if (!session.variants().empty()) fact("Variant", session.variants()[context.focus].label);
    const session::Track& track = session.track(context.focus);
    fact("Length", format_number(track.end_time(), "s"));
    fact("Steps", std::to_string(track.timeline().last().step));
    fact("Commands", std::to_string(track.script().size()));
    fact("Events", std::to_string(track.events().size()));
    paragraph(
        "A replay is one file with the scene, all that you did, the camera's path and the frames. "
        "It plays the same in later releases, and you can branch from any moment of it.");

    if (job_) {
      progress_bar(job_->done(), job_->caption());
      if (button("Cancel", "Stops, and changes no file", Emphasis::normal, -1)) job_->cancel();
      return;
    }
    if (button("Save replay", "From the start to the last step (Ctrl+Shift+R)", Emphasis::primary,
               -1)) {
      ask_to_save(context);
    }
    if (button("Open replay", "Or drop one on the window", Emphasis::normal, -1)) {
      open_dialog_.show(FileDialog::Purpose::open, "Open a replay", last_file_, extensions());
    }
    draw_last_file();
  }

  void update(Context& context) override {
    if (const auto path = save_dialog_.draw()) save(context, *path);
    if (const auto path = open_dialog_.draw()) open(context, *path);
    if (!job_) return;
    context.status = job_->caption();
    const auto result = job_->take();
    if (!result) return;
    job_.reset();
    last_result_ = *result;
    if (result->failed) {
      context.complain(result->message);
    } else {
      context.notify(result->message);
    }
  }

  bool open_file(Context& context, const fs::path& path) override {
    if (!replay::is_replay(path)) return false;
    open(context, path);
    return true;
  }

  bool may_quit(Context& context) override {
    if (!job_ || !saving_) return true;
    context.notify(
        "The replay is still being saved. Wait for it, or cancel it on the Replay page.");
    return false;
  }

 private:
  static std::vector<std::string> extensions() { return {std::string(replay::replay_extension)}; }

  void draw_last_file() {
    if (last_file_.empty()) return;
    heading("Last file");
    paragraph(last_file_.string(), colors::text);
    if (button("Verify", "Simulates it again and compares every step", Emphasis::normal, -1)) {
      saving_ = false;
      job_.emplace("Verifying", [path = last_file_](const replay::Progress& progress) {
        return verify_file(path, progress);
      });
    }
    paragraph(last_result_.message, last_result_.failed ? colors::bad : colors::good);
  }

  void ask_to_save(Context& context) {
    if (job_) return;
    // Otherwise the run would grow while the user thinks of a name.
    context.later([&context] { context.session().paused = true; });
    const fs::path name = fs::path(context.scene().name).stem().concat(replay::replay_extension);
    save_dialog_.show(FileDialog::Purpose::save, "Save the replay", last_file_.parent_path() / name,
                      extensions());
  }

  void save(Context& context, const fs::path& path) {
    last_file_ = path;
    saving_ = true;
    job_.emplace("Saving the replay",
                 [path, recording = context.session().recording(context.focus)](
                     const replay::Progress& progress) -> Job::Result {
                   if (!replay::save_replay(path, recording, 1, progress))
                     return {"Saving was cancelled."};
                   return {fmt::format("Saved {} ({:.2f} MB)", path.string(),
                                       static_cast<double>(fs::file_size(path)) / 1e6)};
                 });
  }

  void open(Context& context, const fs::path& path) {
    context.open(std::make_shared<const replay::Replay>(path));
    last_file_ = path;
    last_result_ = {};
  }

  FileDialog save_dialog_;
  FileDialog open_dialog_;
  fs::path last_file_;
  Job::Result last_result_;
  bool saving_ = false;
  std::optional<Job> job_;
};

}  // namespace

std::unique_ptr<Panel> make_replay_panel() {
  return std::make_unique<ReplayPanel>();
}

}  // namespace impactlab::ui
