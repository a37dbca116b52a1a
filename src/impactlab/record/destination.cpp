#include "impactlab/record/destination.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <stdexcept>

namespace impactlab::record {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const fs::path& path, const std::string& cause) {
  throw std::runtime_error(fmt::format("cannot write {}: {}", path.string(), cause));
}

std::string cause_of(int error) {
  return std::generic_category().message(error);
}

}  // namespace

Workspace::Workspace(const fs::path& folder, const fs::path& purpose) {
  std::string name = fs::absolute(folder / ".impactlab-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) cannot_write(purpose, cause_of(errno));
  path_ = name;
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path writable_file(const fs::path& path) {
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return path;
  if (!fs::is_regular_file(path, ignored)) cannot_write(path, "it is not an ordinary file");
  return fs::is_symlink(path, ignored) ? fs::canonical(path) : path;
}

void publish(const fs::path& finished, const fs::path& path) {
  // Some file systems report a full disk only now.
  const int file = open(finished.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = file < 0 || fsync(file) != 0 ? errno : 0;
  if (file >= 0) close(file);
  if (error != 0) cannot_write(path, cause_of(error));
  if (std::rename(finished.c_str(), path.c_str()) != 0) cannot_write(path, cause_of(errno));
}

fs::path partial_name(const fs::path& path) {
  return unused_name(path.parent_path() /
                     (path.stem().string() + ".partial" + path.extension().string()));
}

fs::path unused_name(const fs::path& path) {
  fs::path name = path;
  std::error_code ignored;
  for (int number = 2; fs::exists(name, ignored); ++number) {
    name = path.parent_path() /
           fmt::format("{}-{}{}", path.stem().string(), number, path.extension().string());
  }
  return name;
}

}  // namespace impactlab::record
