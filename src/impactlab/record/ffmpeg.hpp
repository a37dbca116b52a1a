#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "impactlab/platform/process.hpp"

namespace impactlab::record {

/// A running ffmpeg, which Ctrl-C does not stop before it has finished the file. It is killed with
/// this object. Failures throw std::runtime_error with what ffmpeg said.
class Ffmpeg {
 public:
  /// `purpose` is the file that messages name. In the `background` it yields to other work.
  Ffmpeg(std::vector<std::string> arguments, std::string purpose, bool background = false);
  /// What ffmpeg prints for an option such as `-encoders`.
  static std::string ask(const std::string& option, const std::string& purpose);

  void write(std::span<const std::uint8_t> bytes);
  /// Ends its input and waits for it.
  void finish();

 private:
  [[noreturn]] void fail(const platform::Process::Exit& exit) const;

  std::string purpose_;
  platform::Process process_;
};

}  // namespace impactlab::record
