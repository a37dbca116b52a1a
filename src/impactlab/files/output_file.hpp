#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string_view>

namespace impactlab::files {

/// Only the editor saves over a file that the program has read.
enum class Replace : std::uint8_t { no_input, any };

/// A file that takes its name only once it is whole: until `commit`, bytes go to a temporary name
/// beside it, and an earlier file stays as it was. A device or a pipe is written directly.
/// Failures throw std::runtime_error with the path and the cause, and a refusal to replace an
/// input throws InputError.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path, Replace replace = Replace::no_input);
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

void write_file(const std::filesystem::path& path, std::string_view bytes,
                Replace replace = Replace::no_input);

/// `clip.partial.mp4` for `clip.mp4`, or `clip.partial-2.mp4` and so on if that is taken.
std::filesystem::path partial_name(const std::filesystem::path& path);

/// `path`, or else the first of `stem-2.ext`, `stem-3.ext`... that is not taken.
std::filesystem::path unused_name(const std::filesystem::path& path);

}  // namespace impactlab::files
