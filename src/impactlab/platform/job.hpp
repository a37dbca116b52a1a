#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <future>
#include <optional>
#include <utility>

namespace impactlab::platform {

/// Work in the `background` yields to the window when all cores are busy.
enum class Priority : std::uint8_t { normal, background };
inline constexpr int background_niceness = 10;

/// Of the calling thread, which cannot raise it again.
void lower_priority();

std::size_t usable_cores();

/// What a job's work and its owner tell each other.
class Progress {
 public:
  /// Takes the share of the work that is done, from 0 to 1. Returns whether to go on.
  bool operator()(double share) {
    done = share;
    return !cancelled;
  }

  std::atomic<double> done = 0;
  std::atomic<bool> cancelled = false;
};

/// Work on a thread of its own, with progress, cancellation and a result. Destroying a job, or
/// starting another in it, cancels the work and waits for it; work that must not be cut short does
/// not look at its Progress.
template <class Result>
class Job {
 public:
  Job() = default;
  ~Job() { cancel(); }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// `work` takes a `Progress&` and returns a Result.
  template <class Work>
  void start(Work work, Priority priority = Priority::normal) {
    abandon();
    progress_.done = 0;
    progress_.cancelled = false;
    result_ = std::async(std::launch::async,
                         [this, work = std::move(work), priority]() mutable -> Result {
                           if (priority == Priority::background) lower_priority();
                           return work(progress_);
                         });
  }

  /// From its start until its result is taken.
  bool is_pending() const { return result_.valid(); }
  double done() const { return progress_.done; }

  void cancel() { progress_.cancelled = true; }
  /// Cancels the work, waits for it, and forgets its result.
  void abandon() {
    cancel();
    result_ = {};
  }
  bool is_cancelled() const { return progress_.cancelled; }

  /// Whether no work is under way, waiting for that no longer than `patience`.
  bool has_ended(std::chrono::milliseconds patience = {}) const {
    return !is_pending() || result_.wait_for(patience) == std::future_status::ready;
  }

  /// Waits for the result of a pending job, or throws what the work threw.
  Result finish() { return result_.get(); }
  /// The same, but nothing unless it is there already.
  std::optional<Result> take() {
    if (!is_pending() || !has_ended()) return std::nullopt;
    return finish();
  }

 private:
  Progress progress_;
  std::future<Result> result_;  ///< Last, since its destructor waits for the thread.
};

}  // namespace impactlab::platform
