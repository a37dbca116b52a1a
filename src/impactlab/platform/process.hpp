#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "impactlab/platform/disk.hpp"
#include "impactlab/platform/job.hpp"

namespace impactlab::platform {

int process_id();

/// A running program, started without a shell and in a process group of its own, so that Ctrl-C at
/// the terminal does not reach it. It is killed with this object.
class Process {
 public:
  struct Exit {
    int status = 0;
    std::string signal;  ///< In words, if one ended it.

    bool is_clean() const { return status == 0 && signal.empty(); }
  };

  /// The program is looked for on the PATH. `environment` adds NAME=VALUE to this process's.
  /// Throws std::system_error.
  explicit Process(std::vector<std::string> arguments, Priority priority = Priority::normal,
                   std::vector<std::string> environment = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// To its standard input. Returns false if it no longer reads.
  [[nodiscard]] bool write(std::string_view bytes);

  /// Ends its input and waits for it.
  Exit wait();

  /// What it has written to its standard output and error.
  std::string output() const;
  std::string errors() const;

 private:
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  int id_ = 0;
};

}  // namespace impactlab::platform
