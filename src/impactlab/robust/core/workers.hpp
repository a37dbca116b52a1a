#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "impactlab/robust/core/compiler.hpp"

namespace impactlab::robust::detail {

/// Starts to bring an item, or its first `bytes`, into the cache.
template <std::size_t bytes = 1024, class Item>
void prefetch(const Item& item) {
  constexpr std::size_t cache_line = 64;
  for (std::size_t offset = 0; offset < std::min(bytes, sizeof(Item)); offset += cache_line) {
    ROBUST_PREFETCH(reinterpret_cast<const char*>(&item) + offset);
  }
}

/// Spreads loops over threads. The work is cut into the same chunks for any number of threads,
/// and a loop of one chunk never leaves the calling thread.
class Workers {
 public:
  explicit Workers(int threads);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  /// Calls `work(begin, end)`, on any threads, for ranges that make up 0 to `count`, and returns
  /// when all are done. It is never called from within its own work.
  using Lender = std::function<void(int count, const std::function<void(int, int)>& work)>;

  /// Uses the game's threads in place of our own, or our own again if `lender` is empty.
  void borrow(Lender lender) { lender_ = std::move(lender); }

  /// Even shares give each thread the same chunks every time, so that they stay in its cache.
  enum class Shares : char { stolen, even };

  /// Calls `work(begin, end)` for each chunk.
  template <class Work>
  void chunks(std::size_t size, int chunk, const Work& work, Shares shares = Shares::stolen) {
    const int count = static_cast<int>(size);
    if (count > chunk) {
      const auto one = [&](int i) { work(i * chunk, std::min(count, (i + 1) * chunk)); };
      run((count + chunk - 1) / chunk, std::cref(one), shares);
    } else if (count > 0) {
      work(0, count);
    }
  }

  template <class Work>
  void each(std::size_t size, int chunk, const Work& work) {
    chunks(size, chunk, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) work(i);
    });
  }

  /// Calls `work(index, results)`, and returns all results in the order of their indices.
  template <class Result, class Work>
  std::vector<Result> collect(std::size_t size, int chunk, const Work& work) {
    std::vector<std::vector<Result>> parts((size + chunk - 1) / chunk);
    chunks(size, chunk, [&](int begin, int end) {
      std::vector<Result>& part = parts[begin / chunk];
      for (int i = begin; i < end; ++i) work(i, part);
    });
    if (parts.size() == 1) return std::move(parts.front());
    std::vector<Result> all;
    for (const auto& part : parts) all.insert(all.end(), part.begin(), part.end());
    return all;
  }

 private:
  void run(int count, const std::function<void(int)>& task, Shares shares);
  void run_on_borrowed(int count, const std::function<void(int)>& task);

  struct Arena;
  std::unique_ptr<Arena> arena_;
  int threads_;
  Lender lender_;
  std::atomic<bool> is_lender_busy_ = false;
};

}  // namespace impactlab::robust::detail
