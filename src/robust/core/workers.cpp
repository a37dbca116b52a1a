#include "impactlab/robust/core/workers.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace impactlab::robust::detail {

struct Workers::Arena : tbb::task_arena {
  using task_arena::task_arena;
};

Workers::Workers(int threads) : threads_(threads) {}

Workers::~Workers() = default;

void Workers::run(int count, const std::function<void(int)>& task, Shares shares) {
  if (threads_ != 1 && !arena_) {
    const int cores = tbb::info::default_concurrency();
    threads_ = threads_ > 0 ? std::min(threads_, cores) : cores;
    arena_ = std::make_unique<Arena>(threads_);
  }
  if (threads_ == 1) {
    for (int i = 0; i < count; ++i) task(i);
  } else if (shares == Shares::even) {
    arena_->execute([&] { tbb::parallel_for(0, count, task, tbb::static_partitioner()); });
  } else {
    arena_->execute([&] { tbb::parallel_for(0, count, task); });
  }
}

}  // namespace impactlab::robust::detail
