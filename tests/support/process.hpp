#pragma once

#include <sys/types.h>

#include <csignal>
#include <string>
#include <vector>

#include "support/environment.hpp"

namespace impactlab::test {

using Arguments = std::vector<std::string>;

struct Outcome {
  int status = 0;  ///< The exit status, or 128 plus the signal that ended the process.
  std::string output;
  std::string errors;
};

/// A child process, started without a shell and ended with this object.
class Process {
 public:
  /// `environment` holds NAME=VALUE to set a variable, or NAME to remove it. The process starts in
  /// `folder`, or else in an empty one.
  explicit Process(const Arguments& command, const Arguments& environment = {},
                   const std::filesystem::path& folder = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  std::string output_so_far() const;
  std::string errors_so_far() const;
  void send(int signal) const;
  Outcome wait();

 private:
  ScratchFolder scratch_;
  pid_t id_ = 0;
};

/// The path of the built program.
std::string program();

/// Runs the built program to its end, with no display.
Outcome run_impactlab(Arguments arguments);

}  // namespace impactlab::test
