#include "impactlab/robust/continuous/impact_solver.hpp"

#include "impactlab/robust/collision/narrow_phase.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr int most_touching_members = 12;
/// Bouncy neighbours pass a blow on one by one, as in Newton's cradle, until a body has had this
/// many in a step. Then they take it together, or a light body between two heavy ones would never
/// be done.
constexpr int most_single_blows = 6;
constexpr double impact_compliance = 1e-6;

}  // namespace

int ImpactSolver::enrol(int slot) {
  if (slot < 0) return 0;
  int& index = tracks_[slot].member;
  if (index >= 0) return index;
  const Body& body = state_.bodies[slot];
  index = static_cast<int>(members_.size());
  const BodyState& now = members_.emplace_back(Member{slot, body.state_at(time_)}).state;
  auto& member = system_.members.emplace_back(ConstraintSystem::Member{now.velocity});
  if (body.is_dynamic()) {
    member.set_mass(body, now.pose.basis, body.inertia.inverse);
    total_mass_ += body.mass;
    ++dynamic_members_;
  }
  return index;
}

Side ImpactSolver::side_of(int slot) {
  const int index = enrol(slot);
  return {index, &members_[index].state};
}

Pose ImpactSolver::pose_of(int slot) const {
  const int member = tracks_[slot].member;
  return member >= 0 ? members_[member].state.pose : state_.bodies[slot].pose_at(time_);
}

/// The pair of two bodies, or -1 if the game does not let them touch.
int ImpactSolver::admit(int a, int b) {
  const int index = state_.pair_up(a, b);
  if (index < 0) return -1;
  Pair& pair = state_.pairs[index];
  if (state_.needs_permit(pair) && !pair.is_vetoed) pair.is_vetoed = !state_.host.permits(index);
  return pair.is_vetoed ? -1 : index;
}

std::span<Manifold> ImpactSolver::find_manifolds(int a, int b, double margin,
                                                 SeparationCache cache) {
  const Body& first = state_.bodies[a];
  const Body& second = state_.bodies[b];

  const double slop = state_.slop(half_thickness(first, second));
  work_ += 4;
  return finder_.find(*first.collider, *second.collider,
                      {.b_in_a = pose_of(b).seen_from(pose_of(a)),
                       .margin = margin,
                       .slop = slop,
                       .shallow = slop,
                       .smooth_meshes = state_.fixes.smooth_meshes},
                      cache);
}

bool ImpactSolver::add_touches(int a, int b, bool is_the_impact, const SeparationCache& hint) {
  const double slop = state_.slop(half_thickness(state_.bodies[a], state_.bodies[b]));
  const std::span<Manifold> manifolds =
      find_manifolds(a, b, slop * (is_the_impact ? 3 : 0.5), hint);
  if (manifolds.empty()) return false;
  const int pair = admit(a, b);
  was_vetoed_ = is_the_impact && pair < 0;
  if (pair < 0) return false;
  float nearest = std::numeric_limits<float>::max();
  for (const Manifold& manifold : manifolds) {
    for (const ContactPoint& point : manifold.points())
      nearest = std::min(nearest, point.separation);
  }
  Material material = state_.host.material(a, b);
  for (Manifold& manifold : manifolds) {
    for (ContactPoint& point : manifold.points()) {
      point.deferred = point.separation > std::max(nearest, 0.0F) + slop / 2;
      point.age = point.deferred ? 0 : 1;
    }
    if (state_.bodies[a].has_surface || state_.bodies[b].has_surface) {
      find_surface(state_, a, b, pose_of(a), pose_of(b), manifold);
    }
  }
  if (state_.has_reviews && state_.host.review({pair, manifolds, material, pose_of(a), pose_of(b),
                                                true}) == Review::Verdict::cancelled) {
    state_.pairs[pair].is_vetoed = true;
    was_vetoed_ = is_the_impact;
    return false;
  }
  for (Manifold& manifold : manifolds) {
    if (std::ranges::all_of(manifold.points(), &ContactPoint::deferred)) continue;
    Touch& touch = touches_.emplace_back(Touch{pair, a, b, material, manifold});
    touch.material.sticky = material.sticky && is_the_impact;
    if (manifold.count <= 2)
      blunt_corners(state_, state_.bodies[a], state_.bodies[b], touch.material);
  }
  enrol(a);
  enrol(b);
  return true;
}

/// The bodies that a member may collide with and is near to, by id. Two in an explosion do not
/// pass a blow on.
const std::vector<int>& ImpactSolver::neighbours_of(int member, double margin) {
  const int slot = members_[member].slot;
  const Aabb aabb =
      state_.bodies[slot].collider->aabb_at(members_[member].state.pose).grown(margin);
  neighbours_.clear();
  state_.aabbs.query(aabb, [&](int other) {
    if (tracks_[other].is_crowded && tracks_[slot].is_crowded && tracks_[other].member < 0) return;
    const Body& body = state_.bodies[other];
    const Aabb around = Aabb{}.joined(body.path.position_at(time_)).grown(body.collider->radius);
    if (other != slot && around.overlaps(aabb) && state_.may_collide(slot, other)) {
      neighbours_.push_back(other);
    }
  });
  state_.sort_by_id(neighbours_);
  return neighbours_;
}

void ImpactSolver::add_neighbours(int member, std::pair<int, int> struck, bool spread) {
  const int slot = members_[member].slot;
  const auto has_had_its_turn = [&](int other) {
    return other >= 0 && state_.bodies[other].is_dynamic() && tracks_[other].member >= 0 &&
           tracks_[other].member < member;
  };
  for (Joint* joint : state_.bodies[slot].joints) {
    if (joint->is_broken || has_had_its_turn(joint->other(slot))) continue;
    const int a = enrol(joint->a);
    joints_.push_back({joint, a, enrol(joint->b)});
  }
  for (const int other : neighbours_of(member, state_.settings.contact_margin)) {
    const std::pair<int, int> pair = state_.ordered(slot, other);
    if (pair == struck || has_had_its_turn(other)) continue;
    if (state_.bodies[other].is_dynamic() && tracks_[other].member < 0) {
      if (!spread || dynamic_members_ >= most_touching_members + std::ssize(joints_)) continue;
      // Another articulation answers in the next slice.
      if (!joints_.empty() && !state_.bodies[other].joints.empty()) continue;
      if (tracks_[slot].impacts <= most_single_blows &&
          state_.host.material(pair.first, pair.second).restitution > 0) {
        continue;
      }
    }
    add_touches(pair.first, pair.second, false);
  }
}

void ImpactSolver::add_rows() {
  for (Touch& touch : touches_) {
    const double slop = state_.slop(half_thickness(state_.bodies[touch.a], state_.bodies[touch.b]));
    touch.rows = ContactRows::add(touch.manifold, touch.material, slop, system_, side_of(touch.a),
                                  side_of(touch.b), touch.material.sticky);
    const Constraint& points = touch.rows.points(system_);
    for (const Row& row : system_.rows_of(points)) {
      if (state_.bounces(touch.material, -system_.speed(points, row))) {
        touch.restitution = touch.material.restitution;
      }
    }
  }
  for (Row& row : system_.rows) row.compliance = impact_compliance;

  for (JointRows& joint : joints_) {
    joint.add(system_, members_[joint.a].state, members_[joint.b].state,
              {state_.step, state_.settings.max_substep, 0}, true);
    // A blow takes no time, so motors and springs have no part in it.
    for (Row& row : joint.rows(system_)) {
      if ((row.low == -infinity && row.high == infinity) || row.is_soft) row.target = 0;
      if (!row.holds_position && !row.is_soft) row.low = row.high = 0;
    }
  }
  system_.prepare(total_mass_);
  work_ += static_cast<int>(system_.rows.size());
}

/// The wall need not touch yet: a body that is struck towards it would only rattle between the two.
void ImpactSolver::find_pinch() {
  pinch_ = {};
  is_pinched_ = false;
  const auto is_door = [&](int slot) {
    return state_.bodies[slot].kind == Kind::kinematic && state_.bodies[slot].awake;
  };
  int door = -1;
  for (const Touch& touch : touches_) {
    if (!is_door(touch.a) && !is_door(touch.b)) continue;
    door = is_door(touch.a) ? touch.a : touch.b;
    const Vec3 point = side_of(touch.a).state->pose.origin + touch.rows.arm_a;
    const Vec3 push = door == touch.a ? touch.rows.normal : -touch.rows.normal;
    const BodyState& now = *side_of(door).state;
    if (dot(now.velocity.at(point - now.pose.origin), push) > least_speed) {
      pinch_.note(state_, door, now, point, push, 0);
    }
  }
  for (int member = 1; door >= 0 && member < std::ssize(members_); ++member) {
    const int slot = members_[member].slot;
    if (!state_.bodies[slot].is_dynamic()) continue;
    const double reach = state_.bodies[slot].collider->half_thickness / 2;
    for (const int wall : neighbours_of(member, reach)) {
      if (wall == door || state_.bodies[wall].is_dynamic()) continue;
      const auto [a, b] = state_.ordered(slot, wall);
      const Mat3 basis = state_.bodies[a].pose_at(time_).basis;
      for (const Manifold& manifold : find_manifolds(a, b, reach)) {
        pinch_.note(state_, wall, state_.bodies[wall].state_at(time_),
                    members_[member].state.pose.origin,
                    basis * manifold.normal * (a == wall ? 1.0 : -1.0), 0);
      }
    }
  }
  is_pinched_ = pinch_.is_pinching();
  for (const Touch& touch : touches_) {
    if (!is_pinched_ || (!is_door(touch.a) && !is_door(touch.b))) continue;
    const Constraint& points = touch.rows.points(system_);
    for (Row& row : system_.rows_of(points)) {
      row.high = std::max(pinch_.greatest_impulse(state_, total_mass_, 0),
                          -total_mass_ * system_.speed(points, row));
    }
  }
}

void ImpactSolver::solve_rows() {
  constexpr int most_passes = 6;
  constexpr int most_rounds_of_breaking = 16;
  constexpr double converged_speed = 2e-6;
  // Most impacts are at one point, and need no more than this.
  for (int pass = 0; pass < most_passes && joints_.empty(); ++pass) {
    if (system_.relax() < converged_speed) return;
  }
  std::vector<DirectSolver::Edge> edges;
  edges.reserve(system_.constraints.size());
  for (const Constraint& constraint : system_.constraints) {
    const DirectSolver::Edge edge{constraint.a, constraint.b};
    if (edges.empty() || edges.back() != edge) edges.push_back(edge);
  }
  const bool is_direct = direct_.analyse(system_, edges, state_.settings.max_direct_cost);
  if (!is_direct) ++state_.over_budget;
  for (int round = 0; round <= most_rounds_of_breaking; ++round) {
    if (is_direct) direct_.solve(system_);
    for (int pass = 0; !is_direct && pass < 4 * most_passes; ++pass) system_.relax();
    if (!state_.fixes.force_breaking || !break_overloaded(joints_, system_, 0)) break;
  }
}

/// Goes back towards the `safe` impulses until the rows have done no work on the members.
void ImpactSolver::bound_energy(const std::vector<double>& speeds_before,
                                const std::vector<double>& safe) {
  std::vector<double> full(system_.rows.size());
  std::ranges::transform(system_.rows, full.begin(), &Row::impulse);
  const auto each_row = [&](const auto& visit) {
    for (const Constraint& constraint : system_.constraints) {
      for (int i = constraint.first; i < constraint.first + constraint.count; ++i)
        visit(constraint, i);
    }
  };
  const auto gain_at = [&](double share) {
    each_row([&](const Constraint& constraint, int i) {
      system_.set_impulse(constraint, system_.rows[i], full[i] - (full[i] - safe[i]) * (1 - share));
    });
    double gain = 0;
    each_row([&](const Constraint& constraint, int i) {
      const Row& row = system_.rows[i];
      gain += row.impulse * (speeds_before[i] + system_.speed(constraint, row)) / 2;
    });
    return gain;
  };
  const double at_full = gain_at(1);
  if (at_full <= 0) return;
  // The gain is a parabola in the share.
  const double at_none = std::min(gain_at(0), 0.0);
  const double curve = 2 * (at_full + at_none - 2 * gain_at(0.5));
  const double slope = at_full - at_none - curve;
  const double root = std::sqrt(std::max(0.0, square(slope) - 4 * curve * at_none));
  gain_at(curve > 0 ? std::clamp((root - slope) / (2 * curve), 0.0, 1.0) : 0);
}

// Poisson's law: first the bodies stop approaching, then each contact gives back its restitution
// times the impulse that this took.
void ImpactSolver::solve() {
  std::vector<double> speeds;
  speeds.reserve(system_.rows.size());
  for (const Constraint& constraint : system_.constraints) {
    for (const Row& row : system_.rows_of(constraint))
      speeds.push_back(system_.speed(constraint, row));
  }
  std::vector<double> impulses(speeds.size());
  solve_rows();
  bound_energy(speeds, impulses);
  if (is_pinched_ ||
      std::ranges::none_of(touches_, [](const Touch& touch) { return touch.restitution > 0; })) {
    return;
  }
  std::ranges::transform(system_.rows, impulses.begin(), &Row::impulse);
  for (const Touch& touch : touches_) {
    if (touch.material.sticky) continue;
    const Constraint& points = touch.rows.points(system_);
    for (Row& row : system_.rows_of(points)) {
      row.low = std::max(row.impulse, 0.0) * (1 + touch.restitution);
      system_.set_impulse(points, row, row.low);
    }
  }
  solve_rows();
  bound_energy(speeds, impulses);
}

void ImpactSolver::record() {
  for (JointRows& joint : joints_) {
    joint.record(system_, 0);
    joint.store();
  }
  for (Touch& touch : touches_) {
    Impact impact{touch.pair,
                  touch.material,
                  {.normal = touch.manifold.normal},
                  pose_of(touch.a),
                  pose_of(touch.b)};
    touch.rows.each_point(system_, [&](ContactPoint point, const Row& row) {
      if (row.impulse <= 0 && !touch.material.sticky) return;
      point.impulse = point.force = static_cast<float>(std::max(row.impulse, 0.0));

      impact.manifold.storage[impact.manifold.count++] = point;
    });
    for (const Row& row : touch.rows.friction_rows(system_)) {
      impact.manifold.friction_force += glm::vec3(row.on_b.linear * row.impulse);
    }
    if (impact.manifold.count > 0) state_.impacts.push_back(impact);
  }
}

std::vector<int> ImpactSolver::resolve(int a, int b, double time, const SeparationCache& hint,
                                       bool spread) {
  time_ = time;
  total_mass_ = 0;
  dynamic_members_ = work_ = 0;
  is_pinched_ = was_vetoed_ = false;
  members_.assign(1, {-1, {}});
  system_.members.assign(1, {});
  system_.truncate(0);
  touches_.clear();
  joints_.clear();
  enrol(a);
  enrol(b);
  const bool touches = add_touches(a, b, true, hint);
  if (was_vetoed_) {
    tracks_[a].member = tracks_[b].member = -1;
    return {};
  }
  for (int member = 1; member < std::ssize(members_); ++member) {
    const Body& body = state_.bodies[members_[member].slot];
    if (body.is_dynamic() && (touches || !body.joints.empty()))
      add_neighbours(member, {a, b}, spread);
  }
  add_rows();
  if (!system_.rows.empty()) {
    find_pinch();
    solve();
    record();
    if (touches) bring_flush(a, b);
  }
  std::vector<int> changed = give_paths(a, b);
  for (std::size_t i = 1; i < members_.size(); ++i) tracks_[members_[i].slot].member = -1;
  return changed;
}

}  // namespace impactlab::robust::detail
