#pragma once

#include "impactlab/capture/encoding.hpp"

class btDynamicsWorld;

namespace impactlab::capture::detail {

/// The time of the world's last step on the game's clock, which is the sum of the times that the
/// game has passed. The world lags behind it by what Bullet keeps for the next call.
class Clock {
 public:
  explicit Clock(const btDynamicsWorld& world);

  /// Returns whether the world took a step.
  bool advance(double elapsed);
  /// With the time, the number of steps and their length.
  const BlockHead& now() const { return now_; }

 private:
  const btDynamicsWorld& world_;
  BlockHead now_{.step_length = 1.0F / 60};
  double remainder_ = 0;
  /// The time is counted in steps from when their rate last changed, so that no error adds up.
  double rate_ = 0;
  double rate_since_ = 0;
  double steps_at_rate_ = 0;
};

}  // namespace impactlab::capture::detail
