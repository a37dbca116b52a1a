#include "impactlab/robust/solver/direct_solver.hpp"

namespace impactlab::robust::detail {
namespace {

using Vec2 = glm::dvec2;
using Law = Constraint::Law;

constexpr int whole_steps = 4;
constexpr int most_newton_steps = 24;
/// In m/s.
constexpr double speed_precision = 2e-5;
/// Friction follows the last iterate's load, so it only ever comes near its limit.
constexpr double friction_precision = 5e-3;

Vec6 to_unit_mass(const ConstraintSystem::Member& member, const Twist& impulse) {
  const Vec3 linear = impulse.linear * sqrt(member.inverse_mass);
  const Vec3 angular = impulse.angular * member.inverse_inertia_root;
  return {linear.x, linear.y, linear.z, angular.x, angular.y, angular.z};
}

Twist from_unit_mass(const ConstraintSystem::Member& member, const Vec6& y) {
  return {Vec3(y[0], y[1], y[2]) * sqrt(member.inverse_mass),
          member.inverse_inertia_root * Vec3(y[3], y[4], y[5])};
}

/// A friction constraint's one or two values.
template <class Value>
Vec2 both(const Constraint& constraint, const Value& value) {
  return {value(constraint.first), constraint.count > 1 ? value(constraint.first + 1) : 0.0};
}

Vec2 no_longer_than(const Vec2& v, double limit) {
  return dot(v, v) > square(limit) ? v * (limit / length(v)) : v;
}

/// The impulse that one row alone would take, were it unbounded.
double unbounded_impulse(const Row& row, double residual) {
  return row.impulse + (residual - row.softness * row.impulse) / (row.inverse_mass + row.softness);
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

// Sliding friction has its full length along the slip. To turn it takes a sideways slip, in
// proportion: that is its weight.
void DirectSolver::linearise_friction(const ConstraintSystem& system, const Constraint& constraint,
                                      double limit, bool is_whole_step) {
  const Row& first = system.rows[constraint.first];
  const Vec2 impulse = both(constraint, [&](int i) { return system.rows[i].impulse; });
  const Vec2 residual = both(constraint, [&](int i) { return residuals_[i]; });
  const Vec2 wanted =
      is_whole_step
          ? both(constraint, [&](int i) { return unbounded_impulse(system.rows[i], residuals_[i]); })
          : residual / first.softness;
  const double size = length(wanted);
  // Between sliding one way and the other lies sticking.
  const bool sticks = limit > 0 && (size <= limit || (is_whole_step && dot(wanted, impulse) < 0));
  const Vec2 along = size > 0 ? wanted / size : Vec2(1, 0);
  const Vec2 lateral(-along.y, along.x);
  double weight = 0;
  if (!sticks && limit > 0 && constraint.count == 2) {
    const double slip = is_whole_step ? (size - limit) * first.inverse_mass : length(residual);
    weight = 1 / (slip / limit + first.softness);
  }
  for (int k = 0; k < constraint.count; ++k) {
    models_[constraint.first + k] =
        sticks ? Model{1 / first.softness, residual[k] / first.softness - impulse[k]}
               : Model{weight,
                       along[k] * limit + lateral[k] * weight * dot(lateral, residual) - impulse[k],
                       lateral[k], weight > 0};
  }
}

void DirectSolver::linearise(const ConstraintSystem& system, bool is_whole_step) {
  for (std::size_t c = 0; c < system.constraints.size(); ++c) {
    const Constraint& constraint = system.constraints[c];
    if (constraint.law == Law::friction && system.rows[constraint.first].inverse_mass > 0) {
      limits_[c] = system.friction_limit(constraint);
      linearise_friction(system, constraint, limits_[c], is_whole_step);
      continue;
    }
    for (int i = constraint.first; i < constraint.first + constraint.count; ++i) {
      const Row& row = system.rows[i];
      models_[i] = {};
      if (row.inverse_mass <= 0) continue;
      const double free = residuals_[i] / row.softness;
      const double wanted = is_whole_step ? unbounded_impulse(row, residuals_[i]) : free;
      const bool reverses = is_whole_step && row.low < row.high &&
                            (wanted >= row.high ? row.impulse <= row.low : row.impulse >= row.high);
      if ((row.low < wanted && wanted < row.high) || reverses) {
        models_[i] = {1 / row.softness, free - row.impulse};
      } else {
        models_[i].change = (wanted <= row.low ? row.low : row.high) - row.impulse;
      }
    }
  }
}

void DirectSolver::factor() {
  if (std::ranges::equal(models_, factored_weights_, {}, &Model::weight) &&
      std::ranges::none_of(models_, &Model::slides)) {
    return;
  }
  factored_weights_.resize(models_.size());
  std::ranges::transform(models_, factored_weights_.begin(), &Model::weight);
  matrix_.reset();
  for (std::size_t i = 0; i < models_.size(); ++i) {
    const Model& model = models_[i];
    const Scaled& row = scaled_[i];
    if (model.slides) {
      Scaled sideways{};
      for (const std::size_t k : {i, i + 1}) {
        add_scaled(sideways.on_a, scaled_[k].on_a, models_[k].lateral);
        add_scaled(sideways.on_b, scaled_[k].on_b, models_[k].lateral);
      }
      matrix_.add(row.a, sideways.on_a, row.b, sideways.on_b, model.weight);
      ++i;
    } else if (model.weight > 0) {
      matrix_.add(row.a, row.on_a, row.b, row.on_b, model.weight);
    }
  }
  matrix_.factor();
}

/// Solves H d = Σ g change, and leaves each row's Δλ in its `change`.
void DirectSolver::find_direction() {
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
  }
  for (std::size_t i = 0; i < models_.size(); ++i) {
    Model& model = models_[i];
    if (!model.slides) {
      model.change -= model.weight * rates_[i];
      continue;
    }
    Model& next = models_[i + 1];
    const double sideways = model.weight * (model.lateral * rates_[i] + next.lateral * rates_[i + 1]);
    model.change -= sideways * model.lateral;
    next.change -= sideways * next.lateral;
    ++i;
  }
}

/// The share of the step at which the convex function stops falling, or a little more, so that the
/// row which stopped it takes part in the next step.
double DirectSolver::line_search(const ConstraintSystem& system) const {
  double length_squared = 0;
  for (const Vec6& d : direction_) length_squared += dot6(d, d);
  const auto slope = [&](double share) {
    double sum = share * length_squared;
    for (std::size_t c = 0; c < system.constraints.size(); ++c) {
      const Constraint& constraint = system.constraints[c];
      const auto free = [&](int i) {
        const Row& row = system.rows[i];
        return row.softness > 0 ? (residuals_[i] - share * rates_[i]) / row.softness : 0;
      };
      const Vec2 friction = constraint.law == Law::friction
                                ? no_longer_than(both(constraint, free), limits_[c])
                                : Vec2(0);
      for (int k = 0; k < constraint.count; ++k) {
        const int i = constraint.first + k;
        const Row& row = system.rows[i];
        const double impulse = constraint.law == Law::friction
                                   ? friction[k]
                                   : std::max(row.low, std::min(free(i), row.high));
        sum += (row.impulse - impulse) * rates_[i];
      }
    }
    return sum;
  };
  if (slope(1) <= 0) return 1;
  constexpr int halvings = 12;
  double low = 0;
  double high = 1;
  for (int i = 0; i < halvings; ++i) {
    const double middle = (low + high) / 2;
    (slope(middle) > 0 ? high : low) = middle;
  }
  return high;
}

bool DirectSolver::is_solved(const ConstraintSystem& system, double& miss) const {
  bool solved = true;
  miss = 0;
  for (const Constraint& constraint : system.constraints) {
    const auto wanted = [&](int i) { return unbounded_impulse(system.rows[i], residuals_[i]); };
    if (constraint.law == Law::friction) {
      const double inverse_mass = system.rows[constraint.first].inverse_mass;
      if (inverse_mass <= 0) continue;
      const double limit = system.friction_limit(constraint);
      const Vec2 impulse = both(constraint, [&](int i) { return system.rows[i].impulse; });
      const double wrong = distance(no_longer_than(both(constraint, wanted), limit), impulse);
      if ((wrong - friction_precision * limit) * inverse_mass > speed_precision) solved = false;
      continue;
    }
    for (int i = constraint.first; i < constraint.first + constraint.count; ++i) {
      const Row& row = system.rows[i];
      if (row.inverse_mass <= 0) continue;
      const double impulse = std::max(row.low, std::min(wanted(i), row.high));
      const double wrong = std::abs(impulse - row.impulse) * row.inverse_mass;
      if (wrong > speed_precision) solved = false;
      miss = std::max(miss, std::min(wrong, std::abs(residuals_[i])));
    }
  }
  return solved;
}

double DirectSolver::solve(ConstraintSystem& system) {
  ROBUST_ASSERT(is_affordable_);
  if (revision_ != system.revision()) scale(system);
  const std::size_t count = system.rows.size();
  models_.resize(count);
  residuals_.resize(count);
  rates_.resize(count);
  limits_.assign(system.constraints.size(), 0);
  changes_.assign(members_.size(), Vec6{});
  for (const Constraint& constraint : system.constraints) {
    for (int i = constraint.first; i < constraint.first + constraint.count; ++i) {
      residuals_[i] = system.rows[i].target - system.speed(constraint, system.rows[i]);
    }
  }

  double miss = 0;
  for (int step = 0; step < most_newton_steps && count > 0; ++step) {
    const bool is_whole = step < whole_steps;
    linearise(system, is_whole);
    factor();
    find_direction();
    const double share = is_whole ? 1 : line_search(system);
    for (std::size_t i = 0; i < count; ++i) {
      system.rows[i].impulse += share * models_[i].change;
      residuals_[i] -= share * rates_[i];
    }
    for (std::size_t node = 0; node < members_.size(); ++node) {
      add_scaled(changes_[node], direction_[node], share);
    }
    if (is_solved(system, miss)) break;
  }
  for (std::size_t node = 0; node < members_.size(); ++node) {
    auto& member = system.members[members_[node]];
    member.velocity += from_unit_mass(member, changes_[node]);
  }
  return miss;
}

}  // namespace impactlab::robust::detail
