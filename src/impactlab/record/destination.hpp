#pragma once

#include <filesystem>

namespace impactlab::record {

/// A hidden folder beside the file that is being made, deleted with this object. Work is finished
/// there and then renamed, so an earlier file is only ever replaced by a whole one.
class Workspace {
 public:
  /// Throws std::runtime_error, naming `purpose`, if `folder` cannot be written to.
  Workspace(const std::filesystem::path& folder, const std::filesystem::path& purpose);
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  /// Absolute.
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// The file that `path` stands for, through any link. Throws if it is a folder, a device or an
/// input.
std::filesystem::path writable_file(const std::filesystem::path& path);

/// Gives a finished file or folder its name, once it is safely on disk.
void publish(const std::filesystem::path& finished, const std::filesystem::path& path);

}  // namespace impactlab::record
