#include "impactlab/platform/quiet_errors.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace impactlab::platform {

QuietErrors::QuietErrors() : saved_(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)) {
  const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  if (saved_ && nowhere) dup2(nowhere.get(), STDERR_FILENO);
}

QuietErrors::~QuietErrors() {
  if (saved_) dup2(saved_.get(), STDERR_FILENO);
}

}  // namespace impactlab::platform
