#pragma once

#include <stdexcept>
#include <string>

namespace impactlab::files {

/// Where a piece of input came from: a line of a file, a whole file, or an option.
struct Location {
  std::string source;
  int line = 0;  ///< From 1; 0 where lines do not apply.

  std::string text() const { return source + (line > 0 ? ":" + std::to_string(line) : ""); }
};

/// Something that the user gave us is wrong. The program exits with status 2; any other exception
/// is a failure while running, status 1.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  InputError(const Location& where, const std::string& cause)
      : std::runtime_error(where.text() + ": " + cause) {}
};

}  // namespace impactlab::files
