#pragma once

#include <cstdint>

namespace impactlab::stepping {

/// How a frame's wall-clock time becomes steps. Only the first keeps both real time and
/// repeatability; the others are here to be compared with it.
enum class Policy : std::uint8_t {
  accumulator,     ///< Whole fixed steps, with the remainder carried over.
  round_up,        ///< Enough fixed steps to cover the frame. Runs fast.
  frame_time,      ///< One step as long as the frame. Differs from run to run.
  bullet_default,  ///< As `stepSimulation(dt)`: at most one step of 1/60 s. Runs slow.
};

struct Settings {
  Policy policy = Policy::accumulator;
  double step_hz = 60;
  double speed = 1;             ///< Simulated seconds per second of wall time.
  double max_frame_time = 0.1;  ///< Of a longer frame, the rest is dropped. Seconds.
};

/// What to do for one frame.
struct Plan {
  int steps = 0;
  double step_length = 0;  ///< Seconds.
  double blend = 1;        ///< Where to draw, from the second-last step (0) to the last (1).
};

/// Turns wall-clock time into steps. It reads no clock itself.
class Stepper {
 public:
  Settings settings;  ///< May change between frames.

  Plan advance(double frame_time);

  /// Says that `steps` of the last plan were not taken, because the frame ran out of time.
  void skip(int steps);

  /// Forgets the remainder and the totals.
  void reset();

  double wall_time() const { return wall_time_; }
  /// The wall time that was never simulated.
  double dropped_time() const { return dropped_time_; }

 private:
  Plan accumulate(double elapsed, double step_length);

  double remainder_ = 0;
  double step_length_ = 0;
  double wall_time_ = 0;
  double dropped_time_ = 0;
};

}  // namespace impactlab::stepping
