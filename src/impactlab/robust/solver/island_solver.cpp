#include "impactlab/robust/solver/island_solver.hpp"

#include "impactlab/geometry/disjoint_sets.hpp"
#include "impactlab/robust/solver/motion.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr int solver_bodies_per_chunk = 128;
constexpr int most_substeps = 32;
/// How far a jointed body may turn in a substep, in radians.
constexpr double turn_per_substep = 0.12;

}  // namespace

int IslandSolver::index_of(int slot) {
  if (slot < 0) return 0;
  if (const int mark = state_->marks[slot]; mark >= 0) return mark;
  const Body& body = state_->bodies[slot];
  ROBUST_ASSERT(!body.is_simulated());
  if (!body.awake) return 0;
  const auto known =
      std::find(bodies_.slots.begin() + bodies_.dynamic_end, bodies_.slots.end(), slot);
  if (known != bodies_.slots.end()) return static_cast<int>(known - bodies_.slots.begin());
  BodyState now = body.state_at(bodies_.start);
  now.velocity = body.velocity;  // Its mean over the step.
  bodies_.kinematic_states.push_back(now);
  bodies_.slots.push_back(slot);
  return bodies_.size() - 1;
}

void IslandSolver::load(std::span<const Island> islands) {
  State& state = *state_;
  bodies_.slots.assign(1, -1);
  bodies_.kinematic_states.clear();
  contacts_.clear();
  joints_.clear();
  // A body's mark is 0 until something is known to act on it, and then its index.
  const auto involve = [&](int slot) {
    if (slot >= 0 && state.marks[slot] == 0) state.marks[slot] = 1;
  };
  for (const Island& island : islands) {
    for (const int slot : island.bodies) state.marks[slot] = 0;
    for (std::size_t i = 0; i < island.pairs.size(); ++i) {
      if (i + 8 < island.pairs.size()) prefetch<128>(state.pairs[island.pairs[i + 8]]);
      Pair& pair = state.pairs[island.pairs[i]];
      if (!pair.solved) continue;
      involve(pair.a);
      involve(pair.b);
      for (Manifold& manifold : pair.manifolds) {
        if (pair.rebound > 0 && std::ranges::all_of(manifold.points(), &ContactPoint::deferred))
          continue;
        contacts_.push_back({&pair, &manifold, pair.a, pair.b});
      }
    }
    for (const Joint* joint : island.joints) {
      involve(joint->a);
      involve(joint->b);
    }
    for (const int slot : island.bodies) {
      if (state.marks[slot] == 0) {
        state.marks[slot] = -1;
        fly(state, state.bodies[slot], bodies_.start);
        continue;
      }
      state.marks[slot] = bodies_.size();
      bodies_.slots.push_back(slot);
    }
  }
  bodies_.dynamic_end = bodies_.size();
  loads_.assign(bodies_.dynamic_end, 0);
  const Pair* last = nullptr;
  for (Contact& contact : contacts_) {
    contact.a = index_of(contact.a);
    contact.b = index_of(contact.b);
    if (std::exchange(last, contact.pair) == contact.pair) continue;
    for (const int index : {contact.a, contact.b}) {
      if (bodies_.is_dynamic(index)) loads_[index] += contact.pair->steady_load;
    }
  }
  for (Joint* joint : islands.front().joints) {
    const int a = index_of(joint->a);
    joints_.push_back({joint, a, index_of(joint->b)});
  }
}

int IslandSolver::choose_substeps(double duration, double shortest) const {
  constexpr double most_refinement = 3;
  const double usual = 1 / state_->settings.max_substep;
  double rate = usual;
  for (const JointEnds& joint : joints_) {
    const JointDefinition& definition = joint.joint->definition;
    const auto consider = [&](int index, const Vec3& own_arm) {
      if (!bodies_.is_dynamic(index)) return;
      const Body& body = state_->bodies[bodies_.slots[index]];
      const double arm = length(own_arm);
      const double speed = length(cross(body.velocity.angular * body.pose.basis, own_arm));
      rate = std::max(rate, speed / (arm + body.collider->radius / 8) / turn_per_substep);
    };
    consider(joint.a, definition.frame_a.origin);
    consider(joint.b, definition.frame_b.origin);
  }
  // Shorter substeps lose less to geometric stiffness.
  bool may_end_early = !joints_.empty();
  for (int index = 1; index < bodies_.dynamic_end; ++index) {
    const double frequency = state_->bodies[bodies_.slots[index]].frequency;
    rate = std::max(rate, std::min(frequency, most_refinement * usual));
    may_end_early = may_end_early || frequency > 0;
  }
  const double wanted = std::ceil(duration * rate * 0.999);
  // Only a slice that may end early can afford more.
  const double most = most_substeps * (may_end_early ? std::max(1.0, duration / shortest / 4) : 1);
  return static_cast<int>(std::clamp(wanted, 1.0, most));
}

void IslandSolver::load_velocities(double duration) {
  State& state = *state_;
  const int count = bodies_.size();
  const PackedTwist undamped = pack({Vec3(1), Vec3(1)});
  bodies_.velocities.assign(count, {});
  bodies_.displacements.assign(count, {});
  bodies_.inverse_inertias.assign(count, Vec3(0));
  accelerations_.assign(count, {});
  dampings_.assign(count, undamped);
  state.workers.each(count - 1, 2 * solver_bodies_per_chunk, [&](int i) {
    const int index = i + 1;
    Twist velocity = bodies_.start_state(state, index, bodies_.slots[index]).velocity;
    if (bodies_.is_dynamic(index)) {
      const Body& body = state.bodies[bodies_.slots[index]];
      // A sliver under a load rocks on its edges, as stiffly as if it hung by its thickness.
      const double stiffness = body.supported && body.collider->has_edges()
                                   ? loads_[index] * body.collider->half_thickness
                                   : 0;
      Vec3 spin = velocity.angular * body.pose.basis;
      const Vec3 inverse = stiffened(body.inertia.inverse, Vec3(stiffness), duration, spin);
      if (inverse != body.inertia.inverse) velocity.angular = body.pose.basis * spin;
      bodies_.inverse_inertias[index] = inverse;
      accelerations_[index] = pack({body.acceleration, body.spin_from(body.torque)});
      dampings_[index] = pack({Vec3(damping_factor(body.linear_damping, bodies_.substep)),
                               Vec3(damping_factor(body.angular_damping, bodies_.substep))});
    }
    bodies_.velocities[index] = pack(velocity);
  });
}

void IslandSolver::kick(const Kick& kick, const Plan& plan) {
  constexpr int most_passes = 12;
  State& state = *state_;
  if (has_rows_) rows_.prepare(kick);
  const auto duration = static_cast<float>(kick.duration);
  for (int index = 1; index < bodies_.dynamic_end; ++index) {
    if (!kick.is_last) bodies_.velocities[index].scale(dampings_[index]);
    bodies_.velocities[index].add(accelerations_[index], duration);
  }
  if (has_limbs_) limbs_.run(Pass::warm_start, state, bodies_, kick);
  if (has_rows_) rows_.warm_start(kick);
  batches_.run(Pass::warm_start, state, bodies_, kick);

  if (has_rows_ ? rows_.is_direct() : !has_limbs_) {
    for (int pass = 1; pass < plan.passes; ++pass) batches_.run(Pass::solve, state, bodies_, kick);
    batches_.run(Pass::finish, state, bodies_, kick);
    const double miss = has_rows_ ? rows_.solve(kick, true) : 0;
    fell_short_ |= miss * bodies_.substep > state.settings.iteration_tolerance;
  } else {
    // Iterated joints get passes until their error would stay within the tolerance.
    const double enough = state.settings.iteration_tolerance / state.step;
    const auto solve_joints = [&](int pass) {
      return has_limbs_ ? limbs_.run(Pass::solve, state, bodies_, kick)
                        : rows_.solve(kick, pass == 1);
    };
    for (int pass = 1; solve_joints(pass) > enough || pass < plan.passes; ++pass) {
      if (pass == most_passes) break;
      batches_.run(Pass::solve, state, bodies_, kick);
    }
    batches_.run(Pass::finish, state, bodies_, kick);
  }
  if (has_limbs_) limbs_.run(Pass::finish, state, bodies_, kick);
  if (has_rows_) rows_.finish(kick);
}

/// Returns the last kick.
Kick IslandSolver::run_substeps(const Plan& plan, int count, double shortest) {
  const double substep = bodies_.substep;
  Kick now{.time = bodies_.start, .duration = substep / 2, .growth = 1, .is_first = true};
  for (int done = 1; !now.is_last; ++done) {
    kick(now, plan);
    for (int index = 1; index < bodies_.size(); ++index) {
      bodies_.displacements[index].add(bodies_.velocities[index], static_cast<float>(substep));
    }
    const bool is_stale =
        has_limbs_ ? limbs_.advance(*state_, bodies_)
                   : has_rows_ && rows_.is_articulated() && rows_.advance(done * substep);
    const bool is_last = done == count || (is_stale && done * substep >= shortest * 0.999);
    fell_short_ |= is_stale && !is_last && 4 * done * substep < shortest;
    const double duration = is_last ? substep / 2 : substep;
    now = {.time = done == count ? state_->step : bodies_.start + done * substep,
           .duration = duration,
           .growth = duration / now.duration,
           .is_last = is_last};
  }
  kick(now, plan);
  return now;
}

/// Whether iteration has let a joint open, or a burdened or thin body sink, too far.
bool IslandSolver::has_sunk(bool is_crowded) const {
  const State& state = *state_;
  const double tolerance = state.settings.iteration_tolerance;
  // Projection closes a joint at once, and an overlap only bit by bit.
  constexpr double joint_allowance = 5;
  if (has_rows_ && !rows_.is_direct() && rows_.joint_drift() > joint_allowance * tolerance)
    return true;
  std::vector<char> burdened(bodies_.size());
  // A load may also come down by degrees, through bodies that are each a little lighter.
  if (joints_.empty() && bodies_.dynamic_end - 1 <= small_island) {
    const auto body = [&](int index) -> const Body& { return state.bodies[bodies_.slots[index]]; };
    for (int heavy = 1; heavy < bodies_.dynamic_end; ++heavy) {
      for (int light = 1; light < bodies_.dynamic_end; ++light) {
        if (burdens(state, body(heavy), body(light))) burdened[light] = 1;
      }
    }
  }
  for (const Contact& contact : contacts_) {
    const Body& a = state.bodies[contact.pair->a];
    const Body& b = state.bodies[contact.pair->b];
    if (!a.joints.empty() && !b.joints.empty()) continue;
    // What turns on a fixed axle, as a drum does, is borne by that.
    const auto crushes = [&](const Body& heavy, const Body& light) {
      const auto is_axle = [&](const Joint* joint) {
        return joint->definition.type == JointDefinition::Type::hinge &&
               !(state.is_simulated(joint->a) && state.is_simulated(joint->b));
      };
      return burdens(state, heavy, light) &&
             !(is_crowded && std::ranges::any_of(heavy.joints, is_axle));
    };
    if (crushes(a, b)) burdened[contact.b] = 1;
    if (crushes(b, a)) burdened[contact.a] = 1;
  }
  return std::ranges::any_of(contacts_, [&](const Contact& contact) {
    const Body& body_a = state.bodies[contact.pair->a];
    const Body& body_b = state.bodies[contact.pair->b];
    const bool are_sheets = is_sheet(state, body_a) && is_sheet(state, body_b);
    if (contact.manifold->is_soft()) return false;
    if (burdened[contact.a] == 0 && burdened[contact.b] == 0 && !are_sheets) return false;
    const double allowed = are_sheets ? half_thickness(body_a, body_b) / 2 : tolerance;
    const Pose& a = bodies_.start_state(state, contact.a, contact.pair->a).pose;
    const Pose& b = bodies_.start_state(state, contact.b, contact.pair->b).pose;
    const Vec3 normal = a.basis * contact.manifold->normal;
    return std::ranges::any_of(contact.manifold->points(), [&](const ContactPoint& point) {
      const Vec3 arm = Manifold::arm(point, b, normal);
      const double sinking =
          dot(unpack(bodies_.displacements[contact.a]).at(arm + b.origin - a.origin) -
                  unpack(bodies_.displacements[contact.b]).at(arm),
              normal);
      return !point.deferred && sinking > allowed / 4 && sinking - point.separation > allowed;
    });
  });
}

void IslandSolver::find_support() {
  geometry::DisjointSets clusters(bodies_.size());
  std::vector<char> has_contact(bodies_.size());
  for (int index = bodies_.dynamic_end; index < bodies_.size(); ++index) clusters.join(0, index);
  for (const JointEnds& joint : joints_) clusters.join(joint.a, joint.b);
  for (const Contact& contact : contacts_) {
    if (!contact.is_loaded) continue;
    clusters.join(contact.a, contact.b);
    has_contact[contact.a] = has_contact[contact.b] = 1;
  }
  for (int index = 1; index < bodies_.dynamic_end; ++index) {
    Body& body = state_->bodies[bodies_.slots[index]];
    body.supported = clusters.find(index) == 0;
    body.has_contact = has_contact[index] != 0;
  }
}

/// Moves bodies out of overlaps, and limbs back together. False if those stay too far apart.
bool IslandSolver::separate(const Kick& last, const Plan& plan) {
  constexpr int most_passes = 24;
  constexpr int most_contact_passes = 8;
  State& state = *state_;
  const double tolerance = state.settings.iteration_tolerance;
  if (has_rows_ || has_limbs_) unprojected_ = bodies_.displacements;
  if (has_limbs_) limbs_.run(Pass::prepare, state, bodies_, last);
  double error = 0;
  for (int pass = 0; pass <= plan.passes || (error > tolerance / 8 && pass < most_passes); ++pass) {
    // Where the two disagree, the joints have the last word.
    if (pass <= most_contact_passes) batches_.run(Pass::separate, state, bodies_, last);
    if (has_limbs_) error = limbs_.run(Pass::separate, state, bodies_, last);
  }
  // That is only true to first order.
  constexpr double first_order_turn = 0.1;
  for (int index = 1; has_limbs_ && index < bodies_.dynamic_end; ++index) {
    const Twist shift = unpack(bodies_.displacements[index]) - unpack(unprojected_[index]);
    const Body& body = state.bodies[bodies_.slots[index]];
    if (!body.joints.empty() && square(shift.angular) > square(first_order_turn)) return false;
  }
  return error <= tolerance;
}

void IslandSolver::store(const Kick& last) {
  State& state = *state_;
  const double duration = last.time - bodies_.start;
  batches_.store(state, bodies_, last);
  if (has_limbs_) limbs_.store(bodies_, last);
  if (has_rows_) {
    rows_.store(last);
    rows_.project(unprojected_, duration);
  }
  find_support();
  std::vector<char> is_jointed(bodies_.size());
  for (const JointEnds& joint : joints_) is_jointed[joint.a] = is_jointed[joint.b] = 1;
  state.workers.each(bodies_.dynamic_end - 1, solver_bodies_per_chunk, [&](int i) {
    const int index = i + 1;
    Body& body = state.bodies[bodies_.slots[index]];
    const Twist velocity = unpack(bodies_.velocities[index]);
    state.marks[bodies_.slots[index]] = -1;
    if (!has_rows_) body.frequency = 0;
    body.direct_time -= duration;
    if (is_jointed[index] == 0) {
      move_solved(state, body, bodies_.start, last.time, unpack(bodies_.displacements[index]),
                  velocity);
      return;
    }
    BodyState end;
    if (has_limbs_) {
      const Twist moved = unpack(bodies_.displacements[index]);
      const Quat correction = turn(moved.angular - unpack(unprojected_[index]).angular);
      end.place(body.pose.origin + moved.linear, correction * limbs_.rotation_of(index));
      end.velocity = {velocity.linear, correction * velocity.angular};
    } else {
      end = rows_.state_of(index);
      end.velocity = velocity;
    }
    move_jointed(body, bodies_.start, last.time, end);
  });
}

void IslandSolver::solve(State& state, std::span<const Island> islands, const Plan& plan,
                         double from, double shortest) {
  ROBUST_ASSERT(islands.size() == 1 || plan.method == Plan::Method::iterate);
  ROBUST_ASSERT(from < state.step && shortest > 0);
  state_ = &state;
  bodies_.start = from;
  load(islands);
  if (bodies_.dynamic_end == 1) return;

  Plan attempt = plan;
  // Substeps are for movement, and for what iteration leaves undone. A still heap that is solved
  // directly has neither.
  bool may_take_one_substep = plan.is_still && !plan.is_crowded;
  for (int refinement = 1;;) {
    const bool is_one_substep = may_take_one_substep && attempt.method == Plan::Method::direct;
    const double duration = state.step - from;
    const int count = is_one_substep ? 1 : refinement * choose_substeps(duration, shortest);
    bodies_.substep = duration / count;
    load_velocities(duration);
    has_limbs_ = attempt.method == Plan::Method::check && !joints_.empty() &&
                 std::ranges::all_of(joints_, [&](const JointEnds& ends) {
                   return LimbBatches::can_take(state, *ends.joint);
                 });
    has_rows_ = (!joints_.empty() && !has_limbs_) || attempt.method == Plan::Method::direct;
    fell_short_ = false;
    if (has_rows_) rows_.load(state, bodies_, islands.front(), contacts_, joints_, attempt);
    if (is_one_substep && !std::ranges::all_of(contacts_, &Contact::is_direct)) {
      may_take_one_substep = false;
      continue;
    }
    if (has_limbs_) limbs_.load(state, bodies_, joints_, bodies_.substep / 2);
    batches_.load(state, bodies_, contacts_, bodies_.substep / 2);
    const Kick last = run_substeps(attempt, count, shortest);
    const bool is_checked =
        attempt.method == Plan::Method::check || attempt.method == Plan::Method::joints;
    const bool has_failed = is_checked && has_sunk(attempt.is_crowded);
    if (!has_failed && separate(last, attempt)) {
      store(last);
      const auto was_iterated = [](const Contact& contact) {
        return contact.is_loaded && !contact.is_direct;
      };
      fell_short_ |=
          attempt.method >= Plan::Method::joints && !rows_.is_direct() && !joints_.empty();
      fell_short_ |=
          attempt.method == Plan::Method::direct && std::ranges::any_of(contacts_, was_iterated);
      if (fell_short_) ++state.over_budget;
      return;
    }
    // For limbs, shorter substeps cost far less than a direct solution, and usually do.
    constexpr int finer = 3;
    refinement = has_limbs_ && !has_failed && refinement == 1 ? finer : 1;
    if (refinement == finer) continue;
    attempt.method = Plan::Method::direct;
    keep_direct(state, islands.front());
  }
}

}  // namespace impactlab::robust::detail
