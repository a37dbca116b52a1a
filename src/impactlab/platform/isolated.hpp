#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace impactlab::platform {

struct Budget {
  std::uintmax_t cpu_seconds = 0;
  std::uintmax_t megabytes = 0;  ///< Beyond what the program needs to start.
};

/// A parser that cannot be trusted with damaged input. Each run starts this program afresh, and
/// that process parses and ends before it reaches `main`, so any program that links the parser can
/// run it. Define one at namespace scope, and keep the parser from other globals of ours, which may
/// not have been constructed yet.
class IsolatedParser {
 public:
  using Parse = std::string (*)(const std::string& request);

  struct Answer {
    std::string bytes;  ///< What the parser returned, or the text of what it threw.
    bool threw = false;
  };

  IsolatedParser(const char* name, Parse parse) noexcept;

  /// Nothing if it crashes or exceeds its budget.
  std::optional<Answer> run(const std::string& request, const Budget& budget) const;

 private:
  const char* name_;
};

}  // namespace impactlab::platform
