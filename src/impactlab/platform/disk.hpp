#pragma once

#include <cstdio>
#include <filesystem>
#include <system_error>

namespace impactlab::platform {

/// An open file, socket or pipe of the system's, closed with this object.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  ~Descriptor();
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// Waits until a file or folder is on the disk. Some file systems report a full disk only then.
std::error_code sync(const std::filesystem::path& path);

/// Makes a hidden folder with a name of its own, and returns its absolute path.
std::filesystem::path make_scratch_folder(const std::filesystem::path& parent,
                                          std::error_code& error);

/// Locks a file or folder until the descriptor is closed or the process ends, however it ends.
/// Gives no descriptor if it is locked already.
Descriptor try_lock(const std::filesystem::path& path);

bool is_terminal(std::FILE* stream);

}  // namespace impactlab::platform
