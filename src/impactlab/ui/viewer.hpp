#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "impactlab/scene/loader.hpp"

namespace impactlab::ui {

struct ViewerOptions {
  std::string scene;  ///< A built-in name, a scene file or a replay.
  std::vector<scene::Override> overrides;
  std::string compare;  ///< KEY=A,B,...
  int threads = 0;
  bool paused = false;
  std::filesystem::path state_file;  ///< Written after every frame, unless empty.
};

/// Runs until the window is closed. Throws files::InputError, before it opens one, for bad input,
/// and std::runtime_error if there can be no window.
void run_viewer(const ViewerOptions& options);

}  // namespace impactlab::ui
