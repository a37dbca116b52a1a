#pragma once

#include <memory>

namespace impactlab::platform {

/// While one lives, Ctrl-C and a termination signal are noted instead of ending the program. The
/// same signal a second time ends it.
class Interruption {
 public:
  Interruption();
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  bool requested() const;

 private:
  struct Handlers;
  std::unique_ptr<Handlers> earlier_;
};

}  // namespace impactlab::platform
