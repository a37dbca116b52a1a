#pragma once

#include <optional>

#include "impactlab/robust/core/math.hpp"

namespace impactlab::robust::detail {

/// How a body resists turning, about its own axes.
struct Inertia {
  Vec3 inverse{0};
  /// Whether it keeps its angular momentum as it turns; otherwise its angular velocity.
  bool tumbles = false;
  int least = 0;  ///< The axes, by their moments.
  int middle = 1;
  int greatest = 2;

  static Inertia of(const Vec3& inverse, bool gyroscopic);

  /// The angular velocity after turning `from` one orientation `to` another with no torque. Its
  /// energy never exceeds that of `spin`.
  Vec3 carried(const Vec3& spin, const Mat3& from, const Mat3& to) const;
};

/// Turning with no torque, which keeps both angular momentum and energy.
class Tumble {
 public:
  Tumble() = default;
  /// `duration` is the longest time that will be asked for.
  Tumble(const Inertia& inertia, const Quat& start, const Vec3& spin, double duration);

  /// The plainest turn from one orientation to another in `duration`. Turning about `axle`, a unit
  /// vector in the body's frame or zero, is kept apart, so that a wheel does not wobble on the way.
  static Tumble between(const Quat& start, const Quat& end, const Vec3& axle, double duration);

  Quat at(double time) const;
  const Quat& start() const { return start_; }

  /// The motion is a steady turn about a fixed axis, and turns about the body's own axes that are
  /// no faster than `own_rates`.
  const Vec3& steady_spin() const { return steady_; }
  const Vec3& own_rates() const { return own_rates_; }

 private:
  Quat start_{1, 0, 0, 0};
  Vec3 steady_{0};
  Vec3 axle_spin_{0};  ///< In the body's frame.
  Vec3 own_rates_{0};
  Vec3 momentum_{0};  ///< In the body's frame, at the start.
  Vec3 excess_{0};    ///< The inverse moments, less the middle one.
  int least_ = 0;
  int greatest_ = 2;
  int slices_ = 0;
};

/// A body's motion between two times within a step.
struct Path {
  double start = 0;
  double end = infinity;
  Vec3 position{0};
  Vec3 velocity{0};
  Vec3 acceleration{0};
  Tumble tumble;
  /// The body's velocity at the start. It differs from the path's where the solver stopped the
  /// body during the step, or pushed it out of an overlap.
  Twist true_velocity;
  /// Given for a body that topples, and for jointed ones, whose velocities all blend into these
  /// alike and so fit their joints.
  std::optional<Twist> end_velocity;

  Vec3 position_at(double time) const {
    const double elapsed = time - start;
    return position + (velocity + acceleration * (elapsed / 2)) * elapsed;
  }
  Pose pose_at(double time) const {
    return {mat3_cast(tumble.at(time - start)), position_at(time)};
  }
  Twist velocity_at(double time, const Inertia& inertia, const Mat3& basis) const {
    if (end_velocity) {
      return true_velocity + (*end_velocity - true_velocity) * ((time - start) / (end - start));
    }
    return {true_velocity.linear + acceleration * (time - start),
            inertia.carried(true_velocity.angular, mat3_cast(tumble.start()), basis)};
  }

  static Path at_rest(const Vec3& position, const Quat& rotation) {
    return {.position = position, .tumble = {{}, rotation, Vec3(0), 0}};
  }
};

}  // namespace impactlab::robust::detail
