#pragma once

#include <chrono>

namespace impactlab::sim {

/// Adds its own lifetime, in milliseconds, to a total.
class Stopwatch {
 public:
  explicit Stopwatch(float& total) : total_(total) {}
  ~Stopwatch() {
    total_ +=
        std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start_).count();
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;

 private:
  float& total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace impactlab::sim
