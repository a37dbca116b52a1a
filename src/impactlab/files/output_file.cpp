#include "impactlab/files/output_file.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "impactlab/files/inputs.hpp"
#include "impactlab/platform/process.hpp"

namespace impactlab::files {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path, Replace replace) : path_(std::move(path)) {
  if (replace == Replace::no_input) refuse_input(path_);
  std::error_code ignored;
  if (fs::exists(path_, ignored) && !fs::is_regular_file(path_, ignored)) {
    file_ = std::fopen(path_.c_str(), "wbe");
  } else {
    // Renaming over a link would replace the link, not the file that it names.
    if (fs::is_symlink(path_, ignored)) path_ = fs::weakly_canonical(path_);
    static std::atomic<unsigned> serial = 0;
    temporary_ =
        path_.parent_path() / fmt::format(".impactlab-{}-{}.tmp", platform::process_id(), serial++);
    file_ = std::fopen(temporary_.c_str(), "wbxe");
  }
  if (file_ == nullptr) fail();
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void OutputFile::commit() {
  if (std::fflush(file_) != 0) fail();
  if (!temporary_.empty()) {
    errno = platform::sync(temporary_).value();
    if (errno != 0) fail();
  }
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), path_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  const std::string cause = std::generic_category().message(errno);
  throw std::runtime_error(fmt::format("cannot write {}: {}", path_.string(), cause));
}

void write_file(const fs::path& path, std::string_view bytes, Replace replace) {
  OutputFile file(path, replace);
  file.write(bytes);
  file.commit();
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

}  // namespace impactlab::files
