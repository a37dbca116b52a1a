#include "impactlab/platform/watcher.hpp"

#include <utility>

namespace impactlab::platform {

void Watcher::watch(std::vector<std::filesystem::path> paths) {
  paths_ = std::move(paths);
  reported_ = seen_ = look();
}

bool Watcher::poll() {
  const std::vector<Stamp> before = std::exchange(seen_, look());
  if (seen_ != before || seen_ == reported_) return false;
  reported_ = seen_;
  return true;
}

std::vector<Watcher::Stamp> Watcher::look() const {
  std::vector<Stamp> stamps;
  stamps.reserve(paths_.size());
  std::error_code missing;  // which gives a stamp of its own
  for (const std::filesystem::path& path : paths_) {
    stamps.push_back({std::filesystem::last_write_time(path, missing),
                      std::filesystem::file_size(path, missing)});
  }
  return stamps;
}

}  // namespace impactlab::platform
