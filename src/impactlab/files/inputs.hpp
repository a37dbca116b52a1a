#pragma once

#include <filesystem>
#include <span>

namespace impactlab::files {

/// While one lives, the program remembers each file that it takes as input, and no output may
/// replace one of those, by whatever name or link it is reached. There is one at a time.
class InputGuard {
 public:
  InputGuard();
  ~InputGuard();
  InputGuard(const InputGuard&) = delete;
  InputGuard& operator=(const InputGuard&) = delete;
};

/// Each reader of a user's file calls this.
void note_input(const std::filesystem::path& path);

/// Forgets all inputs but these, as when the viewer opens another scene.
void keep_only_inputs(std::span<const std::filesystem::path> paths);

/// Each writer calls this. Throws InputError if `output` is one of the inputs.
void refuse_input(const std::filesystem::path& output);

}  // namespace impactlab::files
