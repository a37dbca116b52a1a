#pragma once

#include <array>

#include "impactlab/robust/joints/load_history.hpp"
#include "impactlab/robust/solver/constraint_system.hpp"

namespace impactlab::robust::detail {

/// What a joint holds. Axes are those of its frames.
struct JointDefinition {
  enum class Type : char {
    point,
    hinge,       ///< About Z.
    cone_twist,  ///< Twists about X.
    weld,
    foreign,  ///< Its rows come from `Joint::foreign`.
  };

  Type type = Type::foreign;
  Pose frame_a;  ///< In each body's frame; in the world's for a body that is not in it.
  Pose frame_b;
  bool holds_anchor = true;
  bool is_limb = false;      ///< It has no motor, and turns, but only within limits.
  double lower = -infinity;  ///< Of A's angle about the hinge or twist axis, seen from B.
  double upper = infinity;
  double swing_y = infinity;  ///< How far A's X axis may swing about B's Y and Z axes.
  double swing_z = infinity;
  double motor_speed = 0;
  double motor_impulse = 0;  ///< The greatest in one step.
  double digest = 0;         ///< Of a foreign joint's settings, to notice when they change.

  bool operator==(const JointDefinition&) const = default;
};

/// The load at which a joint breaks.
struct BreakingLoad {
  double force = infinity;
  double torque = infinity;
  Vec3 free_normal{0};  ///< In A's frame. A push along it is compression, which does not count.

  bool is_finite() const { return std::min(force, torque) < infinity; }
};

/// What the solver carries over from one substep to the next.
struct JointMemory {
  static constexpr int lock_ids = 6;  ///< The rows of a lock have the first ids.
  static constexpr int ids = 20;

  std::array<double, ids> forces{};        ///< By row id.
  std::array<double, lock_ids> speeds{};   ///< J v, as the solver left it.
  std::array<double, lock_ids> curving{};  ///< Half of what moving the bodies then added to it.
  double substep = infinity;               ///< For how long they moved.
  Vec3 radial{0};                          ///< Of a hinge: the direction of its first angular row.
  double angle = 0;                        ///< Of a hinge, counting whole turns.
  Vec3 torque{0};  ///< On A, in place of the forces of its angular rows, where a batch solved it.
  Vec3 friction_torque{0};  ///< On A, if it rubs.
  int lock_rows = 0;        ///< A foreign joint may leave some out while they have no error.
  bool rubs = false;
  bool knows_angle = false;
  bool motor_runs = false;
};

/// The time that rows are made for.
struct RowTiming {
  double step;
  double substep;  ///< How long the bodies will move at the solved velocities.
  double kick;     ///< How long forces act. Zero in an impact.
};

/// A joint whose law the engine does not know. May be called from several threads at once.
class ForeignJoint {
 public:
  virtual ~ForeignJoint() = default;
  /// Adds a lock, if it has one, and then its bounded rows as one constraint.
  virtual void add_rows(ConstraintSystem& system, const Side& a, const Side& b,
                        const RowTiming& timing) const = 0;
};

struct Joint {
  int a = -1;  ///< Slots, or -1 for a body that is not in the world.
  int b = -1;
  JointDefinition definition;
  const ForeignJoint* foreign = nullptr;
  BreakingLoad strength;
  bool is_broken = false;  ///< In this step.
  JointMemory memory;
  LoadHistory history;
  Twist impulse_on_a;  ///< In this step, about each body's centre.
  Twist impulse_on_b;

  int other(int slot) const { return slot == a ? b : a; }
};

}  // namespace impactlab::robust::detail
