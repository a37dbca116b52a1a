#pragma once

#include <memory>
#include <span>
#include <vector>

#include "impactlab/platform/job.hpp"
#include "impactlab/session/player.hpp"

namespace impactlab::session {

/// Spare simulations of one run, parked at earlier moments. A Bullet world cannot be copied or
/// restored bit for bit, so a branch in the past takes one of these rather than start from nothing.
/// They are brought forward in the background, one at a time.
class Checkpoints {
 public:
  /// A span of simulated time in which one should be parked.
  struct Place {
    double earliest;
    double latest;
  };

  /// The scene must outlive it.
  Checkpoints(const scene::Scene& scene, int threads) : scene_(scene), threads_(threads) {}

  /// Works towards one at each place, the first place first. The script must be final up to all of
  /// them. Returns whether work remains.
  bool tend(std::span<const Place> places, const Script& script);

  /// The latest that has not passed `time`; null if there is none.
  std::unique_ptr<Player> take(double time);
  /// Parks one, unless it is null.
  void give(std::unique_ptr<Player> player);

 private:
  void stop();
  std::unique_ptr<Player> remove_latest(double time, std::span<const Player* const> spared);

  const scene::Scene& scene_;
  int threads_;
  std::vector<std::unique_ptr<Player>> parked_;  ///< In order of time.
  double goal_ = 0;                              ///< Of the job.
  platform::Job<std::unique_ptr<Player>> job_;
};

}  // namespace impactlab::session
