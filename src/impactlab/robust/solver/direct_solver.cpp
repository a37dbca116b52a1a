#include "impactlab/robust/solver/direct_solver.hpp"

namespace impactlab::robust::detail {
namespace {

/// Friction follows the last iterate's load, so it only ever comes near its limit.
constexpr double friction_precision = 1e-2;

Vec6 to_unit_mass(const ConstraintSystem::Member& member, const Twist& impulse) {
  const Vec3 linear = impulse.linear * sqrt(member.inverse_mass);
  const Vec3 angular = impulse.angular * member.inverse_inertia_root;
  return {linear.x, linear.y, linear.z, angular.x, angular.y, angular.z};
}

Twist from_unit_mass(const ConstraintSystem::Member& member, const Vec6& y) {
  return {Vec3(y[0], y[1], y[2]) * sqrt(member.inverse_mass),
          member.inverse_inertia_root * Vec3(y[3], y[4], y[5])};
}

/// The impulse that one row alone would take, were it unbounded.
double unbounded_impulse(const Row& row, double residual) {
  return row.impulse + (residual - row.softness * row.impulse) / (row.inverse_mass + row.softness);
}

/// The same for friction, were it to stop `mass`.
double stopping_impulse(const Row& row, double residual, double mass) {
  return row.impulse + (residual - row.softness * row.impulse) / (1 / mass + row.softness);
}

}  // namespace

bool DirectSolver::analyse(const ConstraintSystem& system, std::span<const Edge> edges,
                           int budget) {
  revision_ = -1;
  const std::size_t nodes_before = members_.size();
  nodes_.assign(system.members.size(), -1);
  members_.clear();
  const auto node = [&](int member) {
    if (nodes_[member] < 0 && system.members[member].is_movable()) {
      nodes_[member] = static_cast<int>(members_.size());
      members_.push_back(member);
    }
    return nodes_[member];
  };
  std::vector<Edge> inner;
  for (const auto& [first, second] : edges) {
    const Edge edge{node(first), node(second)};
    if (edge.first >= 0 && edge.second >= 0) inner.push_back(edge);
  }
  if (inner != edges_ || members_.size() != nodes_before || budget != budget_) {
    edges_ = std::move(inner);
    budget_ = budget;
    is_affordable_ = matrix_.analyse(static_cast<int>(members_.size()), edges_, budget);
  }
  return is_affordable_;
}

void DirectSolver::scale(const ConstraintSystem& system) {
  revision_ = system.revision();
  scaled_.resize(system.rows.size());
  factored_weights_.clear();
  for (const Constraint& constraint : system.constraints) {
    const auto& a = system.members[constraint.a];
    const auto& b = system.members[constraint.b];
    ROBUST_ASSERT(a.is_movable() == (nodes_[constraint.a] >= 0));
    ROBUST_ASSERT(b.is_movable() == (nodes_[constraint.b] >= 0));
    for (int i = constraint.first; i < constraint.first + constraint.count; ++i) {
      scaled_[i] = {to_unit_mass(a, system.rows[i].on_a), to_unit_mass(b, system.rows[i].on_b),
                    nodes_[constraint.a], nodes_[constraint.b]};
    }
  }
}

void DirectSolver::start(const ConstraintSystem& system) {
  changes_.assign(members_.size(), Vec6{});
  for (const Constraint& constraint : system.constraints) {
    for (int i = constraint.first; i < constraint.first + constraint.count; ++i) {
      residuals_[i] = system.rows[i].target - system.speed(constraint, system.rows[i]);
    }
  }
}

/// Takes a Newton step's models, and leaves each row's Δλ in its `change`.
void DirectSolver::find_direction() {
  const auto is_coupled = [](const Model& model) { return model.coupling != 0; };
  if (!std::ranges::equal(models_, factored_weights_, {}, &Model::weight) ||
      std::ranges::any_of(models_, is_coupled)) {
    factored_weights_.resize(models_.size());
    std::ranges::transform(models_, factored_weights_.begin(), &Model::weight);
    matrix_.reset();
    double taken = 0;  // Of a second row's weight, by the first.
    for (std::size_t i = 0; i < models_.size(); ++i) {
      const Model& model = models_[i];
      const double weight = model.weight - std::exchange(taken, 0);
      if (weight <= 1e-12 * model.weight) continue;
      Scaled row = scaled_[i];
      if (is_coupled(model)) {
        add_scaled(row.on_a, scaled_[i + 1].on_a, model.coupling / weight);
        add_scaled(row.on_b, scaled_[i + 1].on_b, model.coupling / weight);
        taken = square(model.coupling) / weight;
      }
      matrix_.add(row.a, row.on_a, row.b, row.on_b, weight);
    }
    matrix_.factor();
  }

  direction_.assign(members_.size(), Vec6{});
  for (std::size_t i = 0; i < scaled_.size(); ++i) {
    const Scaled& row = scaled_[i];
    if (models_[i].change == 0) continue;
    if (row.a >= 0) add_scaled(direction_[row.a], row.on_a, models_[i].change);
    if (row.b >= 0) add_scaled(direction_[row.b], row.on_b, models_[i].change);
  }
  matrix_.solve(direction_);
  for (std::size_t i = 0; i < scaled_.size(); ++i) {
    const Scaled& row = scaled_[i];
    rates_[i] = (row.a >= 0 ? dot6(row.on_a, direction_[row.a]) : 0) +
                (row.b >= 0 ? dot6(row.on_b, direction_[row.b]) : 0);
    models_[i].change -= models_[i].weight * rates_[i];
    if (i > 0 && is_coupled(models_[i - 1])) {
      models_[i - 1].change -= models_[i - 1].coupling * rates_[i];
      models_[i].change -= models_[i - 1].coupling * rates_[i - 1];
    }
  }
}

void DirectSolver::advance(ConstraintSystem& system, double share) {
  for (std::size_t i = 0; i < models_.size(); ++i) {
    system.rows[i].impulse += share * models_[i].change;
    residuals_[i] -= share * rates_[i];
  }
  for (std::size_t node = 0; node < members_.size(); ++node) {
    add_scaled(changes_[node], direction_[node], share);
  }
}

/// Whether no row, solved alone, would change its speed by more than `precision`.
bool DirectSolver::is_solved(const ConstraintSystem& system, double precision) {
  bool solved = true;
  miss_ = 0;
  for (const Constraint& constraint : system.constraints) {
    const auto wanted = [&](int i) { return unbounded_impulse(system.rows[i], residuals_[i]); };
    if (constraint.law == Law::friction) {
      const double inverse_mass = system.rows[constraint.first].inverse_mass;
      if (inverse_mass <= 0 || !solved) continue;
      const double limit = system.friction_limit(constraint);
      const Vec2 impulse = both(constraint, [&](int i) { return system.rows[i].impulse; });
      // Against a light body's own mass, even a slip the wrong way would hide in the limit's error.
      const double mass = system.rows[constraint.first].carried_mass;
      const Vec2 stopping = both(
          constraint, [&](int i) { return stopping_impulse(system.rows[i], residuals_[i], mass); });
      const double wrong = distance(no_longer_than(stopping, limit), impulse);
      solved = wrong - friction_precision * limit <= precision * mass;
      continue;
    }
    for (int i = constraint.first; i < constraint.first + constraint.count; ++i) {
      const Row& row = system.rows[i];
      if (row.inverse_mass <= 0) continue;
      const double impulse = std::max(row.low, std::min(wanted(i), row.high));
      const double wrong = std::abs(impulse - row.impulse) * row.inverse_mass;
      if (wrong > precision) solved = false;
      miss_ = std::max(miss_, std::min(wrong, std::abs(residuals_[i])));
    }
  }
  return solved;
}

// Sliding friction has its full length along the slip. To turn it takes a sideways slip, in
// proportion: that is its weight.
void DirectSolver::guess_friction(const ConstraintSystem& system, const Constraint& constraint,
                                  bool is_first_guess) {
  const Row& first = system.rows[constraint.first];
  // Before the first step, a light body's slip says little about its load's.
  const double mass = is_first_guess ? 1 / first.inverse_mass : first.carried_mass;
  const double limit = system.friction_limit(constraint);
  const Vec2 impulse = both(constraint, [&](int i) { return system.rows[i].impulse; });
  const Vec2 residual = both(constraint, [&](int i) { return residuals_[i]; });
  const Vec2 wanted = both(
      constraint, [&](int i) { return stopping_impulse(system.rows[i], residuals_[i], mass); });
  const double size = length(wanted);
  // Between sliding one way and the other lies sticking.
  const bool sticks = limit > 0 && (size <= limit || dot(wanted, impulse) < 0);
  const Vec2 along = size > 0 ? wanted / size : Vec2(1, 0);
  const Vec2 side(-along.y, along.x);
  const bool turns = !sticks && limit > 0 && constraint.count == 2;
  const double weight = turns ? 1 / ((size / limit - 1) / mass + first.softness) : 0;
  for (int k = 0; k < constraint.count; ++k) {
    models_[constraint.first + k] =
        sticks ? Model{1 / first.softness, residual[k] / first.softness - impulse[k]}
               : Model{weight * square(side[k]),
                       along[k] * limit + side[k] * weight * dot(side, residual) - impulse[k],
                       k == 0 ? weight * side.x * side.y : 0};
  }
}

bool DirectSolver::solve_by_active_set(ConstraintSystem& system) {
  constexpr int most_steps = 6;
  constexpr double precision = 2e-5;
  for (int step = 0; step < most_steps; ++step) {
    for (const Constraint& constraint : system.constraints) {
      if (constraint.law == Law::friction && system.rows[constraint.first].inverse_mass > 0) {
        guess_friction(system, constraint, step == 0);
        continue;
      }
      for (int i = constraint.first; i < constraint.first + constraint.count; ++i) {
        const Row& row = system.rows[i];
        models_[i] = {};
        if (row.inverse_mass <= 0) continue;
        const double wanted = unbounded_impulse(row, residuals_[i]);
        const bool reverses = row.low < row.high && (wanted >= row.high ? row.impulse <= row.low
                                                                        : row.impulse >= row.high);
        if ((row.low < wanted && wanted < row.high) || reverses) {
          models_[i] = {1 / row.softness, residuals_[i] / row.softness - row.impulse};
        } else {
          models_[i].change = (wanted <= row.low ? row.low : row.high) - row.impulse;
        }
      }
    }
    find_direction();
    advance(system, 1);
    if (is_solved(system, precision)) return true;
  }
  return false;
}

double DirectSolver::solve(ConstraintSystem& system) {
  ROBUST_ASSERT(is_affordable_);
  if (revision_ != system.revision()) scale(system);
  const std::size_t count = system.rows.size();
  models_.resize(count);
  residuals_.resize(count);
  rates_.resize(count);
  first_impulses_.resize(count);
  std::ranges::transform(system.rows, first_impulses_.begin(), &Row::impulse);
  start(system);
  if (!solve_by_active_set(system)) {
    for (std::size_t i = 0; i < count; ++i) system.rows[i].impulse = first_impulses_[i];
    start(system);
    solve_by_interior_point(system);
  }
  for (std::size_t node = 0; node < members_.size(); ++node) {
    auto& member = system.members[members_[node]];
    member.velocity += from_unit_mass(member, changes_[node]);
  }
  return miss_;
}

}  // namespace impactlab::robust::detail
