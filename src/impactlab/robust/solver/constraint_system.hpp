#pragma once

#include <span>
#include <vector>

#include "impactlab/robust/core/assert.hpp"
#include "impactlab/robust/core/body.hpp"

namespace impactlab::robust::detail {

/// One of the two bodies of a contact or joint, at some moment.
struct Side {
  int index = 0;  ///< In the system's bodies.
  const BodyState* state = nullptr;
};

/// One scalar constraint. With the Jacobian J = (on_a, on_b), the impulse λ changes the velocities
/// by M⁻¹ Jᵀ λ, and is such that
///
///     J v + softness λ = target    where    low < λ < high,
///
/// with J v above the target only at λ = low, and below it only at λ = high.
struct Row {
  Twist on_a;
  Twist on_b;
  double target = 0;
  double low = -infinity;
  double high = infinity;
  double impulse = 0;

  /// The constraint's value C, whose rate is J v. Projection moves bodies by J Δx = -C.
  double error = 0;
  bool holds_position = false;
  bool is_soft = false;  ///< A spring, whose target follows its error.
  int id = 0;            ///< Names a joint's row from one substep to the next.

  /// The row's give, as a share of what all bodies together would give as one free mass. It shares
  /// a load evenly among rows that say the same thing.
  double compliance = 1e-4;
  double mixing = 0;  ///< Bullet's constraint force mixing.
  double give = 0;    ///< Added to the softness as it is.

  double inverse_mass = 0;  ///< J M⁻¹ Jᵀ, the inverse of the effective mass. From `prepare`.
  double softness = 0;      ///< Likewise.
  double carried_mass = 0;  ///< Likewise: its effective mass, had it to move all the bodies.
};

/// Consecutive rows between two bodies that follow one law.
struct Constraint {
  enum class Law : char {
    lock,      ///< Up to six rows without bounds, solved together.
    bounded,   ///< Each row has its own bounds.
    friction,  ///< One or two rows, whose impulse is no longer than `friction` times the load.
  };

  Law law = Law::bounded;
  int a = 0;
  int b = 0;
  int first = 0;
  int count = 0;
  int support = -1;  ///< For friction: the constraint whose impulses add up to the load.
  double friction = 0;
  int factor = 0;  ///< For a lock: where its Cholesky factor is kept.
};

using Law = Constraint::Law;

/// A friction constraint's one or two values.
template <class Value>
Vec2 both(const Constraint& constraint, const Value& value) {
  return {value(constraint.first), constraint.count > 1 ? value(constraint.first + 1) : 0.0};
}

/// Bodies, and the rows between them. `relax` solves them by Gauss-Seidel, a `DirectSolver`
/// exactly.
class ConstraintSystem {
 public:
  /// The default cannot be pushed.
  struct Member {
    Twist velocity;
    double mass = 0;
    Vec3 inverse_mass{0};
    Mat3 inverse_inertia{0};
    Mat3 inverse_inertia_root{0};

    bool is_movable() const { return mass > 0; }
    /// `inverse` is the inverse inertia about the body's own axes.
    void set_mass(const Body& body, const Mat3& basis, const Vec3& inverse);
    Twist response(const Twist& impulse) const {
      return {impulse.linear * inverse_mass, inverse_inertia * impulse.angular};
    }
  };

  std::vector<Member> members;
  std::vector<Constraint> constraints;
  std::vector<Row> rows;

  /// Starts a constraint, to which `add_row` then adds.
  Constraint& begin(Constraint::Law law, int a, int b) {
    ROBUST_ASSERT(a < std::ssize(members) && b < std::ssize(members));
    return constraints.emplace_back(Constraint{law, a, b, static_cast<int>(rows.size())});
  }
  Row& add_row(const Twist& on_a, const Twist& on_b) {
    ++constraints.back().count;
    return rows.emplace_back(Row{on_a, on_b});
  }
  /// Drops all but the first constraints.
  void truncate(std::size_t count);

  std::span<Row> rows_of(const Constraint& constraint) {
    return std::span(rows).subspan(constraint.first, constraint.count);
  }
  std::span<const Row> rows_of(const Constraint& constraint) const {
    return std::span(rows).subspan(constraint.first, constraint.count);
  }
  double speed(const Constraint& constraint, const Row& row) const {
    return power(row.on_a, members[constraint.a].velocity) +
           power(row.on_b, members[constraint.b].velocity);
  }
  /// The greatest impulse of a friction constraint under the present load.
  double friction_limit(const Constraint& constraint) const;

  /// Call whenever rows or masses have changed. `total_mass` is that of all movable members.
  void prepare(double total_mass);
  /// Counts the calls of `prepare`.
  int revision() const { return revision_; }

  /// Changes a row's impulse and the velocities together.
  void set_impulse(const Constraint& constraint, Row& row, double impulse);
  /// Adds the rows' impulses to the velocities.
  void warm_start();
  /// Solves each constraint in turn. Returns the greatest change of a row's speed.
  double relax();

  /// Until `end_projection`, velocities are displacements, which start at zero, and the rows are
  /// those that remove their errors within `time`.
  void begin_projection(double time);
  void end_projection();
  bool is_projecting() const { return is_projecting_; }

 private:
  void push(const Constraint& constraint, const Twist& on_a, const Twist& on_b);
  void factor_lock(Constraint& constraint);
  double relax_lock(const Constraint& constraint);
  double relax_bounded(const Constraint& constraint);
  double relax_friction(const Constraint& constraint);

  struct Saved {
    double target, low, high, impulse;
  };

  std::vector<double> factors_;
  std::vector<Saved> saved_;
  bool is_projecting_ = false;
  int revision_ = 0;
};

}  // namespace impactlab::robust::detail
