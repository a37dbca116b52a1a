#pragma once

#include <LinearMath/btThreads.h>

#include "impactlab/robust/core/workers.hpp"

namespace impactlab::robust::detail {

/// Empty for a null scheduler.
inline Workers::Lender threads_of(btITaskScheduler* scheduler) {
  using Work = std::function<void(int, int)>;
  struct Loop : btIParallelForBody {
    explicit Loop(const Work& given) : work(given) {}
    void forLoop(int begin, int end) const override { work(begin, end); }
    const Work& work;
  };
  if (scheduler == nullptr) return {};
  return
      [scheduler](int count, const Work& work) { scheduler->parallelFor(0, count, 1, Loop(work)); };
}

}  // namespace impactlab::robust::detail
