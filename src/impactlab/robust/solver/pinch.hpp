#pragma once

#include <vector>

#include "impactlab/robust/core/state.hpp"

namespace impactlab::robust::detail {

/// A kinematic body that presses bodies against something that does not give way. Not every contact
/// can hold then, so the kinematic body's does not: it pushes with a bounded force and overlaps,
/// and what it squeezes out of a wedge leaves little faster than it moves.
class Pinch {
 public:
  /// Notes that `obstacle`, which is not dynamic, pushes a body along `normal` at `point`. `depth`
  /// is how far they overlap.
  void note(const State& state, int obstacle, const BodyState& now, const Vec3& point,
            const Vec3& normal, double depth);

  bool is_pinching() const;

  /// The most that a kinematic body may give `mass` in `duration`.
  double greatest_impulse(const State& state, double mass, double duration) const;

  /// Slows a body that the wedge would shoot out. `before` is the speed that it had, or may have,
  /// of its own.
  void limit_escape(Twist& velocity, const Body& body, double before) const;

 private:
  struct Push {
    int obstacle;
    Vec3 normal;
    bool drives;
  };

  std::vector<Push> pushes_;
  double speed_ = 0;  ///< Of the kinematic bodies, where they touch.
  bool is_deep_ = false;
};

/// Scales a velocity so that no part of the body is faster than `speed`. A jointed body is left
/// alone, since it would part from its neighbours.
void limit_speed(Twist& velocity, const Body& body, double speed);

/// A body that is squeezed out may leave this much faster than what pushes it, in m/s.
inline constexpr double escape_speed = 0.3;

}  // namespace impactlab::robust::detail
