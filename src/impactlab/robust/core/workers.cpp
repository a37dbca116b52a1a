#include "impactlab/robust/core/workers.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <optional>

namespace impactlab::robust::detail {

struct Workers::Arena : tbb::task_arena {
  explicit Arena(int threads) : task_arena(threads) {
    if (threads > tbb::info::default_concurrency()) {
      oversubscription.emplace(tbb::global_control::max_allowed_parallelism, threads);
    }
  }

  /// Without it, oneTBB starts no more threads than there are cores.
  std::optional<tbb::global_control> oversubscription;
};

Workers::Workers(int threads) : threads_(threads) {}

Workers::~Workers() = default;

void Workers::run(int count, const std::function<void(int)>& task, Shares shares) {
  if (threads_ != 1 && !arena_) {
    if (threads_ <= 0) threads_ = tbb::info::default_concurrency();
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
