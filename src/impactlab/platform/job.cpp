#include "impactlab/platform/job.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

namespace impactlab::platform {

void lower_priority() {
  // On Linux this lowers the one thread.
  setpriority(PRIO_PROCESS, gettid(), background_niceness);
}

std::size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace impactlab::platform
