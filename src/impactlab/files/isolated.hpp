#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace impactlab::files {

struct Budget {
  std::uintmax_t cpu_seconds = 0;
  std::uintmax_t megabytes = 0;  ///< Beyond what the program already has.
};

/// Runs a parser that cannot be trusted with damaged input in a child process, and returns the
/// bytes that it returns. Gives nothing if it crashes or exceeds its budget. An exception that it
/// throws comes back as an InputError with the same text.
std::optional<std::string> run_isolated(const std::function<std::string()>& parser,
                                        const Budget& budget);

}  // namespace impactlab::files
