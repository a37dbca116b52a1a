#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/scene/scene.hpp"

namespace impactlab::scene {

inline constexpr std::uintmax_t max_file_bytes = 64U << 20U;

/// A `--set KEY=VALUE`. The value is TOML or a bare word. Names in a key may be listed with commas,
/// as in `body.left,right.mass`.
struct Override {
  std::string key;
  std::string value;

  /// Splits KEY=VALUE.
  static Override parse(std::string_view text);
};

// All of these throw files::InputError, with the file, the line and the cause.

/// Loads a built-in scene or a file with all that it extends, applies the overrides in order, and
/// checks the result. `files_read` receives the files on disk that went into it, even on failure,
/// and `warnings` a line for each key that has no effect.
Scene load(const std::string& name_or_path, const std::vector<Override>& overrides = {},
           std::vector<std::filesystem::path>* files_read = nullptr,
           std::vector<std::string>* warnings = nullptr);

/// The same for the text of a scene file; `source` names it in messages.
Scene parse(std::string_view text, const std::string& source = "scene",
            const std::vector<Override>& overrides = {});

/// A changed copy, checked as a whole.
Scene with(Scene scene, const std::vector<Override>& overrides);

/// Changes one key in place, checking the value but not the scene as a whole.
void assign(Scene& scene, const Override& change);

}  // namespace impactlab::scene
