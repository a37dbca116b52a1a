#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "impactlab/session/session.hpp"

namespace impactlab::debugger {
class CaptureFile;
}

namespace impactlab::ui {

/// Where a scene came from.
struct Source {
  std::string name;  ///< A built-in name, or the path of a scene, a replay or a capture.
  std::vector<scene::Override> overrides;
  std::vector<std::filesystem::path> files;  ///< Those on disk that went into it.
  bool is_replay = false;                    ///< Or a capture.
  std::vector<std::string> warnings;         ///< Of keys that have no effect.
  /// Also for a scene that was branched from it, with what that scene lacks.
  std::shared_ptr<debugger::CaptureFile> capture;
  std::vector<std::string> left_out;
};

struct Loaded {
  scene::Scene scene;
  scene::Scene file;  ///< The same without the overrides.
};

/// Reads a scene, and sets the source's `files` even if that fails. Throws files::InputError.
Loaded load_source(Source& source);

struct Opened {
  std::unique_ptr<session::Session> session;
  Source source;
};

/// Starts a session of a scene or a replay. With no `compare`, a scene's own `panel.compare`
/// applies, unless an override sets its key. Throws files::InputError.
Opened open_source(Source source, const std::string& compare,
                   const session::SessionOptions& options);

}  // namespace impactlab::ui
