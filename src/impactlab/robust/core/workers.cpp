#include "impactlab/robust/core/workers.hpp"

#ifdef IMPACTLAB_TBB
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#endif

#include <cfenv>
#include <exception>
#include <optional>

namespace impactlab::robust::detail {
namespace {

/// That of the thread which creates it.
class FloatEnvironment {
 public:
  FloatEnvironment() { std::fegetenv(&environment_); }

  void apply() const {
    std::fesetenv(&environment_);
    std::fesetround(rounding_);  // MinGW's environment leaves out that of SSE.
  }

 private:
  std::fenv_t environment_{};
  int rounding_ = std::fegetround();
};

}  // namespace

#ifdef IMPACTLAB_TBB
struct Workers::Arena : tbb::task_arena {
  explicit Arena(int threads) : task_arena(threads) {
    if (threads > tbb::info::default_concurrency()) {
      oversubscription.emplace(tbb::global_control::max_allowed_parallelism, threads);
    }
  }

  /// Without it, oneTBB starts no more threads than there are cores.
  std::optional<tbb::global_control> oversubscription;
};
#else
struct Workers::Arena {};
#endif

Workers::Workers(int threads) : threads_(threads) {}

Workers::~Workers() = default;

void Workers::run(int count, const std::function<void(int)>& task, [[maybe_unused]] Shares shares) {
  // A game's scheduler may not allow a loop within a loop, so the inner one stays on its thread.
  if (lender_ && !is_lender_busy_.exchange(true)) {
    run_on_borrowed(count, task);
    return;
  }
#ifdef IMPACTLAB_TBB
  if (!lender_ && threads_ <= 0) threads_ = tbb::info::default_concurrency();
  if (!lender_ && threads_ > 1) {
    if (!arena_) arena_ = std::make_unique<Arena>(threads_);
    if (shares == Shares::even) {
      arena_->execute([&] { tbb::parallel_for(0, count, task, tbb::static_partitioner()); });
    } else {
      arena_->execute([&] { tbb::parallel_for(0, count, task); });
    }
    return;
  }
#endif
  for (int i = 0; i < count; ++i) task(i);
}

// As oneTBB does, this gives every task the caller's rounding and treatment of denormals, and
// brings an exception back to the caller.
void Workers::run_on_borrowed(int count, const std::function<void(int)>& task) {
  const FloatEnvironment callers;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  const auto work = [&](int begin, int end) {
    const FloatEnvironment own;
    callers.apply();
    try {
      for (int i = begin; i < end; ++i) task(i);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
    own.apply();
  };
  lender_(count, std::cref(work));
  is_lender_busy_ = false;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace impactlab::robust::detail
