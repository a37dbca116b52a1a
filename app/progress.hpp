#pragma once

#include <chrono>
#include <string>

namespace impactlab::app {

/// A bar on standard error, with the time left. Where that is not a terminal, it prints a line for
/// each tenth instead.
class ProgressBar {
 public:
  /// `unit` is what is counted, such as "runs".
  ProgressBar(std::size_t total, std::string unit);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(std::size_t done);

 private:
  using Clock = std::chrono::steady_clock;

  std::size_t total_;
  std::string unit_;
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_shown_;
  std::size_t tenths_shown_ = 0;
};

}  // namespace impactlab::app
