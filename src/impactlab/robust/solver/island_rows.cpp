#include "impactlab/robust/solver/island_rows.hpp"

#include "impactlab/robust/solver/direct_contacts.hpp"

namespace impactlab::robust::detail {
namespace {

/// A joint whose other end is not in the world has its frame in the world's.
const BodyState world_origin;

}  // namespace

void IslandRows::load(State& state, SolverBodies& bodies, const Island& island,
                      std::span<Contact> contacts, std::span<const JointEnds> joints,
                      const Plan& plan) {
  state_ = &state;
  bodies_ = &bodies;
  joints_.clear();
  for (const auto& [joint, a, b] : joints) joints_.push_back({joint, a, b});
  has_loop_ = plan.has_loop;
  is_articulated_ = !joints_.empty();
  joint_drift_ = total_mass_ = miss_ = 0;
  system_.truncate(0);
  system_.members.assign(bodies.size(), {});
  parts_.assign(bodies.size(), {});
  members_.clear();
  contacts_.clear();
  for (int index = 1; index < bodies.dynamic_end; ++index) {
    system_.members[index].mass = state.bodies[bodies.slots[index]].mass;
    total_mass_ += system_.members[index].mass;
  }
  for (const JointRows& joint : joints_) {
    for (const int index : {joint.a, joint.b}) {
      enrol(index);
      ++parts_[index].joints;
    }
  }
  const auto hangs = [&](const JointRows& joint) {
    return !bodies.is_dynamic(joint.a) || !bodies.is_dynamic(joint.b);
  };
  lies_ = std::ranges::none_of(joints_, hangs) && limbs_rub(state, state.bodies[bodies.slots[1]]);
  is_direct_ = plan.method >= Plan::Method::joints &&
               choose_direct_contacts(state, bodies, plan, contacts, joints_, system_, direct_);
  pinch_ = is_direct_ ? find_pinch(state, island, bodies.start) : Pinch{};
  is_pinched_ = pinch_.is_pinching();
  add_contacts(contacts);
}

void IslandRows::enrol(int index) {
  Part& part = parts_[index];
  if (index == 0 || std::exchange(part.is_member, true)) return;
  members_.push_back(index);
  const int slot = bodies_->slots[index];
  part.state = bodies_->start_state(*state_, index, slot);
  part.speed = length(part.state.velocity.linear);
  if (!bodies_->is_dynamic(index)) return;
  const Body& body = state_->bodies[slot];
  const Vec3& inverse = bodies_->inverse_inertias[index];
  part.inertia = body.inertia;
  part.can_hook = !body.collider->is_convex();
  system_.members[index].set_mass(body, body.pose.basis, inverse);
}

void IslandRows::add_contacts(std::span<Contact> contacts) {
  for (Contact& contact : contacts) {
    if (!contact.is_direct) continue;
    const Pair& pair = *contact.pair;
    const Body& a = state_->bodies[pair.a];
    const Body& b = state_->bodies[pair.b];
    enrol(contact.a);
    enrol(contact.b);
    is_articulated_ = is_articulated_ || parts_[contact.a].can_hook || parts_[contact.b].can_hook ||
                      pair.is_soft();
    const Side side_a{contact.a, &bodies_->start_state(*state_, contact.a, pair.a)};
    const Side side_b{contact.b, &bodies_->start_state(*state_, contact.b, pair.b)};
    const double slop = state_->slop(half_thickness(a, b));
    contacts_.push_back(
        {&contact,
         ContactRows::add(*contact.manifold, pair.material, slop, system_, side_a, side_b, false),
         slop, is_pinched_ && (a.kind == Kind::kinematic || b.kind == Kind::kinematic),
         carried_velocity(*side_a.state, *side_b.state)});
  }
  contact_constraints_ = system_.constraints.size();
  if (!is_articulated_) system_.prepare(total_mass_);
}

void IslandRows::read_velocities() {
  for (const int index : members_)
    system_.members[index].velocity = unpack(bodies_->velocities[index]);
}

void IslandRows::write_velocities() {
  for (const int index : members_)
    bodies_->velocities[index] = pack(system_.members[index].velocity);
}

const BodyState& IslandRows::joint_side(int index, int slot) const {
  if (index > 0) return parts_[index].state;
  return slot < 0 ? world_origin : state_->bodies[slot];
}

void IslandRows::add_joints(const Kick& kick) {
  for (const int index : members_) {
    Part& part = parts_[index];
    if (part.joints == 0) continue;
    if (!bodies_->is_dynamic(index) && !kick.is_first) {
      part.state = state_->bodies[bodies_->slots[index]].state_at(kick.time);
    }
    part.state.velocity = system_.members[index].velocity;
  }
  system_.truncate(contact_constraints_);
  for (JointRows& joint : joints_) {
    joint.add(system_, joint_side(joint.a, joint.joint->a), joint_side(joint.b, joint.joint->b),
              {state_->step, bodies_->substep, kick.duration}, has_loop_);
  }
}

// Bodies move in straight lines within a substep, while their anchors should move on arcs. So J v
// changes as they move, at a rate that is measured here. Solving for J v = 0 would take that change
// out, and energy with it, and let the joints open. Solving for minus half of it follows the chord
// of the arc, and is a reflection of the incoming J v, which keeps the energy. Where less comes in
// than that, the targets shrink to match, all alike so that redundant joints still agree.
void IslandRows::aim_joints(const Kick& kick) {
  const double substep = bodies_->substep;
  double incoming = 0;
  double wanted = 0;
  if (kick.is_first) first_errors_.assign(joints_.size(), 0);
  for (std::size_t j = 0; j < joints_.size(); ++j) {
    JointRows& joint = joints_[j];
    JointMemory& memory = joint.memory;
    double error = 0;
    // With other rows than before, what is remembered of them means nothing.
    const int lock_rows = joint.count > 0 ? system_.constraints[joint.first].count : 0;
    const bool is_new = std::exchange(memory.lock_rows, lock_rows) != lock_rows &&
                        joint.joint->definition.type == JointDefinition::Type::foreign;
    if (is_new) {
      memory.curving = {};
      std::fill_n(memory.forces.begin(), JointMemory::lock_ids, 0);
    }
    for (const Constraint& constraint : joint.constraints(system_)) {
      for (Row& row : system_.rows_of(constraint)) {
        if (row.id < JointMemory::ids) {
          row.impulse =
              std::max(row.low, std::min(memory.forces[row.id] * kick.duration, row.high));
        }
        if (constraint.law != Constraint::Law::lock) continue;
        if (row.on_a.linear != Vec3(0)) error += square(row.error);
        if (kick.is_first || is_new) continue;
        const double speed = system_.speed(constraint, row) - row.target;
        memory.curving[row.id] = (speed - memory.speeds[row.id]) / 2;
        const double weight = square(memory.forces[row.id]);
        incoming += weight * speed * memory.curving[row.id];
        wanted += weight * square(memory.curving[row.id]);
      }
    }
    if (kick.is_first) first_errors_[j] = std::sqrt(error);
    joint_drift_ = std::max(joint_drift_, std::sqrt(error) - first_errors_[j]);
  }
  const double share = wanted > 0 ? std::clamp(incoming / wanted, 0.0, 1.0) : 0;
  for (JointRows& joint : joints_) {
    JointMemory& memory = joint.memory;
    const double scale = kick.is_first ? std::min(1.0, substep / memory.substep) : share;
    memory.substep = substep;
    for (double& speed : memory.curving) speed *= scale;
    if (kick.is_last || joint.count == 0) continue;
    const Constraint& lock = system_.constraints[joint.first];
    if (lock.law != Constraint::Law::lock) continue;
    for (Row& row : system_.rows_of(lock)) row.target -= memory.curving[row.id];
  }
}

void IslandRows::aim_contacts(const Kick& kick) {
  const double substep = bodies_->substep;
  for (const DirectContact& entry : contacts_) {
    const Twist moved_a = unpack(bodies_->displacements[entry.contact->a]);
    const Twist moved_b = unpack(bodies_->displacements[entry.contact->b]);
    const bool is_left_out =
        kick.is_last && std::ranges::none_of(system_.rows_of(entry.rows.points(system_)),
                                             [](const Row& row) { return row.impulse > 0; });
    entry.rows.each_point(system_, [&](const ContactPoint& point, Row& row) {
      const double separation =
          point.separation + power(row.on_a, moved_a) + power(row.on_b, moved_b);
      row.target = is_left_out ? -any_speed : -std::max(separation, 0.0) / substep;
      if (row.is_soft && !is_left_out) {
        const SoftContact spring = SoftContact::of(entry.rows.manifold->surface, substep);
        if (separation < 0) row.target = -separation * spring.rate;
        row.give = spring.compliance / kick.duration;
      }
      if (entry.yields) row.high = pinch_.greatest_impulse(*state_, total_mass_, kick.duration);
    });
    // Otherwise the factorisation serves the whole slice.
    if (is_articulated_ || !bodies_->is_dynamic(entry.contact->a)) {
      entry.rows.follow(system_, moved_b.linear - moved_a.linear +
                                     entry.drift * (kick.is_last ? 0 : substep / 2));
    }
    if (kick.is_first) {
      entry.rows.recall_forces(system_, kick.duration);
      continue;
    }
    entry.rows.each_point(system_, [&](const ContactPoint&, Row& row) {
      row.impulse = std::clamp(row.impulse * kick.growth, 0.0, row.high);
    });
    for (Row& row : entry.rows.friction_rows(system_)) row.impulse *= kick.growth;
  }
}

void IslandRows::prepare(const Kick& kick) {
  read_velocities();
  aim_contacts(kick);
  if (joints_.empty()) return;
  add_joints(kick);
  aim_joints(kick);
}

/// Dry friction against each limb's turning, as one pass of Gauss-Seidel ahead of the rows. It is
/// too slight to be worth three rows of its own.
void IslandRows::rub_limbs(double duration) {
  const auto twist = [&](const JointRows& joint, const Vec3& impulse) {
    auto& a = system_.members[joint.a];
    auto& b = system_.members[joint.b];
    a.velocity.angular += a.inverse_inertia * impulse;
    b.velocity.angular -= b.inverse_inertia * impulse;
  };
  for (JointRows& joint : joints_) {
    joint.memory.rubs = lies_ && joint.joint->definition.is_limb;
    if (!joint.memory.rubs) joint.memory.friction_torque = Vec3(0);
    if (joint.memory.rubs) twist(joint, joint.memory.friction_torque * duration);
  }
  for (JointRows& joint : joints_) {
    if (!joint.memory.rubs) continue;
    const auto& a = system_.members[joint.a];
    const auto& b = system_.members[joint.b];
    const Vec3 spin = a.velocity.angular - b.velocity.angular;
    const double yielding = dot(spin, (a.inverse_inertia + b.inverse_inertia) * spin);
    if (yielding <= 0) continue;
    Vec3& torque = joint.memory.friction_torque;
    const Vec3 wanted = no_longer_than(torque - spin * (square(spin) / yielding / duration),
                                       limb_friction(*state_, *joint.joint));
    twist(joint, (wanted - std::exchange(torque, wanted)) * duration);
  }
}

void IslandRows::warm_start(const Kick& kick) {
  read_velocities();
  if (is_articulated_) apply_stiffness(kick.duration);
  system_.warm_start();
  write_velocities();
}

void IslandRows::solve_directly(const Kick& kick) {
  constexpr int most_rounds = 16;
  constexpr double converged_speed = 2e-6;
  if (joints_.empty() && system_.relax() < converged_speed) return;
  solve_stiffly(kick.duration);
  for (int round = 0; round < most_rounds && state_->fixes.force_breaking; ++round) {
    if (!break_overloaded(joints_, system_, kick.duration)) break;
    miss_ = direct_.solve(system_);
  }
}

double IslandRows::solve(const Kick& kick, bool is_first_pass) {
  read_velocities();
  if (is_first_pass) rub_limbs(kick.duration);
  double error = 0;
  if (is_direct_) {
    solve_directly(kick);
    error = miss_;
  } else {
    error = system_.relax();
  }
  write_velocities();
  return error;
}

void IslandRows::finish(const Kick& kick) {
  constexpr double stalled_share = 0.05;
  read_velocities();
  if (!is_direct_ && state_->fixes.force_breaking)
    break_overloaded(joints_, system_, kick.duration);
  for (const int index : members_) {
    if (!is_pinched_ || !bodies_->is_dynamic(index)) continue;
    pinch_.limit_escape(system_.members[index].velocity, state_->bodies[bodies_->slots[index]],
                        parts_[index].speed + state_->gravity * state_->step);
  }
  write_velocities();

  for (JointRows& joint : joints_) {
    joint.record(system_, kick.duration);
    JointMemory& memory = joint.memory;
    memory.forces = {};
    memory.torque = Vec3(0);
    memory.motor_runs = false;
    for (const Constraint& constraint : joint.constraints(system_)) {
      for (const Row& row : system_.rows_of(constraint)) {
        if (row.id < JointMemory::ids) memory.forces[row.id] = row.impulse / kick.duration;
        if (constraint.law == Constraint::Law::lock) {
          memory.speeds[row.id] = system_.speed(constraint, row);
        } else if (!row.holds_position && !row.is_soft && row.target != 0) {
          memory.motor_runs |= system_.speed(constraint, row) / row.target > stalled_share;
        }
      }
    }
  }
  for (DirectContact& entry : contacts_) {
    int i = 0;
    entry.rows.each_point(system_, [&](const ContactPoint&, const Row& row) {
      entry.impulses[i++] += std::max(row.impulse, 0.0);
    });
  }
}

bool IslandRows::advance(double elapsed) {
  constexpr double slight_turn = 0.02;
  constexpr double hooked_turn = 0.05;
  const double substep = bodies_->substep;
  for (const JointRows& joint : joints_) {
    for (const auto& [index, arm] : {std::pair(joint.a, joint.arm_a), {joint.b, joint.arm_b}}) {
      if (!bodies_->is_dynamic(index)) continue;
      const Collider& collider = *state_->bodies[bodies_->slots[index]].collider;
      const Vec3& spin = system_.members[index].velocity.angular;
      const double visible = square(collider.visible_spin(spin, parts_[index].state.pose.basis));
      const double swinging =
          square(cross(spin, arm)) / (square(arm) + square(collider.radius / 8));
      parts_[index].turn += std::sqrt(std::max(visible, swinging)) * substep / parts_[index].joints;
    }
  }
  bool is_stale = false;
  for (const int index : members_) {
    Part& part = parts_[index];
    if (!bodies_->is_dynamic(index)) continue;
    Twist& velocity = system_.members[index].velocity;
    // Contacts keep their arms for a whole slice, so links that hang by them need short ones.
    if (part.is_hooked) {
      const double turn = length(unpack(bodies_->displacements[index]).angular);
      is_stale = is_stale || turn > hooked_turn || part.frequency * (elapsed + substep) > 1;
    }
    if (part.joints == 0) continue;
    const Mat3 before = part.state.pose.basis;
    const Vec3 spin = limited_spin(*state_, velocity.angular);
    const Quat rotation =
        square(spin * substep) < square(slight_turn)
            ? turn(spin * substep) * part.state.rotation
            : Tumble(part.inertia, part.state.rotation, spin, substep).at(substep);
    part.state.place(part.state.pose.origin + velocity.linear * substep, rotation);
    velocity.angular = part.inertia.carried(velocity.angular, before, part.state.pose.basis);
    bodies_->velocities[index] = pack(velocity);
    is_stale = is_stale || part.turn > turn_per_slice;
  }
  return is_stale;
}

void IslandRows::store(const Kick& last) {
  for (const JointRows& joint : joints_) joint.store();
  for (const int index : members_) {
    if (bodies_->is_dynamic(index))
      state_->bodies[bodies_->slots[index]].frequency = parts_[index].frequency;
  }
  for (const DirectContact& entry : contacts_) {
    entry.rows.store_forces(system_, last.duration);
    int i = 0;
    entry.rows.each_point(system_, [&](ContactPoint& point, const Row&) {
      entry.contact->is_loaded |= entry.impulses[i] > 0;
      point.impulse += static_cast<float>(entry.impulses[i++]);
    });
  }
}

}  // namespace impactlab::robust::detail
