#include "impactlab/record/destination.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "impactlab/files/inputs.hpp"
#include "impactlab/platform/disk.hpp"

namespace impactlab::record {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const fs::path& path, const std::string& cause) {
  throw std::runtime_error(fmt::format("cannot write {}: {}", path.string(), cause));
}

}  // namespace

Workspace::Workspace(const fs::path& folder, const fs::path& purpose) {
  std::error_code error;
  path_ = platform::make_scratch_folder(folder, error);
  if (error) cannot_write(purpose, error.message());
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path writable_file(const fs::path& path) {
  files::refuse_input(path);
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return path;
  if (!fs::is_regular_file(path, ignored)) cannot_write(path, "it is not an ordinary file");
  return fs::is_symlink(path, ignored) ? fs::canonical(path) : path;
}

void publish(const fs::path& finished, const fs::path& path) {
  std::error_code error = platform::sync(finished);
  if (!error) fs::rename(finished, path, error);
  if (error) cannot_write(path, error.message());
}

}  // namespace impactlab::record
