#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "impactlab/platform/disk.hpp"
#include "impactlab/platform/job.hpp"
#include "impactlab/scene/scene.hpp"

namespace impactlab::ui {

/// A copy of a scene with unsaved edits, in a folder of its own under XDG_STATE_HOME. The window
/// that writes it holds a lock on that folder, so a copy that nobody has locked was left by a
/// window that crashed or was killed.
class Draft {
 public:
  /// The newest of those that were left behind, now locked; nothing if there is none.
  static std::unique_ptr<Draft> find_abandoned();

  /// Writes a scene in the background, unless the last one is still being written. Returns whether
  /// it took it. Throws what made the last writing fail.
  bool keep(const scene::Scene& scene, const std::string& source);
  /// Throws that too, as soon as it is known.
  void check();
  /// Deletes the copy. Destroying a Draft does not.
  void discard();

  std::filesystem::path scene_file() const { return folder_ / "scene.toml"; }
  /// The built-in name or the absolute path of the scene that was being edited.
  std::string source() const;

 private:
  std::filesystem::path folder_;
  platform::Descriptor lock_;
  platform::Job<void> writing_;
};

}  // namespace impactlab::ui
