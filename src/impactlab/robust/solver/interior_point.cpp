// The half of DirectSolver that always converges: a primal-dual interior-point method.
//
// A row with the bound λ ≥ low has a slack z = J v + softness λ - target ≥ 0, and at the solution
// (λ - low) z = 0. The method asks for (λ - low) z = μ instead, and lets the barrier μ fall. With
// p = λ - low, the Newton step is z' = (μ - z Δλ) / p, which gives the row the weight
//
//     w = 1 / (softness + z / p),    change = w (target - J v - softness λ + μ / p).
//
// An upper bound adds the mirror image.

#include "impactlab/robust/solver/direct_solver.hpp"

namespace impactlab::robust::detail {
namespace {

bool has_barrier(const Constraint& constraint, const Row& row) {
  return constraint.law == Law::bounded && row.inverse_mass > 0 && row.low < row.high &&
         (row.low > -infinity || row.high < infinity);
}

}  // namespace

/// Puts every bounded impulse well inside its bounds, and returns the first barrier.
double DirectSolver::start_interior(const ConstraintSystem& system) {
  interior_.resize(system.rows.size());
  barred_.clear();
  double barrier = 0;
  for (const Constraint& constraint : system.constraints) {
    for (int i = constraint.first; i < constraint.first + constraint.count; ++i) {
      const Row& row = system.rows[i];
      interior_[i] = {row.impulse};
      if (has_barrier(constraint, row)) barred_.push_back(i);
      if (row.inverse_mass <= 0 || constraint.law == Law::friction) continue;
      const double missing = residuals_[i] > 0 ? (row.high > 0 ? residuals_[i] : 0)
                                               : (row.low < 0 ? residuals_[i] : 0);
      barrier = std::max({barrier, square(missing) * std::sqrt(row.carried_mass / row.inverse_mass),
                          square(row.impulse) / row.carried_mass, 1e-8 * row.carried_mass});
    }
  }
  for (const int i : barred_) {
    const Row& row = system.rows[i];
    Interior& inside = interior_[i];
    const double room =
        row.high == infinity ? -residuals_[i] : (row.low == -infinity ? residuals_[i] : 0);
    const double slack = std::max(std::sqrt(barrier / row.carried_mass), room);
    const double margin = std::min(barrier / slack, (row.high - row.low) / 2);
    inside.impulse = std::max(row.low + margin, std::min(row.impulse, row.high - margin));
    // Next to a bound that is not zero, a tiny margin is lost in rounding.
    if (inside.impulse <= row.low) inside.impulse = std::nextafter(row.low, infinity);
    if (inside.impulse >= row.high) inside.impulse = std::nextafter(row.high, -infinity);
    inside.low_slack = barrier / (inside.impulse - row.low);
    inside.high_slack = barrier / (row.high - inside.impulse);
  }
  return barrier;
}

// Friction is R ξ for the limit R, where max(|e|, slip) ξ = e for the residual speed e, and `slip`
// rounds off the corner between sticking and sliding. Newton's step in both ξ and e, with ξ kept in
// the unit disc and the matrix made symmetric, needs no line search (Hintermüller and Stadler,
// 2006).
void DirectSolver::model_friction(const ConstraintSystem& system, const Constraint& constraint,
                                  double slip) {
  const Row& first = system.rows[constraint.first];
  const Constraint& support = system.constraints[constraint.support];
  double load = 0;
  for (int i = support.first; i < support.first + support.count; ++i) load += interior_[i].impulse;
  const double limit = system.is_projecting() ? 0 : constraint.friction * std::max(load, 0.0);
  const Vec2 impulse = both(constraint, [&](int i) { return system.rows[i].impulse; });
  const Vec2 residual = both(constraint, [&](int i) { return residuals_[i]; });
  const double corner = std::max(slip, limit * first.softness);
  const double speed = std::max(length(residual), corner);
  const double weight = limit > 0 ? limit / speed : 0;
  const Vec2 along = speed > corner ? residual / speed : Vec2(0);
  const double last_limit = std::exchange(interior_[constraint.first].low_slack, limit);
  const Vec2 last = last_limit > 0 ? no_longer_than(impulse / last_limit, 0.999) : Vec2(0);
  // The symmetric part of 1 - ξ ê, which has no negative eigenvalue.
  for (int k = 0; k < constraint.count; ++k) {
    models_[constraint.first + k] = {
        weight * (1 - last[k] * along[k]), weight * residual[k] - impulse[k],
        k == 0 ? -weight * (last.x * along.y + last.y * along.x) / 2 : 0};
  }
}

void DirectSolver::model_interior(const ConstraintSystem& system, double barrier,
                                  double smoothing) {
  for (const Constraint& constraint : system.constraints) {
    if (constraint.law == Law::friction && system.rows[constraint.first].inverse_mass > 0) {
      model_friction(system, constraint,
                     std::sqrt(smoothing / system.rows[constraint.first].carried_mass));
      continue;
    }
    for (int i = constraint.first; i < constraint.first + constraint.count; ++i) {
      const Row& row = system.rows[i];
      if (row.inverse_mass <= 0 || row.low >= row.high) {
        models_[i] = {0, row.inverse_mass > 0 ? row.low - row.impulse : 0};
        continue;
      }
      const Interior& inside = interior_[i];
      const double to_low = 1 / (inside.impulse - row.low);
      const double to_high = 1 / (row.high - inside.impulse);
      const double weight =
          1 / (row.softness + inside.low_slack * to_low + inside.high_slack * to_high);
      // The velocities belong to the row's own impulse, which catches up with the interior one.
      models_[i] = {weight, inside.impulse - row.impulse +
                                weight * (residuals_[i] - row.softness * inside.impulse +
                                          barrier * (to_low - to_high))};
    }
  }
}

/// Goes as far along the Newton step as stays inside, and returns that share. Leaves the mean
/// product of slack and distance in `gap`.
double DirectSolver::step_interior(ConstraintSystem& system, double barrier, double& gap) {
  const auto step_of = [&](int i) {
    const Row& row = system.rows[i];
    const Interior& inside = interior_[i];
    const double change = row.impulse + models_[i].change - inside.impulse;
    return Interior{
        change,
        (barrier - inside.low_slack * change) / (inside.impulse - row.low) - inside.low_slack,
        (barrier + inside.high_slack * change) / (row.high - inside.impulse) - inside.high_slack};
  };
  constexpr double short_of_the_bound = 0.99;
  double share = 1;
  const auto keep_positive = [&](double value, double change) {
    if (change < 0) share = std::min(share, -short_of_the_bound * value / change);
  };
  for (const int i : barred_) {
    const Interior step = step_of(i);
    keep_positive(interior_[i].impulse - system.rows[i].low, step.impulse);
    keep_positive(system.rows[i].high - interior_[i].impulse, -step.impulse);
    keep_positive(interior_[i].low_slack, step.low_slack);
    keep_positive(interior_[i].high_slack, step.high_slack);
  }
  gap = 0;
  for (const int i : barred_) {
    const Interior step = step_of(i);
    const Row& row = system.rows[i];
    Interior& inside = interior_[i];
    const double impulse = inside.impulse + share * step.impulse;
    inside = {row.low < impulse && impulse < row.high ? impulse : inside.impulse,
              inside.low_slack + share * step.low_slack,
              inside.high_slack + share * step.high_slack};
    if (row.low > -infinity) gap += inside.low_slack * (inside.impulse - row.low);
    if (row.high < infinity) gap += inside.high_slack * (row.high - inside.impulse);
  }
  gap /= static_cast<double>(std::max<std::size_t>(barred_.size(), 1));
  advance(system, share);
  return share;
}

void DirectSolver::solve_by_interior_point(ConstraintSystem& system) {
  constexpr int most_steps = 40;
  constexpr double precision = 2e-4;
  double gap = start_interior(system);
  const double least_barrier = 1e-14 * gap;
  const double negligible_gap = 1e-8 * gap;
  double share = 0.7;
  for (int step = 0; step < most_steps; ++step) {
    // A short step shows that the iterate is too near a bound, and needs centring.
    const double barrier = std::max(gap * std::clamp(square(1 - share), 0.03, 0.6), least_barrier);
    model_interior(system, barrier, barrier / 16);
    find_direction();
    share = step_interior(system, barrier, gap);
    if (is_solved(system, precision)) return;
    // Friction and its loads may chase each other for ever, long after the speeds have settled.
    if (gap < negligible_gap && miss_ < precision && share > 0.5) return;
  }
}

}  // namespace impactlab::robust::detail
