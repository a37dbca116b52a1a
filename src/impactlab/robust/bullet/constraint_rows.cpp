#include "impactlab/robust/bullet/constraint_rows.hpp"

#include <BulletDynamics/ConstraintSolver/btTypedConstraint.h>

#include "impactlab/robust/bullet/convert.hpp"
#include "impactlab/robust/solver/motion.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr double error_reduction = 0.8;

/// Bullet's constraints read their bodies, so those take the solver's state for a moment.
class Borrowed {
 public:
  Borrowed(btRigidBody& body, bool is_in_world, const BodyState& state, double unit)
      : body_(body),
        moves_(is_in_world && (!body.isStaticObject() || body.isKinematicObject())),
        transform_(body.getWorldTransform()),
        velocity_(body.getLinearVelocity()),
        spin_(body.getAngularVelocity()) {
    set(to_bullet(state.pose, unit), to_bullet(state.velocity.linear, unit),
        to_bullet(state.velocity.angular));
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
  btScalar damping = 1;
};

/// Whether a constraint turns its forces into impulses for the rate that it is given. The others'
/// bounds are impulses for one step.
bool follows_rate(btTypedConstraintType type) {
  return type == D6_CONSTRAINT_TYPE || type == D6_SPRING_CONSTRAINT_TYPE ||
         type == D6_SPRING_2_CONSTRAINT_TYPE || type == SLIDER_CONSTRAINT_TYPE;
}

std::vector<BulletRow> bullet_rows(btTypedConstraint& constraint, double period, double reduction) {
  btTypedConstraint::btConstraintInfo1 size{};
  constraint.getInfo1(&size);
  std::vector<BulletRow> rows(size.m_numConstraintRows);
  if (rows.empty()) return rows;
  BulletRow& first = rows[0];
  btTypedConstraint::btConstraintInfo2 info{.fps = static_cast<btScalar>(1 / period),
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
  for (BulletRow& row : rows) row.damping = info.m_damping;
  return rows;
}

// In a step, Bullet changes such a row's speed J v by (error - damping J v) / (1 + cfm). A kick
// does its share of that.
//
// Bullet's error is that at the start of the step. A force that lags so would drive a spring with
// little damping, so that one follows the present error instead.
void soften(Row& row, const BulletRow& source, double first_error, double error, double speed,
            const RowTiming& timing) {
  const double damping = std::clamp(double{source.damping}, 1e-3, 1.0);
  const double share = timing.kick > 0 ? timing.kick / timing.step : 1;
  const double kept = damping_factor(damping, share);
  row.holds_position = false;
  row.is_soft = true;
  row.error = 0;
  row.target =
      kept * speed + (1 - kept) * (first_error * damping + error * (1 / damping - damping));
  row.mixing = source.mixing / share;
}

}  // namespace

// Bullet adds a row's position error to its target speed, which turns errors into energy. Asking
// again with half the error reduction tells the two apart.
std::vector<Row> ConstraintRows::read_rows(const Side& a, const Side& b,
                                           const RowTiming& timing) const {
  constexpr btScalar unbounded = 1e30F;
  constexpr double fastest = 1e9;
  const double unit = context_.settings.length_unit;
  const std::scoped_lock lock(context_.mutex);
  const auto soft_rows = [&] {
    return softness == Softness::none ? std::vector<BulletRow>()
                                      : bullet_rows(constraint_, timing.step, context_.erp);
  };
  std::vector<BulletRow> first = soft_rows();
  const Borrowed body_a(constraint_.getRigidBodyA(), joint_.a >= 0, *a.state, unit);
  const Borrowed body_b(constraint_.getRigidBodyB(), joint_.b >= 0, *b.state, unit);
  const btTypedConstraintType type = constraint_.getConstraintType();
  const bool is_socket = type == POINT2POINT_CONSTRAINT_TYPE || type == CONETWIST_CONSTRAINT_TYPE;
  const bool only_holds = is_socket && softness == Softness::none;
  const double period = follows_rate(type) ? timing.substep : timing.step;
  const std::vector<BulletRow> full = bullet_rows(constraint_, period, error_reduction);
  const auto half = only_holds ? full : bullet_rows(constraint_, period, error_reduction / 2);
  const std::vector<BulletRow> usual = soft_rows();
  if (first.size() != usual.size()) first = usual;

  std::vector<Row> rows;
  for (std::size_t i = 0; i < full.size(); ++i) {
    const BulletRow& source = full[i];
    // Its speed is in the game's units a second, or else in radians.
    const double scale = source.linear_a.isZero() && source.linear_b.isZero() ? 1 : unit;
    const double bound_scale = square(unit) / scale * timing.kick / period;
    Row& row = rows.emplace_back(
        Row{.on_a = {from_bullet(source.linear_a), from_bullet(source.angular_a, scale)},
            .on_b = {from_bullet(source.linear_b), from_bullet(source.angular_b, scale)},
            .low = source.low < -unbounded ? -infinity : source.low * bound_scale,
            .high = source.high > unbounded ? infinity : source.high * bound_scale,
            .mixing = source.mixing});
    // The engine has a body that is not in the world at the origin.
    const auto recentre = [&](Twist& on, const btRigidBody& body) {
      on.angular += cross(from_bullet(body.getCenterOfMassPosition(), unit), on.linear);
    };
    if (joint_.a < 0) recentre(row.on_a, constraint_.getRigidBodyA());
    if (joint_.b < 0) recentre(row.on_b, constraint_.getRigidBodyB());

    row.holds_position = only_holds || row.low == -infinity || row.high == infinity;
    const auto speed = [&](const BulletRow& from) {
      return std::clamp(double{from.error}, -fastest, fastest) * scale;
    };
    double correction = only_holds ? speed(source) : 0;
    if (!only_holds && row.holds_position && i < half.size()) {
      correction = 2 * (speed(source) - speed(half[i]));
    }
    row.target = speed(source) - correction;
    row.error = -correction * period / error_reduction;
    // Some joints give rows for limits that they have not reached. Those may use up their room.
    const bool has_room = correction < 0 ? row.low == 0 : row.high == 0;
    if (has_room) row.target -= row.error / timing.substep;

    const bool is_tuned = correction == 0 || source.mixing > 0;
    if (i < usual.size() && (row.holds_position || is_socket) &&
        (softness == Softness::whole || is_tuned)) {
      soften(row, usual[i], speed(first[i]), speed(usual[i]),
             power(row.on_a, a.state->velocity) + power(row.on_b, b.state->velocity), timing);
    }
  }
  return rows;
}

void ConstraintRows::add_rows(ConstraintSystem& system, const Side& a, const Side& b,
                              const RowTiming& timing) const {
  const std::vector<Row> rows = read_rows(a, b, timing);
  std::vector<const Row*> bounded;
  system.begin(Constraint::Law::lock, a.index, b.index);
  for (const Row& row : rows) {
    const int count = system.constraints.back().count;
    // A lock's rows have no targets but those of the solver.
    if (row.low > -infinity || row.high < infinity || count == JointMemory::lock_ids ||
        softness != Softness::none) {
      bounded.push_back(&row);
      continue;
    }
    (system.add_row({}, {}) = row).id = count;
  }
  system.begin(Constraint::Law::bounded, a.index, b.index);
  int id = JointMemory::lock_ids;
  for (const Row* row : bounded) (system.add_row({}, {}) = *row).id = id++;
}

}  // namespace impactlab::robust::detail
