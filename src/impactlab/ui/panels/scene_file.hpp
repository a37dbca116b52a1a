#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "impactlab/files/watcher.hpp"
#include "impactlab/ui/context.hpp"
#include "impactlab/ui/file_dialog.hpp"

namespace impactlab::ui {

/// Keeps the open scene in step with the disk: reads it again when an editor saves it, saves the
/// user's changes, and asks before they are lost by quitting.
class SceneFile {
 public:
  /// Call it in every frame.
  void update(Context& context);

  bool has_changes() const { return has_changes_; }
  /// Why the file could not be read again; empty if it could.
  const std::string& problem() const { return problem_; }

  /// Saves in place if the lab wrote the file, and otherwise asks for a name.
  void save(Context& context, bool then_quit = false);
  void save_as(const Context& context);
  /// Returns true at once if there is nothing to lose; otherwise it asks.
  bool may_quit();

 private:
  void settle(const Context& context);
  void reload(Context& context);
  void write(Context& context, const std::filesystem::path& path);
  void draw_question(Context& context);

  files::Watcher watcher_;
  std::chrono::steady_clock::time_point polled_;
  FileDialog dialog_;
  std::optional<scene::Scene> unchanged_;  ///< As opened, with any overrides, or as last saved.
  std::string problem_;
  std::uint64_t openings_ = 0;
  std::uint64_t revision_ = 0;
  bool has_changes_ = false;
  bool asking_ = false;
  bool quits_after_saving_ = false;
};

}  // namespace impactlab::ui
