#include "impactlab/robust/joints/joint_law.hpp"

namespace impactlab::robust::detail {
namespace {

using Type = JointDefinition::Type;

enum RowId : char { lower_limit = JointMemory::lock_ids, upper_limit, swing_limit, motor };

/// In the derivations, x is a body's centre, r its arm to the anchor p, and v and ω its velocities.
class JointLaw {
 public:
  JointLaw(const JointDefinition& definition, ConstraintSystem& system, const Side& a,
           const Side& b, const RowTiming& timing)
      : definition_(definition),
        system_(system),
        a_(a),
        b_(b),
        timing_(timing),
        frame_a_(a.state->pose * definition.frame_a),
        frame_b_(b.state->pose * definition.frame_b) {}

  void add(JointMemory& memory) {
    system_.begin(Constraint::Law::lock, a_.index, b_.index);
    if (definition_.holds_anchor) hold_anchor();
    if (definition_.type == Type::weld) hold_orientation();
    if (definition_.type == Type::hinge) add_hinge(memory);
    if (definition_.type == Type::cone_twist) add_cone_twist();
  }

 private:
  void lock(const Twist& on_a, const Twist& on_b, double error) {
    const int id = system_.constraints.back().count;
    Row& row = system_.add_row(on_a, on_b);
    row.error = error;
    row.holds_position = true;
    row.id = id;
  }

  /// A row whose speed is (ω_a - ω_b) · axis.
  Row& turning_row(const Vec3& axis, RowId id) {
    if (system_.constraints.back().law == Constraint::Law::lock) {
      system_.begin(Constraint::Law::bounded, a_.index, b_.index);
    }
    Row& row = system_.add_row({Vec3(0), axis}, {Vec3(0), -axis});
    row.id = id;
    return row;
  }

  // C = room ≥ 0, with dC/dt = (ω_a - ω_b) · axis. Like a speculative contact, it lets the bodies
  // use up their room within the substep: dC/dt ≥ -room / h.
  void limit(const Vec3& axis, double room, RowId id) {
    constexpr double least_reach = 0.15;
    const double rate = length(a_.state->velocity.angular - b_.state->velocity.angular);
    if (room > least_reach + 2 * rate * timing_.substep) return;
    Row& row = turning_row(axis, id);
    row.low = 0;
    row.target = -std::max(room, 0.0) / timing_.substep;
    row.error = room;
    row.holds_position = true;
  }

  void limit_angle(const Vec3& axis, double angle) {
    if (definition_.lower > -infinity) limit(axis, angle - definition_.lower, lower_limit);
    if (definition_.upper < infinity) limit(-axis, definition_.upper - angle, upper_limit);
  }

  // C = p_b - p_a, so dC/dt = v_b + ω_b × r_b - v_a - ω_a × r_a, and along a world axis e
  //
  //     J = (-e, -r_a × e, e, r_b × e).
  //
  // A weld acts on both bodies at one point, so that a closed ring of welds turns freely.
  void hold_anchor() {
    const Vec3 arm_a = frame_a_.origin - a_.state->pose.origin;
    const Vec3 arm_b =
        (definition_.type == Type::weld ? frame_a_ : frame_b_).origin - b_.state->pose.origin;
    const Vec3 error = frame_b_.origin - frame_a_.origin;
    for (int i = 0; i < 3; ++i) {
      const Vec3 axis = Mat3(1)[i];
      lock({-axis, cross(axis, arm_a)}, {axis, cross(arm_b, axis)}, error[i]);
    }
  }

  // C is the rotation vector from frame A to frame B. It is small, so dC/dt = ω_b - ω_a.
  void hold_orientation() {
    const Quat turn = quat_cast(frame_b_.basis * transpose(frame_a_.basis));
    const Vec3 error = Vec3(turn.x, turn.y, turn.z) * (turn.w < 0 ? -2.0 : 2.0);
    for (int i = 0; i < 3; ++i) {
      const Vec3 axis = Mat3(1)[i];
      lock({Vec3(0), -axis}, {Vec3(0), axis}, error[i]);
    }
  }

  // The axes stay in line: C = (z_a × z_b) · u for two directions u across them, and while C is
  // small, dC/dt = (ω_b - ω_a) · u.
  //
  // The angle is θ = atan2(x_a · y_b, x_a · x_b), with dθ/dt = (ω_a - ω_b) · z.
  void add_hinge(JointMemory& memory) {
    const Mat3& own = frame_a_.basis;
    const Mat3& other = frame_b_.basis;
    const Vec3 axis = direction_or(own[2] + other[2], other[2]);
    const Vec3 error = cross(own[2], other[2]);
    // Directions that turn with the axis but not about it keep a spinning wheel's rows comparable
    // from one substep to the next.
    memory.radial = direction_or(across(memory.radial, axis), perpendicular(axis));
    for (const Vec3& u : {memory.radial, cross(axis, memory.radial)}) {
      lock({Vec3(0), -u}, {Vec3(0), u}, dot(error, u));
    }

    if (definition_.upper < infinity) {
      // Whole turns are counted, so that a range of 360 degrees or more has ends too.
      const double expected =
          memory.knows_angle ? memory.angle : (definition_.lower + definition_.upper) / 2;
      const double seen = arc_tangent(dot(own[0], other[1]), dot(own[0], other[0]));
      memory.angle = expected + std::remainder(seen - expected, 2 * std::numbers::pi);
    }
    memory.knows_angle = definition_.upper < infinity;
    if (definition_.lower == definition_.upper) {
      lock({Vec3(0), axis}, {Vec3(0), -axis}, memory.angle - definition_.lower);
      return;
    }
    if (definition_.motor_impulse > 0) {
      Row& row = turning_row(axis, motor);
      row.target = definition_.motor_speed;
      row.high = definition_.motor_impulse * timing_.kick / timing_.step;
      row.low = -row.high;
    }
    limit_angle(axis, memory.angle);
  }

  // A's orientation, seen from B, is a twist φ about X followed by a swing θ about an axis n at
  // right angles to X. With ω = ω_a - ω_b,
  //
  //     dφ/dt = ω · (x_a + x_b) / (1 + x_a · x_b),    dθ/dt = ω · n.
  //
  // The cone is an ellipse: for n = (0, cos ψ, sin ψ), θ may reach
  //
  //     L(ψ) = (cos²ψ / swing_y² + sin²ψ / swing_z²)^(-1/2),    and    dψ/dt = ω · (x_a × n) / sin
  //     θ.
  void add_cone_twist() {
    constexpr double least_sine = 1e-6;
    const Vec3& own = frame_a_.basis[0];
    const Vec3& other = frame_b_.basis[0];
    const double cosine = dot(own, other);
    if (definition_.upper < infinity && cosine > -0.99) {
      const Vec3 middle = (own + other) / (1 + cosine);
      // A's Y axis, swung back.
      const Vec3 y = frame_a_.basis[1] - middle * dot(frame_a_.basis[1], other);
      limit_angle(middle, arc_tangent(dot(y, frame_b_.basis[2]), dot(y, frame_b_.basis[1])));
    }

    const Vec3 bend = cross(other, own);
    const double sine = length(bend);
    if (definition_.swing_y == infinity || sine < least_sine) return;
    const Vec3 n = bend / sine;
    const double c = dot(n, frame_b_.basis[1]);
    const double s = dot(n, frame_b_.basis[2]);
    const double along_y = 1 / square(definition_.swing_y);
    const double along_z = 1 / square(definition_.swing_z);
    const double reach = 1 / std::sqrt(c * c * along_y + s * s * along_z);
    const double slope = reach * reach * reach * c * s * (along_y - along_z);
    limit(cross(own, n) * (slope / std::max(sine, reach / 4)) - n,
          reach - arc_tangent(sine, cosine), swing_limit);
  }

  const JointDefinition& definition_;
  ConstraintSystem& system_;
  const Side& a_;
  const Side& b_;
  const RowTiming& timing_;
  Pose frame_a_;
  Pose frame_b_;
};

}  // namespace

void add_joint_constraints(const Joint& joint, JointMemory& memory, ConstraintSystem& system,
                           const Side& a, const Side& b, const RowTiming& timing) {
  if (joint.definition.type == Type::foreign) {
    joint.foreign->add_rows(system, a, b, timing);
  } else {
    JointLaw(joint.definition, system, a, b, timing).add(memory);
  }
}

}  // namespace impactlab::robust::detail
