#include "impactlab/robust/solver/row_solver.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr double speed_precision = 2e-6;
/// What a factorisation may cost. Iterated joints are far springier than iterated contacts.
constexpr int block_budget = 40000;
constexpr int jointed_block_budget = 160000;
constexpr int plain_sweeps = 4;
constexpr int most_direct_rounds = 8;

Vec6 scale(const RowSolver::Member& member, const Twist& impulse) {
  const Vec3 linear = impulse.linear * member.linear_root;
  const Vec3 angular = impulse.angular * member.angular_root;
  return {linear.x, linear.y, linear.z, angular.x, angular.y, angular.z};
}

Twist unscale(const RowSolver::Member& member, const Vec6& x) {
  return {Vec3(x[0], x[1], x[2]) * member.linear_root,
          member.angular_root * Vec3(x[3], x[4], x[5])};
}

}  // namespace

Row& RowSolver::add_row(const Side& a, const Side& b, const Twist& on_a, const Twist& on_b) {
  Row& row = rows.emplace_back(Row{.on_a = on_a, .on_b = on_b, .a = a.member, .b = b.member});
  if (a.member < 0) row.carried_speed += power(on_a, a.velocity);
  if (b.member < 0) row.carried_speed += power(on_b, b.velocity);
  return row;
}

void RowSolver::analyse(std::vector<std::pair<int, int>> edges, bool direct, bool has_joints) {
  std::erase_if(edges, [](const auto& edge) { return edge.first < 0 || edge.second < 0; });
  const int budget = has_joints ? jointed_block_budget : block_budget;
  direct_ = direct && system_.analyse(static_cast<int>(members.size()), edges, budget);
}

void RowSolver::prepare() {
  constexpr double least_softness = 1e-12;
  double total_mass = 0;
  for (const Member& member : members) total_mass += member.mass;
  scaled_.clear();
  factored_.clear();
  for (const Row& row : rows) {
    Scaled& scaled = scaled_.emplace_back(Scaled{.a = row.a, .b = row.b});
    double lightest = total_mass;
    if (row.a >= 0) {
      scaled.on_a = scale(members[row.a], row.on_a);
      lightest = std::min(lightest, members[row.a].mass);
    }
    if (row.b >= 0) {
      scaled.on_b = scale(members[row.b], row.on_b);
      lightest = std::min(lightest, members[row.b].mass);
    }
    scaled.mobility = dot6(scaled.on_a, scaled.on_a) + dot6(scaled.on_b, scaled.on_b);
    scaled.softness =
        scaled.mobility *
        (std::max(row.compliance * lightest / total_mass, least_softness) + row.mixing);
  }
}

double RowSolver::speed(const Row& row) const {
  return row.carried_speed + (row.a >= 0 ? power(row.on_a, members[row.a].velocity) : 0) +
         (row.b >= 0 ? power(row.on_b, members[row.b].velocity) : 0);
}

void RowSolver::set_impulse(Row& row, double impulse) {
  const double change = impulse - row.impulse;
  if (change == 0) return;
  row.impulse = impulse;
  const Scaled& scaled = scaled_[&row - rows.data()];
  if (row.a >= 0) members[row.a].velocity += unscale(members[row.a], scaled.on_a) * change;
  if (row.b >= 0) members[row.b].velocity += unscale(members[row.b], scaled.on_b) * change;
}

void RowSolver::solve() {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    scaled_[i].wanted = rows[i].target - speed(rows[i]);
    scaled_[i].low = rows[i].low;
    scaled_[i].high = rows[i].high;
    scaled_[i].impulse = rows[i].impulse;
  }
  run(true);
  insist();
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].impulse = scaled_[i].impulse;
  for (std::size_t i = 0; i < members.size(); ++i) {
    members[i].velocity += unscale(members[i], changes_[i]);
  }
}

std::vector<Twist> RowSolver::corrections(double least_speed) {
  bool needed = false;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    Scaled& scaled = scaled_[i];
    scaled.wanted = row.correction;
    scaled.low = row.holds_position ? row.low : 0;
    scaled.high = row.holds_position ? row.high : 0;
    scaled.impulse = 0;
    needed = needed || (scaled.wanted > least_speed && scaled.high > 0) ||
             (scaled.wanted < -least_speed && scaled.low < 0);
  }
  std::vector<Twist> result;
  if (!needed) return result;
  run(false);
  insist();
  for (std::size_t i = 0; i < members.size(); ++i) {
    result.push_back(unscale(members[i], changes_[i]));
  }
  return result;
}

void RowSolver::run(bool with_friction) {
  changes_.assign(members.size(), Vec6{});
  if (!direct_) {
    for (int i = 0; i < plain_sweeps; ++i) sweep(with_friction);
    return;
  }
  if (solve_directly(with_friction) || sweep_through_joints(with_friction)) return;
  constexpr int row_budget = 2400;
  const int sweeps = std::clamp(row_budget / static_cast<int>(rows.size()), plain_sweeps, 64);
  for (int i = 0; i < sweeps; ++i) {
    if (sweep(with_friction) < speed_precision) return;
  }
}

/// With friction the rounds can cycle, through states far worse than the first. Where they find no
/// solution, this leaves the one with the least energy, and returns false.
bool RowSolver::solve_directly(bool with_friction) {
  // A large system gets fewer tries; what it leaves undone, the next substep takes up.
  constexpr std::size_t many_members = 32;
  int factorisations_left = members.size() > many_members ? 5 : 16;
  double least_energy = infinity;
  best_.resize(scaled_.size());
  for (int round = 0;; ++round) {
    if (sweep(with_friction) < speed_precision) return true;
    if (const double now = energy(); now < least_energy || round == 0) {
      least_energy = now;
      std::ranges::transform(scaled_, best_.begin(), &Scaled::impulse);
    }
    if (round == most_direct_rounds || !solve_free_rows(with_friction, factorisations_left)) break;
  }
  for (std::size_t i = 0; i < scaled_.size(); ++i) move_to(scaled_[i], best_[i]);
  return false;
}

/// What the solution makes least, up to a constant: kinetic energy, where no row has a target.
double RowSolver::energy() const {
  double sum = 0;
  for (const Vec6& change : changes_) sum += dot6(change, change) / 2;
  for (const Scaled& row : scaled_)
    sum += row.impulse * (row.softness * row.impulse / 2 - row.wanted);
  return sum;
}

void RowSolver::insist() {
  for (int round = 0; round < plain_sweeps; ++round) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].has_last_word) relax(scaled_[i]);
    }
  }
}

double RowSolver::change_along(const Scaled& row, const std::vector<Vec6>& changes) const {
  return (row.a >= 0 ? dot6(row.on_a, changes[row.a]) : 0) +
         (row.b >= 0 ? dot6(row.on_b, changes[row.b]) : 0);
}

double RowSolver::residual(const Scaled& row) const {
  return row.wanted - change_along(row, changes_) - row.softness * row.impulse;
}

void RowSolver::move_to(Scaled& row, double impulse) {
  const double change = impulse - row.impulse;
  if (change == 0) return;
  row.impulse = impulse;
  if (row.a >= 0) add_scaled(changes_[row.a], row.on_a, change);
  if (row.b >= 0) add_scaled(changes_[row.b], row.on_b, change);
}

void RowSolver::bound_friction(int index) {
  const Row& row = rows[index];
  if (row.supports == 0) return;
  double support = 0;
  for (int i = 0; i < row.supports; ++i) support += scaled_[row.first_support + i].impulse;
  scaled_[index].high = row.grip * support;
  scaled_[index].low = -row.grip * support;
}

/// Solves one row alone, and returns its change of speed.
double RowSolver::relax(Scaled& row) {
  if (row.mobility <= 0) return 0;
  const double wanted = row.impulse + residual(row) / (row.mobility + row.softness);
  const double impulse = std::max(row.low, std::min(wanted, row.high));
  const double change = std::abs(impulse - row.impulse) * row.mobility;
  move_to(row, impulse);
  return change;
}

/// Returns the greatest change of speed.
double RowSolver::sweep(bool with_friction) {
  double greatest = 0;
  for (int i = 0; i < std::ssize(scaled_); ++i) {
    if (with_friction) bound_friction(i);
    greatest = std::max(greatest, relax(scaled_[i]));
  }
  return greatest;
}

/// The impulses that would satisfy all free rows, were there no bounds.
void RowSolver::propose() {
  if (free_ != factored_) {
    system_.reset();
    for (std::size_t i = 0; i < scaled_.size(); ++i) {
      const Scaled& row = scaled_[i];
      if (free_[i] != 0) system_.add(row.a, row.on_a, row.b, row.on_b, 1 / row.softness);
    }
    system_.factor();
    factored_ = free_;
  }
  direction_.assign(members.size(), Vec6{});
  proposal_.resize(scaled_.size());
  for (std::size_t i = 0; i < scaled_.size(); ++i) {
    const Scaled& row = scaled_[i];
    if (free_[i] == 0) continue;
    proposal_[i] = residual(row);
    if (row.a >= 0) add_scaled(direction_[row.a], row.on_a, proposal_[i] / row.softness);
    if (row.b >= 0) add_scaled(direction_[row.b], row.on_b, proposal_[i] / row.softness);
  }
  system_.solve(direction_);
  for (std::size_t i = 0; i < scaled_.size(); ++i) {
    const Scaled& row = scaled_[i];
    if (free_[i] == 0) continue;
    proposal_[i] = row.impulse + (proposal_[i] - change_along(row, direction_)) / row.softness;
  }
}

/// Returns false if it ran out of factorisations, in which case it changes nothing.
bool RowSolver::solve_free_rows(bool with_friction, int& factorisations_left) {
  const int count = static_cast<int>(scaled_.size());
  free_.resize(count);
  saved_.resize(count);
  for (int i = 0; i < count; ++i) {
    const Scaled& row = scaled_[i];
    free_[i] =
        static_cast<char>(row.mobility > 0 && row.low < row.impulse && row.impulse < row.high);
    saved_[i] = row.impulse;
  }
  while (free_ == factored_ || factorisations_left-- > 0) {
    propose();
    bool within_bounds = true;
    // Friction is judged last, by the loads that it would then have.
    for (const bool friction : {false, true}) {
      for (int i = 0; i < count; ++i) {
        Scaled& row = scaled_[i];
        if (free_[i] == 0 || (with_friction && rows[i].supports > 0) != friction) continue;
        if (friction) bound_friction(i);
        const double bounded = std::max(row.low, std::min(proposal_[i], row.high));
        if (bounded == proposal_[i]) continue;
        move_to(row, bounded);
        free_[i] = 0;
        within_bounds = false;
      }
      if (!within_bounds) break;
      for (int i = 0; i < count; ++i) {
        if (free_[i] != 0 && (with_friction && rows[i].supports > 0) == friction) {
          move_to(scaled_[i], proposal_[i]);
        }
      }
    }
    if (within_bounds) return true;
  }
  for (int i = 0; i < count; ++i) move_to(scaled_[i], saved_[i]);
  return false;
}

void RowSolver::satisfy_free_rows() {
  propose();
  for (std::size_t i = 0; i < scaled_.size(); ++i) {
    if (free_[i] != 0) move_to(scaled_[i], proposal_[i]);
  }
}

/// What a unit impulse of `row` does to the speeds of `others` while the free rows hold.
std::vector<double> RowSolver::response_to(const Scaled& row, std::span<const int> others) {
  direction_.assign(members.size(), Vec6{});
  if (row.a >= 0) direction_[row.a] = row.on_a;
  if (row.b >= 0) direction_[row.b] = row.on_b;
  system_.solve(direction_);
  std::vector<double> response;
  response.reserve(others.size());
  for (const int other : others) response.push_back(change_along(scaled_[other], direction_));
  return response;
}

// Plain sweeps pass a load along one joint at a time, so a large jointed body would come apart and
// be flung together again. These go over the bounded rows alone, and the joints hold throughout.
// Returns false if there are no joints, or rows were left out.
bool RowSolver::sweep_through_joints(bool with_friction) {
  constexpr int most_sweeps = 32;
  int responses_left = 192;
  std::vector<int> bounded;
  free_.assign(scaled_.size(), 0);
  for (int i = 0; i < std::ssize(scaled_); ++i) {
    const Scaled& row = scaled_[i];
    if (row.mobility <= 0) continue;
    free_[i] = static_cast<char>(row.low == -infinity && row.high == infinity);
    if (free_[i] == 0) bounded.push_back(i);
  }
  if (std::ranges::count(free_, 1) == 0) return false;
  satisfy_free_rows();

  std::vector<double> residuals;
  residuals.reserve(bounded.size());
  for (const int i : bounded) residuals.push_back(residual(scaled_[i]));
  std::vector<std::vector<double>> responses(bounded.size());
  double greatest = infinity;
  for (int round = 0; round < most_sweeps && greatest >= speed_precision; ++round) {
    greatest = 0;
    for (std::size_t k = 0; k < bounded.size(); ++k) {
      if (with_friction) bound_friction(bounded[k]);
      Scaled& row = scaled_[bounded[k]];
      const auto solved = [&](double mobility) {
        return std::max(row.low, std::min(row.impulse + residuals[k] / mobility, row.high));
      };
      std::vector<double>& response = responses[k];
      if (response.empty()) {
        if (solved(row.mobility) == row.impulse || --responses_left < 0) continue;
        response = response_to(row, bounded);
        response[k] = std::max(response[k], 0.0) + row.softness;
      }
      const double impulse = solved(response[k]);
      const double change = impulse - row.impulse;
      if (change == 0) continue;
      for (std::size_t j = 0; j < bounded.size(); ++j) residuals[j] -= response[j] * change;
      greatest = std::max(greatest, std::abs(change) * response[k]);
      move_to(row, impulse);
    }
  }
  satisfy_free_rows();
  return responses_left >= 0;
}

}  // namespace impactlab::robust::detail
