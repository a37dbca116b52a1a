#include "impactlab/platform/disk.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

namespace impactlab::platform {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

std::error_code sync(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return {!file || fsync(file.get()) != 0 ? errno : 0, std::generic_category()};
}

std::filesystem::path make_scratch_folder(const std::filesystem::path& parent,
                                          std::error_code& error) {
  std::string name = std::filesystem::absolute(parent / ".impactlab-XXXXXX").string();
  error.assign(mkdtemp(name.data()) == nullptr ? errno : 0, std::generic_category());
  return error ? "" : name;
}

Descriptor try_lock(const std::filesystem::path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file && flock(file.get(), LOCK_EX | LOCK_NB) == 0) return file;
  return Descriptor();
}

bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0;
}

}  // namespace impactlab::platform
