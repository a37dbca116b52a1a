#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "impactlab/platform/job.hpp"
#include "impactlab/platform/watcher.hpp"
#include "impactlab/ui/draft.hpp"
#include "impactlab/ui/file_dialog.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/source.hpp"

namespace impactlab::ui {

/// The file behind the open scene. It opens, reads again and saves, and sees to it that no edit is
/// lost: it asks before leaving them, and keeps a draft of them against a crash.
class Document {
 public:
  /// `lab` already holds the session of `source`.
  Document(Source source, Lab& lab, Notices& notices);

  const Source& source() const { return source_; }
  bool has_changes() const { return has_changes_; }
  bool is_loading() const { return opening_.is_pending() || reading_.is_pending(); }
  /// Why the file could not be read again; empty if it could.
  const std::string& problem() const { return problem_; }

  /// Opens a built-in scene, a scene file or a replay in the background.
  void open(std::string name_or_path, bool paused = false);
  /// The same for whatever `make` gives.
  void open(std::function<Opened()> make);
  /// Saves in place if the lab wrote the file, and otherwise asks for a name.
  void save();
  void save_as();
  /// Calls `close` at the end of the frame, or once the user has saved the edits or given them up.
  void quit(std::function<void()> close) { leave(std::move(close), true); }

  /// Call it in every frame, within ImGui's.
  void update(const Rect& view);

 private:
  struct Reading {
    Source source;
    std::optional<Loaded> loaded;
    std::string problem;
  };
  enum class Question : std::uint8_t { leaving, reloading };

  void settle(const scene::Scene& unchanged);
  void look_for_changes();
  void keep_draft();
  void watch_files();
  void take_reading(Reading reading);
  void reload(const Reading& reading);
  void write(const std::filesystem::path& path);
  void leave(std::function<void()> then, bool quits);
  void go_on();
  void restore();

  // In document_prompts.cpp.
  void draw_questions();
  void draw_offer(const Rect& view);

  Lab& lab_;
  Notices& notices_;
  Source source_;
  scene::Scene unchanged_;  ///< As opened, with any overrides, or as last saved.
  std::uint64_t revision_ = 0;
  bool has_changes_ = false;
  std::string problem_;

  std::unique_ptr<Draft> draft_ = std::make_unique<Draft>();
  std::unique_ptr<Draft> abandoned_ = Draft::find_abandoned();
  bool draft_is_stale_ = false;
  bool warned_of_draft_ = false;

  platform::Watcher watcher_;
  std::chrono::steady_clock::time_point polled_;
  platform::Job<Opened> opening_;
  platform::Job<Reading> reading_;
  bool restoring_ = false;  ///< What is being opened is the abandoned draft.

  FileDialog dialog_;
  std::optional<Question> question_;  ///< That is to open in this frame.
  std::function<void()> then_;        ///< What waits for the answer.
  bool quits_ = false;
  std::optional<Reading> newer_;  ///< The file as it is now, while that waits for the answer.
};

}  // namespace impactlab::ui
