#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace impactlab::files {

/// A file that takes its name only once it is whole: until `commit`, bytes go to a temporary name
/// beside it, and an earlier file stays as it was. A device or a pipe is written directly.
/// Failures throw std::runtime_error with the path and the cause.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  std::FILE* file_ = nullptr;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace impactlab::files
