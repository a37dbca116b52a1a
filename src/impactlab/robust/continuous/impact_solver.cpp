#include "impactlab/robust/continuous/impact_solver.hpp"

#include "impactlab/robust/collision/narrow_phase.hpp"
#include "impactlab/robust/core/sleep.hpp"
#include "impactlab/robust/solver/solver.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr int most_touching_members = 12;
/// Bouncy neighbours pass a blow on one by one, as in Newton's cradle, until a body has had this
/// many in a step. Then they take it together, or a light body between two heavy ones would never
/// be done.
constexpr int most_single_blows = 6;
constexpr double impact_compliance = 1e-6;
constexpr double least_speed = 1e-5;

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

std::span<Manifold> ImpactSolver::find_manifolds(int a, int b, double margin,
                                                 SeparationCache cache) {
  const Body& first = state_.bodies[a];
  const Body& second = state_.bodies[b];
  const auto pose_of = [&](int slot) {
    const int member = tracks_[slot].member;
    return member >= 0 ? members_[member].state.pose : state_.bodies[slot].pose_at(time_);
  };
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
  float nearest = std::numeric_limits<float>::max();
  for (const Manifold& manifold : manifolds) {
    for (const ContactPoint& point : manifold.points())
      nearest = std::min(nearest, point.separation);
  }
  const Material material = state_.host.material(a, b);
  for (Manifold& manifold : manifolds) {
    for (ContactPoint& point : manifold.points()) {
      point.deferred = point.separation > std::max(nearest, 0.0F) + slop / 2;
    }
    if (std::ranges::all_of(manifold.points(), &ContactPoint::deferred)) continue;
    Touch& touch = touches_.emplace_back(Touch{a, b, material, manifold});
    touch.material.sticky = material.sticky && is_the_impact;
    if (manifold.count <= 2)
      blunt_corners(state_, state_.bodies[a], state_.bodies[b], touch.material);
  }
  enrol(a);
  enrol(b);
  return true;
}

/// The bodies that a member may collide with and is near to, by id.
const std::vector<int>& ImpactSolver::neighbours_of(int member, double margin) {
  const int slot = members_[member].slot;
  const Aabb aabb =
      state_.bodies[slot].collider->aabb_at(members_[member].state.pose).grown(margin);
  neighbours_.clear();
  state_.aabbs.query(aabb, [&](int other) {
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
      if (!spread || dynamic_members_ >= most_touching_members + std::ssize(joints_) ||
          (tracks_[other].is_crowded && tracks_[slot].is_crowded)) {
        continue;
      }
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
      if (row.low == -infinity && row.high == infinity) row.target = 0;
      if (!row.holds_position) row.low = row.high = 0;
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
  constexpr int most_rounds_of_breaking = 4;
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
    Impact impact{touch.a, touch.b, touch.material, {.normal = touch.manifold.normal}};
    const Pose b_in_a = side_of(touch.b).state->pose.seen_from(side_of(touch.a).state->pose);
    touch.rows.each_point(system_, [&](ContactPoint point, const Row& row) {
      if (row.impulse <= 0 && !touch.material.sticky) return;
      point.impulse = static_cast<float>(std::max(row.impulse, 0.0));
      impact.on_a[impact.manifold.count] =
          b_in_a(point.on_b) - touch.manifold.normal * double{point.radius + point.separation};
      impact.manifold.storage[impact.manifold.count++] = point;
    });
    if (impact.manifold.count > 0) state_.impacts.push_back(impact);
  }
}

/// An impact is found a little before or after the surfaces meet. That matters where they are to
/// stay together, and where a door strikes a body so often in a step that it would work its way in.
void ImpactSolver::bring_flush(int a, int b) {
  if (is_pinched_ || touches_.empty()) return;
  const Touch& touch = touches_.front();
  const Body& first = state_.bodies[a];
  const Body& second = state_.bodies[b];
  if (!touch.material.sticky && first.kind != Kind::kinematic && second.kind != Kind::kinematic) {
    return;
  }
  const double most = 3 * state_.slop(half_thickness(first, second));
  const double separation =
      std::ranges::min(touch.manifold.points(), {}, &ContactPoint::separation).separation;
  const Vec3 closing =
      touch.rows.normal * std::clamp(separation, -most, touch.material.sticky ? most : 0);
  const bool moves_a = first.is_dynamic() && (!second.is_dynamic() || first.mass < second.mass);
  members_[tracks_[moves_a ? a : b].member].state.pose.origin += moves_a ? closing : -closing;
}

/// What lay on something before the blow, and was not lifted by it, still does.
Vec3 ImpactSolver::acceleration_of(const Member& member, const Twist& velocity) const {
  constexpr double level_speed = 0.02;
  const Body& body = state_.bodies[member.slot];
  const Vec3 down = direction_or(body.acceleration, Vec3(0));
  Vec3 acceleration = body.acceleration;
  if (std::abs(dot(velocity.linear - member.state.velocity.linear, down)) < level_speed &&
      (body.supported || !body.awake) && !tracks_[member.slot].is_struck) {
    return down * dot(body.path.acceleration, down);
  }
  for (const Touch& touch : touches_) {
    const bool is_b = touch.b == member.slot;
    const int other = is_b ? touch.a : touch.b;
    if ((!is_b && touch.a != member.slot) || state_.bodies[other].is_dynamic()) continue;
    if (touch.material.sticky) return Vec3(0);
    const Vec3 up = is_b ? touch.rows.normal : -touch.rows.normal;
    const Row& row = system_.rows[touch.rows.points(system_).first];
    const double parting =
        dot(velocity.linear, up) +
        power(is_b ? row.on_a : row.on_b, members_[tracks_[other].member].state.velocity);
    if (std::abs(parting) < level_speed) acceleration -= up * std::min(0.0, dot(acceleration, up));
  }
  return acceleration;
}

/// Free paths fit the joints only briefly, but long enough for the impacts of one moment to be
/// resolved together. Infinite if the island has no slice left.
double ImpactSolver::end_of_jointed_paths() const {
  constexpr double greatest_turn = 0.05;
  const double left = state_.step - time_;
  double duration = std::min(state_.settings.max_substep, left / 2);
  for (const JointRows& joint : joints_) {
    for (const auto& [index, arm] : {std::pair(joint.a, joint.arm_a), {joint.b, joint.arm_b}}) {
      if (!system_.members[index].is_movable()) continue;
      const Track& track = tracks_[members_[index].slot];
      if (track.slices >= Solver::slice_budget(state_, track.island_size)) return infinity;
      const double speed = length(cross(system_.members[index].velocity.angular, arm));
      if (speed > 0) duration = std::min(duration, greatest_turn * length(arm) / speed);
    }
  }
  return left < state_.settings.max_substep / 256 ? state_.step : time_ + duration;
}

std::vector<int> ImpactSolver::give_paths(int a, int b) {
  const double jointed_end = joints_.empty() ? state_.step : end_of_jointed_paths();
  if (jointed_end == infinity && !tracks_[a].is_held && !tracks_[b].is_held) ++state_.over_budget;
  std::vector<int> changed;
  for (std::size_t i = 1; i < members_.size(); ++i) {
    const Member& member = members_[i];
    Body& body = state_.bodies[member.slot];
    if (!body.is_dynamic()) continue;
    Track& track = tracks_[member.slot];
    Twist velocity = system_.members[i].velocity;
    const Twist& before = member.state.velocity;
    if (is_pinched_) {
      track.is_pinched = true;
      pinch_.limit_escape(velocity, body, length(before.linear));
    }
    const bool is_jointed = !body.joints.empty() && !joints_.empty();
    const double change = distance(velocity.linear, before.linear) +
                          distance(velocity.angular, before.angular) * body.collider->radius;
    const bool is_struck = member.slot == a || member.slot == b;
    if (change < least_speed && is_struck) ++track.idle_impacts;
    if (change < least_speed && !is_struck && !is_jointed) continue;
    if (is_jointed && jointed_end == infinity) track.is_held = true;

    const Vec3 acceleration = acceleration_of(member, velocity);
    const double end = std::min({state_.step, body.path.end, is_jointed ? jointed_end : infinity});
    wake(state_, member.slot);
    body.path = {.start = time_,
                 .end = end,
                 .position = member.state.pose.origin,
                 .velocity = velocity.linear,
                 .acceleration = acceleration,
                 .tumble = {body.inertia, member.state.rotation,
                            limited_spin(state_, velocity.angular), end - time_},
                 .true_velocity = velocity};
    if (track.is_held) hold_still(body, time_, end);
    body.move_to(end);
    changed.push_back(member.slot);
  }
  return changed;
}

std::vector<int> ImpactSolver::resolve(int a, int b, double time, const SeparationCache& hint,
                                       bool spread) {
  time_ = time;
  total_mass_ = 0;
  dynamic_members_ = work_ = 0;
  is_pinched_ = false;
  members_.assign(1, {-1, {}});
  system_.members.assign(1, {});
  system_.truncate(0);
  touches_.clear();
  joints_.clear();
  enrol(a);
  enrol(b);
  const bool touches = add_touches(a, b, true, hint);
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

void hold_still(Body& body, double time, double end) {
  const BodyState now = body.state_at(time);
  body.path = Path::at_rest(now.pose.origin, now.rotation);
  body.path.end = end;
  body.path.true_velocity = now.velocity;
  body.move_to(end);
}

}  // namespace impactlab::robust::detail
