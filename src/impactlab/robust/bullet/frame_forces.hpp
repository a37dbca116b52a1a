#pragma once

#include "impactlab/robust/bullet/links.hpp"
#include "impactlab/robust/core/state.hpp"

namespace impactlab::robust::detail {

/// Gravity and the game's forces, which in Bullet last for a frame: one call of `stepSimulation`.
///
/// Bullet forgets the forces of a frame that is too short for a step. Here the next step gets the
/// mean of the frames since the last one, weighted by their lengths.
class FrameForces {
 public:
  FrameForces(const State& state, Links& links) : state_(state), links_(links) {}

  void begin_frame(double length);
  /// Adds each awake body's weight to its forces.
  void apply_gravity();
  /// Where `apply_gravity` was not called, the game's forces are all there is.
  void begin_step();
  /// Clears the forces of the bodies that may have any.
  void clear();

  bool has_stepped() const { return has_stepped_; }

  double short_time = 0;  ///< The length of the frames since the last step.

 private:
  void remember_short_frame();
  void blend_short_frames();

  const State& state_;
  Links& links_;
  double frame_length_ = 0;
  bool has_gravity_ = false;
  bool has_stepped_ = false;
};

}  // namespace impactlab::robust::detail
