#pragma once

#include "impactlab/platform/disk.hpp"

namespace impactlab::platform {

/// While it lives, whatever the process writes to its standard error is discarded.
class QuietErrors {
 public:
  QuietErrors();
  ~QuietErrors();
  QuietErrors(const QuietErrors&) = delete;
  QuietErrors& operator=(const QuietErrors&) = delete;

 private:
  Descriptor saved_;
};

}  // namespace impactlab::platform
