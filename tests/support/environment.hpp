#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace impactlab::test {

std::filesystem::path source_folder();
std::filesystem::path build_folder();

/// How many seeds or trials to run: `full` under `scripts/test --full`, otherwise `quick`.
int trials(int quick, int full);

std::string read_file(const std::filesystem::path& path);

/// The first block of code in this language on a page of the manual, such as "library.md".
std::string code_block(std::string_view page, std::string_view language);

/// An empty folder that is deleted with this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return (path_ / name).string(); }

  /// Writes a file here and returns its path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

}  // namespace impactlab::test
