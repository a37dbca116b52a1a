#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace impactlab::platform {

/// Notices that files were saved, by their times and sizes. That also works where an editor
/// replaces a file rather than writing to it, and on a network drive.
class Watcher {
 public:
  /// Takes these files, which need not exist, as they are now.
  void watch(std::vector<std::filesystem::path> paths);

  /// True once for each change, at the first call that finds the files as the call before left
  /// them, so that one which is still being written is left alone.
  bool poll();

 private:
  struct Stamp {
    std::filesystem::file_time_type time;
    std::uintmax_t size;
    bool operator==(const Stamp&) const = default;
  };

  std::vector<Stamp> look() const;

  std::vector<std::filesystem::path> paths_;
  std::vector<Stamp> reported_;
  std::vector<Stamp> seen_;
};

}  // namespace impactlab::platform
