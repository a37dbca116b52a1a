#pragma once

#include <glm/vec3.hpp>

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "impactlab/platform/job.hpp"
#include "impactlab/scene/scene.hpp"

namespace impactlab::analysis {

/// What a measure's path led to. Both are empty if that run had no such thing.
struct Reading {
  std::string text;
  std::optional<double> number;  ///< Flags read as 0 or 1.
};

/// What to read off each run.
struct Probe {
  std::vector<std::string> measures;
  /// `bodies.NAME` or `projectiles.NAME`, whose path is kept; or empty.
  std::string followed;
};

struct RunResult {
  std::vector<Reading> readings;  ///< One for each measure.
  std::string failure;            ///< Why the run did not reach its end, if it did not.
  std::vector<glm::vec3> path;    ///< Of the followed centre, without the points on straight parts.
  std::optional<glm::vec3> first_hit;
  std::vector<std::string> warnings;  ///< As in sim::Simulation.
};

/// Runs many scenes on threads of its own, from construction until it is done or destroyed.
class Runs {
 public:
  /// Makes a run's scene, on any thread. If it throws, that run has failed.
  using SceneMaker = std::function<scene::Scene(std::size_t run)>;

  /// `threads` is 0 for all cores.
  Runs(std::size_t count, SceneMaker make_scene, Probe probe, int threads,
       platform::Priority priority);
  ~Runs();
  Runs(const Runs&) = delete;
  Runs& operator=(const Runs&) = delete;

  /// Null until that run is done; from then on it does not change.
  const RunResult* row(std::size_t run) const;
  std::size_t rows_done() const { return rows_done_; }

  /// Runs under way stop at their next step and get no row.
  void cancel();
  /// Whether every thread has ended, waiting for that no longer than `patience`.
  bool has_ended(std::chrono::milliseconds patience = {}) const;

 private:
  void work(int threads, const platform::Progress& progress);
  std::optional<RunResult> measure(std::size_t run, int threads,
                                   const platform::Progress& progress) const;

  SceneMaker make_scene_;
  Probe probe_;
  std::atomic<std::size_t> next_run_ = 0;
  std::atomic<std::size_t> rows_done_ = 0;
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<const RunResult>> rows_;
  std::deque<platform::Job<void>> workers_;  ///< Last, so that they end before the rest goes.
};

}  // namespace impactlab::analysis
