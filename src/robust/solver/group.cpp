#include "impactlab/robust/solver/group.hpp"

#include <BulletDynamics/ConstraintSolver/btTypedConstraint.h>

#include "impactlab/robust/core/disjoint_sets.hpp"
#include "impactlab/robust/solver/squeeze.hpp"

namespace impactlab::robust::detail {
namespace {

/// Overlaps are removed at this rate per second, and no faster than this speed.
constexpr double push_rate = 40;
constexpr double greatest_push_speed = 1;
constexpr double least_position_error = 4e-6;
/// What a kinematic body can give a pinched one beyond its own speed, in multiples of gravity.
constexpr double pinch_acceleration = 10;

}  // namespace

std::vector<Group> Group::form(State& state, std::span<Contact> contacts,
                               std::span<const Squeeze> squeezes, const Substeps& substeps) {
  const auto moves = [&](int slot) { return slot >= 0 && state.objects[slot].is_moving_body(); };
  const std::size_t count = state.objects.size();
  std::vector<char> jointed(count);
  std::vector<Joint*> joints;
  DisjointSets sets(count);
  for (const auto& joint : state.joints) {
    if (!joint->is_active || !(moves(joint->a) || moves(joint->b))) continue;
    joints.push_back(joint.get());
    if (moves(joint->a)) jointed[joint->a] = 1;
    if (moves(joint->b)) jointed[joint->b] = 1;
    if (moves(joint->a) && moves(joint->b)) sets.join(joint->a, joint->b);
  }
  const auto is_special = [&](int slot) {
    return jointed[slot] != 0 || squeezes[slot] != Squeeze::none;
  };
  for (Contact& contact : contacts) {
    contact.in_group = is_special(contact.a) || is_special(contact.b);
    if (contact.in_group && moves(contact.a) && moves(contact.b)) sets.join(contact.a, contact.b);
  }

  std::vector<Group> groups;
  std::vector<int> group_of_root(count, -1);
  std::vector<int> members(count, -1);
  const auto enrol = [&](int a, int b) -> Group& {
    int& index = group_of_root[sets.find(moves(a) ? a : b)];
    if (index < 0) {
      index = static_cast<int>(groups.size());
      groups.emplace_back();
    }
    Group& group = groups[index];
    for (const int slot : {a, b}) {
      if (!moves(slot) || members[slot] >= 0) continue;
      const Object& object = state.objects[slot];
      members[slot] = static_cast<int>(group.bodies_.size());
      group.bodies_.push_back({slot,
                               jointed[slot] != 0,
                               object.pose.origin,
                               object.rotation,
                               object.inertia,
                               {},
                               length(object.velocity.linear)});
      group.solver_.members.push_back(
          {object.mass, sqrt(object.inverse_mass),
           object.inverse_inertia_root(
               object.pose.basis,
               steadied_inverse_inertia(object, substeps.loads[slot], state.step))});
      group.is_pinched_ = group.is_pinched_ || squeezes[slot] == Squeeze::by_kinematic_body;
    }
    return group;
  };
  DisjointSets chains(count + 1);
  const auto node = [&](int slot) { return moves(slot) ? slot : static_cast<int>(count); };
  for (Joint* joint : joints) {
    Group& group = enrol(joint->a, joint->b);
    group.joints_.push_back({joint, moves(joint->a) ? members[joint->a] : -1,
                             moves(joint->b) ? members[joint->b] : -1});
    if (!chains.join(node(joint->a), node(joint->b))) group.has_loop_ = true;
  }
  for (Contact& contact : contacts) {
    if (contact.in_group) enrol(contact.a, contact.b).contacts_.push_back({&contact, {}});
  }
  state.workers.each(groups.size(), 8,
                     [&](int i) { groups[i].add_contacts(state, substeps, members); });
  return groups;
}

void Group::add_contacts(const State& state, const Substeps& substeps,
                         std::span<const int> members) {
  double total_mass = 0;
  for (const RowSolver::Member& member : solver_.members) total_mass += member.mass;
  std::vector<std::pair<int, int>> edges;
  edges.reserve(joints_.size() + contacts_.size());
  for (const GroupJoint& joint : joints_) edges.emplace_back(joint.a, joint.b);
  for (auto& [contact, rows, slop] : contacts_) {
    const Object& a = state.objects[contact->a];
    const Object& b = state.objects[contact->b];
    const Manifold& manifold = *contact->manifold;
    slop = overlap_tolerance(half_thickness(a, b));
    edges.emplace_back(members[contact->a], members[contact->b]);
    rows = ContactRows::add(*contact->manifold, contact->pair->material, solver_,
                            {members[contact->a], a.pose, a.velocity},
                            {members[contact->b], b.pose, b.velocity}, false);
    const bool yields = is_pinched_ && (a.kind == Kind::kinematic || b.kind == Kind::kinematic);
    rows.each_point(solver_, [&](const ContactPoint& point, Row& row) {
      row.impulse = point.force * substeps.length;
      row.has_last_word = is_pinched_ && (a.kind == Kind::fixed || b.kind == Kind::fixed);
      if (!yields) return;
      const Object& door = a.kind == Kind::kinematic ? a : b;
      const Vec3 place = b.pose.origin + Manifold::arm(point, b.pose, rows.normal);
      const double speed = length(door.velocity.at(place - door.pose.origin));
      kinematic_speed_ = std::max(kinematic_speed_, speed);
      const double kick = pinch_acceleration * std::max(state.gravity, 1.0) * substeps.length;
      row.high = total_mass * (speed + kick);
      row.impulse = std::min(row.impulse, row.high);
    });
    for (Row& row : rows.friction_rows(solver_)) {
      const bool is_torque = row.on_b.linear == Vec3(0);
      row.impulse =
          substeps.length * (is_torque ? dot(Vec3(manifold.friction_torque), row.on_b.angular)
                                       : dot(Vec3(manifold.friction_force), row.on_b.linear));
    }
  }
  contact_row_count_ = solver_.rows.size();
  solver_.analyse(edges, state.fixes.heavy_on_light || is_pinched_, !joints_.empty());
  if (joints_.empty()) solver_.prepare();
}

Side Group::joint_side(const State& state, int slot, int member, const btRigidBody& body,
                       double time, double substep) const {
  if (member >= 0) {
    const Body& own = bodies_[member];
    // A damper must not see the speed that gravity has just added, and the joint will take away.
    Twist velocity = solver_.members[member].velocity;
    velocity.linear -= state.objects[slot].acceleration * substep;
    return {member, {mat3_cast(own.rotation), own.position}, velocity};
  }
  if (slot < 0) return {.pose = from_bullet(body.getWorldTransform())};
  const Path& path = state.objects[slot].path;
  const Pose pose = path.pose_at(time);
  return {-1, pose, path.velocity_at(time, {}, pose.basis)};
}

// A light link under a heavy load swings like a taut string, faster than a substep can follow.
// Just enough added inertia slows that mode down and leaves all others as they are.
void Group::stiffen(const State& state, double substep) {
  std::vector<double> stiffness(bodies_.size());
  for (const GroupJoint& entry : joints_) {
    if (entry.a >= 0) stiffness[entry.a] += entry.joint->tension * entry.joint->arm_a;
    if (entry.b >= 0) stiffness[entry.b] += entry.joint->tension * entry.joint->arm_b;
  }
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    Body& body = bodies_[i];
    if (!body.is_jointed) continue;
    const Object& object = state.objects[body.slot];
    body.inertia = object.inertia;
    const double needed = stiffness[i] * square(substep);
    if (state.fixes.heavy_on_light && needed * body.inertia.inverse[body.inertia.least] > 1) {
      body.inertia = Inertia::of(min(body.inertia.inverse, 1 / needed), body.inertia.tumbles);
    }
    solver_.members[i].angular_root =
        object.inverse_inertia_root(mat3_cast(body.rotation), body.inertia.inverse);
  }
}

void Group::warm_start(const State& state, Substeps& substeps, double time) {
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    solver_.members[i].velocity = unpack(substeps.velocities[bodies_[i].slot]);
  }
  if (!joints_.empty()) {
    stiffen(state, substeps.length);
    solver_.rows.resize(contact_row_count_);
    joint_rows_.clear();
    curving_speed_ = 0;
    for (const auto& [joint, member_a, member_b] : joints_) {
      if (joint->is_broken) continue;
      const Side a = joint_side(state, joint->a, member_a, joint->constraint->getRigidBodyA(), time,
                                substeps.length);
      const Side b = joint_side(state, joint->b, member_b, joint->constraint->getRigidBodyB(), time,
                                substeps.length);
      const JointRows& rows = joint_rows_.emplace_back(
          JointRows::add(*joint, solver_, a, b, substeps.length, state.step, has_loop_));
      joint->arm_a = length(rows.arm);
      joint->arm_b = distance(a.pose.origin + rows.arm, b.pose.origin);
      curving_speed_ += substeps.length * (square(a.velocity.angular) * joint->arm_a +
                                           square(b.velocity.angular) * joint->arm_b);
      if (std::ssize(joint->forces) != rows.count) continue;
      for (int i = 0; i < rows.count; ++i) {
        Row& row = solver_.rows[rows.first + i];
        row.impulse = std::max(row.low, std::min(joint->forces[i] * substeps.length, row.high));
      }
    }
    solver_.prepare();
  }
  for (Row& row : solver_.rows) solver_.set_impulse(row, std::exchange(row.impulse, 0));
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    substeps.velocities[bodies_[i].slot] = pack(solver_.members[i].velocity);
  }
}

void Group::aim_contacts(const Substeps& substeps) {
  for (const GroupContact& entry : contacts_) {
    const Twist moved_a = unpack(substeps.displacements[entry.contact->a]);
    const Twist moved_b = unpack(substeps.displacements[entry.contact->b]);
    entry.rows.each_point(solver_, [&](const ContactPoint& point, Row& row) {
      const double gap = point.separation + power(row.on_a, moved_a) + power(row.on_b, moved_b);
      row.target = -std::max(gap, 0.0) / substeps.length;
      row.correction = std::min(-(gap + entry.slop) * push_rate, greatest_push_speed);
    });
  }
}

// Errors are removed by moving bodies, not by pushing them, which adds no energy. The exception is
// the error that comes of moving straight along an arc: taking that out of the velocity too is what
// keeps a swinging body's momentum.
void Group::correct_positions(double substep) {
  const std::vector<Twist> corrections = solver_.corrections(least_position_error / substep);
  double fastest = 0;
  for (const Twist& correction : corrections)
    fastest = std::max(fastest, length(correction.linear));
  const double real_share = fastest > 0 ? std::min(1.0, curving_speed_ / fastest) : 0;
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    bodies_[i].correction = corrections.empty() ? Twist{} : corrections[i] * (1 - real_share);
  }
  if (real_share == 0) return;
  for (Row& row : std::span(solver_.rows).subspan(contact_row_count_)) {
    if (row.low > -infinity || row.high < infinity) continue;
    if (row.a >= 0) row.target += real_share * power(row.on_a, corrections[row.a]);
    if (row.b >= 0) row.target += real_share * power(row.on_b, corrections[row.b]);
  }
}

void Group::solve(const State& state, Substeps& substeps) {
  constexpr int most_rounds_of_breaking = 4;
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    solver_.members[i].velocity = unpack(substeps.velocities[bodies_[i].slot]);
  }
  aim_contacts(substeps);
  correct_positions(substeps.length);
  solver_.solve();
  for (int round = 0; round < most_rounds_of_breaking && state.fixes.force_breaking; ++round) {
    if (!break_overloaded(joint_rows_, solver_, substeps.length)) break;
    solver_.solve();
  }

  for (const JointRows& rows : joint_rows_) {
    rows.joint->tension = rows.record(solver_, substeps.length) / substeps.length;
    rows.joint->forces.clear();
    for (const Row& row : rows.rows(solver_))
      rows.joint->forces.push_back(row.impulse / substeps.length);
  }
  for (const GroupContact& entry : contacts_) {
    entry.rows.each_point(solver_, [](ContactPoint& point, const Row& row) {
      point.impulse += static_cast<float>(row.impulse);
    });
  }
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    Body& body = bodies_[i];
    Twist& velocity = solver_.members[i].velocity;
    if (is_pinched_) {
      const Object& object = state.objects[body.slot];
      const double falling = body.speed + state.gravity * state.step;
      const bool is_wedged = body.speed < kinematic_speed_ + 2 * escape_speed;
      limit_escape(velocity, object, is_wedged ? kinematic_speed_ + escape_speed : falling);
      limit_escape(body.correction, object, escape_speed / 2);
    }
    substeps.velocities[body.slot] = pack(velocity);
    substeps.displacements[body.slot].values += pack(body.correction * substeps.length).values;
  }
}

void Group::advance(const State& state, Substeps& substeps) {
  for (Body& body : bodies_) {
    if (!body.is_jointed) continue;
    Twist velocity = unpack(substeps.velocities[body.slot]);
    const Mat3 before = mat3_cast(body.rotation);
    const Vec3 spin = limited_spin(state, velocity.angular) + body.correction.angular;
    body.position += (velocity.linear + body.correction.linear) * substeps.length;
    body.rotation =
        normalize(Tumble(body.inertia, body.rotation, spin, substeps.length).at(substeps.length));
    velocity.angular = body.inertia.carried(velocity.angular, before, mat3_cast(body.rotation));
    substeps.velocities[body.slot] = pack(velocity);
  }
}

void Group::finish(const Substeps& substeps) {
  for (const GroupContact& entry : contacts_) {
    entry.rows.each_point(solver_, [&](ContactPoint& point, const Row& row) {
      point.force = point.steady_force = static_cast<float>(row.impulse / substeps.length);
      if (point.impulse > 0) entry.contact->is_loaded = true;
    });
    Twist friction;
    for (const Row& row : entry.rows.friction_rows(solver_)) {
      const Twist own = row.on_b.linear == Vec3(0) ? row.on_b : Twist{row.on_b.linear, Vec3(0)};
      friction += own * (row.impulse / substeps.length);
    }
    entry.rows.manifold->friction_force = friction.linear;
    entry.rows.manifold->friction_torque = friction.angular;
  }
}

}  // namespace impactlab::robust::detail
