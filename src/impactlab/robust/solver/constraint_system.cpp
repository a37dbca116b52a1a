#include "impactlab/robust/solver/constraint_system.hpp"

#include <array>

namespace impactlab::robust::detail {
namespace {

constexpr int most_lock_rows = 6;

/// Where a row of a packed lower triangle starts.
constexpr int triangle_row(int row) {
  return row * (row + 1) / 2;
}

}  // namespace

void ConstraintSystem::Member::set_mass(const Body& body, const Mat3& basis, const Vec3& inverse) {
  mass = body.mass;
  inverse_mass = body.inverse_mass;
  inverse_inertia_root = body.inverse_inertia_root(basis, inverse);
  inverse_inertia = inverse_inertia_root * transpose(inverse_inertia_root);
}

void ConstraintSystem::truncate(std::size_t count) {
  constraints.resize(count);
  rows.resize(count == 0 ? 0 : constraints.back().first + constraints.back().count);
}

double ConstraintSystem::friction_limit(const Constraint& constraint) const {
  if (is_projecting_) return 0;
  double load = 0;
  for (const Row& row : rows_of(constraints[constraint.support])) load += row.impulse;
  return constraint.friction * std::max(load, 0.0);
}

void ConstraintSystem::prepare(double total_mass) {
  // Any less, and the direct solver's rounding errors would show.
  constexpr double least_softness = 1e-11;
  ++revision_;
  factors_.clear();
  for (Constraint& constraint : constraints) {
    const Member& a = members[constraint.a];
    const Member& b = members[constraint.b];
    const double lightest = std::min(a.is_movable() ? a.mass : total_mass,  //
                                     b.is_movable() ? b.mass : total_mass);
    const double share = lightest / total_mass;
    const bool is_lock = constraint.law == Law::lock;
    constraint.factor = static_cast<int>(factors_.size());
    const std::span<Row> own = rows_of(constraint);
    for (Row& row : own) {
      const Twist response_a = a.response(row.on_a);
      const Twist response_b = b.response(row.on_b);
      row.inverse_mass = power(row.on_a, response_a) + power(row.on_b, response_b);
      row.softness =
          row.inverse_mass * (std::max(row.compliance * share, least_softness) + row.mixing) +
          row.give;
      row.carried_mass = 1 / (row.inverse_mass * share);
      if (!is_lock) continue;
      for (const Row* other = own.data(); other != &row; ++other) {
        factors_.push_back(power(other->on_a, response_a) + power(other->on_b, response_b));
      }
      factors_.push_back(row.inverse_mass + row.softness);
    }
    if (is_lock) factor_lock(constraint);
    if (constraint.law == Law::friction && constraint.count == 2) {
      // One effective mass for both directions makes friction oppose the slip exactly.
      const double coupling =
          power(own[0].on_a, a.response(own[1].on_a)) + power(own[0].on_b, b.response(own[1].on_b));
      own[0].inverse_mass = own[1].inverse_mass =
          std::max(own[0].inverse_mass, own[1].inverse_mass) + std::abs(coupling);
      own[0].softness = own[1].softness = std::max(own[0].softness, own[1].softness);
    }
  }
}

/// Leaves the lower factor, with the reciprocals of its diagonal; zero for a row that nothing can
/// follow.
void ConstraintSystem::factor_lock(Constraint& constraint) {
  ROBUST_ASSERT(constraint.count <= most_lock_rows);
  double* const m = factors_.data() + constraint.factor;
  for (int i = 0; i < constraint.count; ++i) {
    double* const row = m + triangle_row(i);
    const double diagonal = row[i];
    for (int j = 0; j < i; ++j) {
      const double* const other = m + triangle_row(j);
      for (int k = 0; k < j; ++k) row[j] -= row[k] * other[k];
      row[j] *= other[j];
      row[i] -= square(row[j]);
    }
    row[i] = row[i] > 1e-12 * diagonal ? 1 / std::sqrt(row[i]) : 0;
  }
}

void ConstraintSystem::push(const Constraint& constraint, const Twist& on_a, const Twist& on_b) {
  Member& a = members[constraint.a];
  Member& b = members[constraint.b];
  if (a.is_movable()) a.velocity += a.response(on_a);
  if (b.is_movable()) b.velocity += b.response(on_b);
}

void ConstraintSystem::set_impulse(const Constraint& constraint, Row& row, double impulse) {
  const double change = impulse - std::exchange(row.impulse, impulse);
  if (change != 0) push(constraint, row.on_a * change, row.on_b * change);
}

void ConstraintSystem::warm_start() {
  for (const Constraint& constraint : constraints) {
    Twist on_a;
    Twist on_b;
    for (const Row& row : rows_of(constraint)) {
      on_a += row.on_a * row.impulse;
      on_b += row.on_b * row.impulse;
    }
    push(constraint, on_a, on_b);
  }
}

double ConstraintSystem::relax_lock(const Constraint& constraint) {
  const std::span<Row> own = rows_of(constraint);
  const double* const m = factors_.data() + constraint.factor;
  std::array<double, most_lock_rows> x{};
  double greatest = 0;
  for (int i = 0; i < constraint.count; ++i) {
    const double* const lower = m + triangle_row(i);
    x[i] = own[i].target - speed(constraint, own[i]) - own[i].softness * own[i].impulse;
    if (lower[i] > 0) greatest = std::max(greatest, std::abs(x[i]));
    for (int k = 0; k < i; ++k) x[i] -= lower[k] * x[k];
    x[i] *= lower[i];
  }
  Twist on_a;
  Twist on_b;
  for (int i = constraint.count - 1; i >= 0; --i) {
    const double* const lower = m + triangle_row(i);
    x[i] *= lower[i];
    for (int k = 0; k < i; ++k) x[k] -= lower[k] * x[i];
    own[i].impulse += x[i];
    on_a += own[i].on_a * x[i];
    on_b += own[i].on_b * x[i];
  }
  push(constraint, on_a, on_b);
  return greatest;
}

double ConstraintSystem::relax_bounded(const Constraint& constraint) {
  double greatest = 0;
  for (Row& row : rows_of(constraint)) {
    if (row.inverse_mass <= 0) continue;
    const double residual = row.target - speed(constraint, row) - row.softness * row.impulse;
    const double impulse = std::max(
        row.low, std::min(row.impulse + residual / (row.inverse_mass + row.softness), row.high));
    greatest = std::max(greatest, std::abs(impulse - row.impulse) * row.inverse_mass);
    set_impulse(constraint, row, impulse);
  }
  return greatest;
}

double ConstraintSystem::relax_friction(const Constraint& constraint) {
  const std::span<Row> own = rows_of(constraint);
  if (own[0].inverse_mass <= 0) return 0;
  const double limit = friction_limit(constraint);
  Vec2 wanted(0);
  for (int i = 0; i < constraint.count && limit > 0; ++i) {
    const Row& row = own[i];
    wanted[i] = row.impulse + (row.target - speed(constraint, row) - row.softness * row.impulse) /
                                  (row.inverse_mass + row.softness);
  }
  wanted = no_longer_than(wanted, limit);
  double greatest = 0;
  for (int i = 0; i < constraint.count; ++i) {
    greatest = std::max(greatest, std::abs(wanted[i] - own[i].impulse) * own[i].inverse_mass);
    set_impulse(constraint, own[i], wanted[i]);
  }
  return greatest;
}

double ConstraintSystem::relax() {
  double greatest = 0;
  for (const Constraint& constraint : constraints) {
    const double change = constraint.law == Law::lock      ? relax_lock(constraint)
                          : constraint.law == Law::bounded ? relax_bounded(constraint)
                                                           : relax_friction(constraint);
    greatest = std::max(greatest, change);
  }
  return greatest;
}

void ConstraintSystem::begin_projection(double time) {
  ROBUST_ASSERT(!is_projecting_);
  is_projecting_ = true;
  saved_.clear();
  for (Row& row : rows) {
    saved_.push_back({row.target, row.low, row.high, row.impulse});
    row.target = -row.error / time;
    row.impulse = 0;
    if (!row.holds_position) row.low = row.high = 0;
  }
  for (const Constraint& constraint : constraints) {
    members[constraint.a].velocity = members[constraint.b].velocity = {};
  }
}

void ConstraintSystem::end_projection() {
  ROBUST_ASSERT(is_projecting_ && saved_.size() == rows.size());
  is_projecting_ = false;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].target = saved_[i].target;
    rows[i].low = saved_[i].low;
    rows[i].high = saved_[i].high;
    rows[i].impulse = saved_[i].impulse;
  }
}

}  // namespace impactlab::robust::detail
