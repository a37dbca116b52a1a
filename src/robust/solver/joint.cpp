#include "impactlab/robust/solver/joint.hpp"

#include <BulletDynamics/ConstraintSolver/btConeTwistConstraint.h>
#include <BulletDynamics/ConstraintSolver/btGeneric6DofConstraint.h>
#include <BulletDynamics/ConstraintSolver/btGeneric6DofSpring2Constraint.h>
#include <BulletDynamics/ConstraintSolver/btHingeConstraint.h>
#include <BulletDynamics/ConstraintSolver/btPoint2PointConstraint.h>
#include <BulletDynamics/ConstraintSolver/btSliderConstraint.h>

namespace impactlab::robust::detail {
namespace {

/// The share of a position error that one substep removes.
constexpr double error_reduction = 0.8;
constexpr double rigid = 1e-8;
constexpr btScalar unbounded = 1e30F;

btGeneric6DofSpring2Constraint* as_weld(btTypedConstraint& constraint) {
  if (constraint.getConstraintType() != D6_SPRING_2_CONSTRAINT_TYPE) return nullptr;
  auto& joint = static_cast<btGeneric6DofSpring2Constraint&>(constraint);
  const btTranslationalLimitMotor2& linear = *joint.getTranslationalLimitMotor();
  for (int axis = 0; axis < 3; ++axis) {
    const btRotationalLimitMotor2& angular = *joint.getRotationalLimitMotor(axis);
    if (linear.m_lowerLimit[axis] != 0 || linear.m_upperLimit[axis] != 0 ||
        angular.m_loLimit != 0 || angular.m_hiLimit != 0) {
      return nullptr;
    }
  }
  return &joint;
}

/// Bullet's own rows for a fixed joint drop a lever arm beside a kinematic body, and resist the
/// turning of a closed ring. These act on both bodies at one point.
void add_weld_rows(btGeneric6DofSpring2Constraint& weld, RowSolver& solver, const Side& a,
                   const Side& b, double substep) {
  const Pose on_a = a.pose * from_bullet(weld.getFrameOffsetA());
  const Pose on_b = b.pose * from_bullet(weld.getFrameOffsetB());
  const Vec3 offset = on_b.origin - on_a.origin;
  const Quat twist = quat_cast(on_b.basis * transpose(on_a.basis));
  const Vec3 angle = Vec3(twist.x, twist.y, twist.z) * (twist.w < 0 ? -2.0 : 2.0);
  for (int i = 0; i < 6; ++i) {
    const Vec3 axis = on_a.basis[i % 3];
    Row& row = i < 3 ? solver.add_row(a, b, {axis, cross(on_a.origin - a.pose.origin, axis)},
                                      {-axis, cross(axis, on_a.origin - b.pose.origin)})
                     : solver.add_row(a, b, {Vec3(0), axis}, {Vec3(0), -axis});
    row.compliance = rigid;
    row.holds_position = true;
    row.correction = dot(i < 3 ? offset : angle, axis) * error_reduction / substep;
  }
}

/// Bullet's constraints read their bodies, so those take the side's state for a moment.
class Borrowed {
 public:
  Borrowed(btRigidBody& body, const Side& side)
      : body_(body),
        moves_(!body.isStaticObject() || body.isKinematicObject()),
        transform_(body.getWorldTransform()),
        velocity_(body.getLinearVelocity()),
        spin_(body.getAngularVelocity()) {
    set(to_bullet(side.pose), to_bullet(side.velocity.linear), to_bullet(side.velocity.angular));
  }
  ~Borrowed() { set(transform_, velocity_, spin_); }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;

 private:
  void set(const btTransform& transform, const btVector3& velocity, const btVector3& spin) {
    if (!moves_) return;
    body_.setWorldTransform(transform);
    body_.setLinearVelocity(velocity);
    body_.setAngularVelocity(spin);
  }

  btRigidBody& body_;
  bool moves_;
  btTransform transform_;
  btVector3 velocity_;
  btVector3 spin_;
};

struct BulletRow {
  btVector3 linear_a{0, 0, 0};
  btVector3 angular_a{0, 0, 0};
  btVector3 linear_b{0, 0, 0};
  btVector3 angular_b{0, 0, 0};
  btScalar error = 0;
  btScalar mixing = 0;
  btScalar low = -SIMD_INFINITY;
  btScalar high = SIMD_INFINITY;
};

std::vector<BulletRow> bullet_rows(btTypedConstraint& constraint, double substep,
                                   double reduction) {
  btTypedConstraint::btConstraintInfo1 size{};
  constraint.getInfo1(&size);
  std::vector<BulletRow> rows(size.m_numConstraintRows);
  if (rows.empty()) return rows;
  BulletRow& first = rows[0];
  btTypedConstraint::btConstraintInfo2 info{.fps = static_cast<btScalar>(1 / substep),
                                            .erp = static_cast<btScalar>(reduction),
                                            .m_J1linearAxis = first.linear_a,
                                            .m_J1angularAxis = first.angular_a,
                                            .m_J2linearAxis = first.linear_b,
                                            .m_J2angularAxis = first.angular_b,
                                            .rowskip = sizeof(BulletRow) / sizeof(btScalar),
                                            .m_constraintError = &first.error,
                                            .cfm = &first.mixing,
                                            .m_lowerLimit = &first.low,
                                            .m_upperLimit = &first.high,
                                            .m_numIterations = 10,
                                            .m_damping = 1};
  constraint.getInfo2(&info);
  return rows;
}

// Bullet adds a row's position error to its target speed, which turns errors into energy. Asking
// again with half the error reduction tells the two apart.
void add_bullet_rows(btTypedConstraint& constraint, RowSolver& solver, const Side& a, const Side& b,
                     double substep, double step, bool in_loop) {
  const Borrowed body_a(constraint.getRigidBodyA(), a);
  const Borrowed body_b(constraint.getRigidBodyB(), b);
  const btTypedConstraintType type = constraint.getConstraintType();
  const bool only_holds = type == POINT2POINT_CONSTRAINT_TYPE || type == CONETWIST_CONSTRAINT_TYPE;
  const std::vector<BulletRow> full = bullet_rows(constraint, substep, error_reduction);
  const auto half = only_holds ? full : bullet_rows(constraint, substep, error_reduction / 2);
  // A hinge's motor is bounded by an impulse for the whole step; the others' by a force.
  const double share = type == HINGE_CONSTRAINT_TYPE ? substep / step : 1;

  for (std::size_t i = 0; i < full.size(); ++i) {
    const BulletRow& source = full[i];
    Row& row = solver.add_row(a, b, {from_bullet(source.linear_a), from_bullet(source.angular_a)},
                              {from_bullet(source.linear_b), from_bullet(source.angular_b)});
    row.low = source.low < -unbounded ? -infinity : source.low * share;
    row.high = source.high > unbounded ? infinity : source.high * share;
    row.mixing = source.mixing;
    if (!in_loop) row.compliance = rigid;
    row.holds_position = only_holds || row.low == -infinity || row.high == infinity;
    const double error = std::clamp(double{source.error}, -1e9, 1e9);
    if (only_holds) {
      row.correction = error;
    } else if (row.holds_position && i < half.size()) {
      row.correction = 2 * (error - std::clamp(double{half[i].error}, -1e9, 1e9));
    }
    row.target = error - row.correction;
    // Some joints give rows for limits that they have not reached. Those may close their gap.
    const bool has_room = row.correction < 0 ? row.low == 0 : row.high == 0;
    if (has_room) row.target += row.correction / error_reduction;
  }
}

}  // namespace

Vec3 anchor_in_a(btTypedConstraint& joint) {
  switch (joint.getConstraintType()) {
    case POINT2POINT_CONSTRAINT_TYPE:
      return from_bullet(static_cast<btPoint2PointConstraint&>(joint).getPivotInA());
    case HINGE_CONSTRAINT_TYPE:
      return from_bullet(static_cast<btHingeConstraint&>(joint).getAFrame().getOrigin());
    case CONETWIST_CONSTRAINT_TYPE:
      return from_bullet(static_cast<btConeTwistConstraint&>(joint).getAFrame().getOrigin());
    case SLIDER_CONSTRAINT_TYPE:
      return from_bullet(static_cast<btSliderConstraint&>(joint).getFrameOffsetA().getOrigin());
    case D6_CONSTRAINT_TYPE:
    case D6_SPRING_CONSTRAINT_TYPE:
      return from_bullet(
          static_cast<btGeneric6DofConstraint&>(joint).getFrameOffsetA().getOrigin());
    case D6_SPRING_2_CONSTRAINT_TYPE:
      return from_bullet(
          static_cast<btGeneric6DofSpring2Constraint&>(joint).getFrameOffsetA().getOrigin());
    default:
      return Vec3(0);
  }
}

Strength Joint::effective_strength() const {
  if (strength) return *strength;
  const btScalar impulse = constraint->getBreakingImpulseThreshold();
  if (impulse > unbounded) return {};
  const auto force = static_cast<btScalar>(impulse * tuning_rate);
  return {.force = force, .torque = force};
}

Load Joint::load() const {
  const LoadHistory::Sample sum = history.total(load_window);
  return {to_bullet(direction_or(sum.impulse.linear, Vec3(0)) * (sum.linear / load_window)),
          to_bullet(direction_or(sum.impulse.angular, Vec3(0)) * (sum.angular / load_window))};
}

JointRows JointRows::add(Joint& joint, RowSolver& solver, const Side& a, const Side& b,
                         double substep, double step, bool in_loop) {
  JointRows result{.joint = &joint,
                   .first = static_cast<int>(solver.rows.size()),
                   .arm = a.pose.basis * anchor_in_a(*joint.constraint)};
  if (joint.strength && joint.strength->compression_is_free) {
    result.normal = a.pose.basis * from_bullet(joint.strength->normal_in_a);
  }
  if (btGeneric6DofSpring2Constraint* weld = as_weld(*joint.constraint)) {
    add_weld_rows(*weld, solver, a, b, substep);
  } else {
    add_bullet_rows(*joint.constraint, solver, a, b, substep, step, in_loop);
  }
  result.count = static_cast<int>(solver.rows.size()) - result.first;
  return result;
}

LoadHistory::Sample JointRows::sample(const RowSolver& solver, double duration) const {
  Twist impulse;
  for (const Row& row : std::span(solver.rows).subspan(first, count)) {
    impulse += row.on_a * row.impulse;
  }
  impulse.angular -= cross(arm, impulse.linear);
  const Vec3 compression = normal * std::max(0.0, dot(impulse.linear, normal));
  return {duration, impulse, length(impulse.linear), length(impulse.angular),
          length(impulse.linear - compression)};
}

double JointRows::record(const RowSolver& solver, double duration) const {
  const LoadHistory::Sample now = sample(solver, duration);
  joint->history.add(now);
  for (const Row& row : std::span(solver.rows).subspan(first, count)) {
    joint->impulse_on_a += row.on_a * row.impulse;
    joint->impulse_on_b += row.on_b * row.impulse;
  }
  return now.linear;
}

bool break_overloaded(std::span<const JointRows> joints, RowSolver& solver, double duration) {
  std::vector<std::pair<double, const JointRows*>> overloaded;
  for (const JointRows& rows : joints) {
    const Strength strength = rows.joint->effective_strength();
    if (rows.joint->is_broken || std::min(strength.force, strength.torque) == infinity) continue;
    const LoadHistory::Sample before = rows.joint->history.total(load_window - duration);
    const LoadHistory::Sample now = rows.sample(solver, duration);
    const auto bearable = [](double limit, double used, double asked) {
      const double left = std::max(0.0, limit * load_window - used);
      return asked > left ? left / asked : 1.0;
    };
    const double share = std::min(bearable(strength.force, before.strain, now.strain),
                                  bearable(strength.torque, before.angular, now.angular));
    if (share < 1) overloaded.emplace_back(share, &rows);
  }
  if (overloaded.empty()) return false;

  // The worst go first, since that may relieve the others.
  constexpr double nearly_as_bad = 1.5;
  const double worst =
      std::ranges::min(overloaded, {}, [](auto entry) { return entry.first; }).first;
  for (const auto& [share, rows] : overloaded) {
    if (share > worst * nearly_as_bad) continue;
    rows->joint->is_broken = true;
    for (Row& row : rows->rows(solver)) {
      solver.set_impulse(row, row.impulse * share);
      row.low = row.high = row.impulse;
      row.holds_position = false;
    }
  }
  return true;
}

double drive_of(btTypedConstraint& constraint) {
  double digest = 0;
  const auto take = [&](auto... settings) { ((digest = digest * 0.37 + settings), ...); };
  if (constraint.getConstraintType() == HINGE_CONSTRAINT_TYPE) {
    auto& hinge = static_cast<btHingeConstraint&>(constraint);
    if (hinge.getEnableAngularMotor()) take(1, hinge.getMotorTargetVelocity());
    take(hinge.getLowerLimit(), hinge.getUpperLimit());
  } else if (constraint.getConstraintType() == SLIDER_CONSTRAINT_TYPE) {
    auto& slider = static_cast<btSliderConstraint&>(constraint);
    if (slider.getPoweredLinMotor()) take(1, slider.getTargetLinMotorVelocity());
    take(slider.getLowerLinLimit(), slider.getUpperLinLimit());
  } else if (constraint.getConstraintType() == POINT2POINT_CONSTRAINT_TYPE) {
    const btVector3& pivot = static_cast<btPoint2PointConstraint&>(constraint).getPivotInB();
    take(pivot.x(), pivot.y(), pivot.z());
  }
  return digest;
}

}  // namespace impactlab::robust::detail
