#include "impactlab/robust/solver/solver.hpp"

#include <BulletDynamics/Dynamics/btRigidBody.h>

#include "impactlab/robust/core/disjoint_sets.hpp"
#include "impactlab/robust/solver/group.hpp"
#include "impactlab/robust/solver/stacks.hpp"

namespace impactlab::robust::detail {
namespace {

/// The same substep at every step rate up to its own makes stacks and joints behave the same.
constexpr double longest_substep = 1.0 / 360;
constexpr double most_substeps = 16;
constexpr int bodies_per_chunk = 64;

/// Rounded to single precision, where the C library's last digit cannot show.
double damping_factor(double damping, double time) {
  return damping > 0 ? static_cast<float>(std::pow(1 - damping, time)) : 1;
}

void fly(Object& object, const State& state) {
  const double step = state.step;
  const double slowing = damping_factor(object.body->getLinearDamping(), step);
  const double braking = damping_factor(object.body->getAngularDamping(), step);
  const Twist start = object.velocity;
  const Twist end{start.linear * slowing + object.acceleration * (step * std::sqrt(slowing)),
                  start.angular * braking + object.spin_from(object.torque * step)};
  const Vec3 spin = limited_spin(state, (start.angular + end.angular) / 2.0);
  const Vec3 velocity = state.fixes.exact_flight ? start.linear : end.linear;
  object.path = {.position = object.pose.origin,
                 .velocity = velocity,
                 .acceleration = (end.linear - velocity) / step,
                 .tumble = {object.inertia, object.rotation, spin, step},
                 .true_velocity = {velocity, end.angular}};
  object.arrive(step);
}

/// Per unit of mass.
double kinetic_energy(const Object& object, const Twist& velocity) {
  const Vec3 own = velocity.angular * object.pose.basis;
  double turning = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (object.inertia.inverse[axis] > 0)
      turning += square(own[axis]) / object.inertia.inverse[axis];
  }
  return (square(velocity.linear) + turning / object.mass) / 2;
}

// An impact within the step takes the final spin, and the final velocity less this acceleration.
// That mixture must not hold more energy than the body had at either end.
Vec3 steady_acceleration(const Object& object, double step, const Twist& moved, const Twist& end) {
  const auto energy_with = [&](const Vec3& acceleration) {
    return square(end.linear - acceleration * step) / 2;
  };
  const double at_end = energy_with(Vec3(0)) - dot(object.acceleration, moved.linear);
  const double at_start =
      kinetic_energy(object, object.velocity) - kinetic_energy(object, {Vec3(0), end.angular});
  const double allowed = std::max(at_start, at_end) + square(object.acceleration * step) / 16;
  // A greater change is a blow, not an acceleration.
  const Vec3 mean = (end.linear - object.velocity.linear) / step;
  if (square(mean) <= 1.5 * square(object.acceleration) && energy_with(mean) <= allowed)
    return mean;
  const bool falls = energy_with(Vec3(0)) > std::max(allowed, energy_with(object.acceleration));
  return falls ? object.acceleration : Vec3(0);
}

Path solved_path(const Object& object, const State& state, const Twist& moved,
                 const Twist& velocity) {
  const double step = state.step;
  const Vec3 acceleration = steady_acceleration(object, step, moved, velocity);
  return {
      .position = object.pose.origin,
      .velocity = moved.linear / step - acceleration * (step / 2),
      .acceleration = acceleration,
      .tumble = {object.inertia, object.rotation, limited_spin(state, moved.angular / step), step},
      .true_velocity = {velocity.linear - acceleration * step, velocity.angular}};
}

/// How often a substep goes over the batches: once, or more while that costs little. Stacks, which
/// sway by what iteration leaves undone, may cost more.
int passes_for(const Stacks& stacks, int batches) {
  const auto within = [&](int budget, int wanted) {
    return std::clamp(budget / std::max(batches, 1), 1, std::max(wanted, 1));
  };
  const int for_stacks = std::min(stacks.most_levels * stacks.most_levels / 4, 24);
  return std::max(within(128, 8), within(800, for_stacks));
}

}  // namespace

void Solver::collect(State& state) {
  enum Role : char { immovable, flying, constrained };
  std::vector<Role> roles(state.objects.size());
  for (std::size_t slot = 0; slot < roles.size(); ++slot) {
    roles[slot] = state.objects[slot].is_moving_body() ? flying : immovable;
  }
  const auto constrain = [&](int slot) {
    if (slot >= 0 && roles[slot] == flying) roles[slot] = constrained;
  };
  contacts_.clear();
  substeps_.loads.assign(roles.size(), 0);
  for (const int index : state.active_pairs) {
    Pair& pair = state.pairs[index];
    if (!pair.solved || (roles[pair.a] == immovable && roles[pair.b] == immovable)) continue;
    for (Manifold& manifold : pair.manifolds) {
      if (pair.rebound > 0 && std::ranges::all_of(manifold.points(), &ContactPoint::deferred))
        continue;
      float load = 0;
      for (const ContactPoint& point : manifold.points()) load += point.steady_force;
      substeps_.loads[pair.a] += load;
      substeps_.loads[pair.b] += load;
      contacts_.push_back({&pair, &manifold, pair.a, pair.b,
                           roles[pair.a] != immovable && roles[pair.b] != immovable});
    }
    constrain(pair.a);
    constrain(pair.b);
  }
  for (const auto& joint : state.joints) {
    if (!joint->is_active) continue;
    constrain(joint->a);
    constrain(joint->b);
  }

  flying_.clear();
  constrained_.clear();
  substeps_.velocities.assign(roles.size(), {});
  substeps_.displacements.assign(roles.size(), {});
  for (int slot = 0; slot < std::ssize(roles); ++slot) {
    const Object& object = state.objects[slot];
    if (roles[slot] == flying) {
      flying_.push_back(slot);
    } else if (object.awake) {
      substeps_.velocities[slot] = pack(object.velocity);
      const double time = substeps_.length;
      Constrained body{.damping = pack({Vec3(1), Vec3(1)}), .slot = slot};
      if (object.is_dynamic()) {
        body.kick = pack({object.acceleration * time, object.spin_from(object.torque * time)});
        body.damping = pack({Vec3(damping_factor(object.body->getLinearDamping(), time)),
                             Vec3(damping_factor(object.body->getAngularDamping(), time))});
      }
      constrained_.push_back(body);
    }
  }
}

// Substeps move a body at the speed that it has at their end. That is right for whatever stands on
// something, but takes a falling cluster too far; this returns the shift back, by slot.
std::vector<Vec3> Solver::find_support(State& state) const {
  const std::size_t count = state.objects.size();
  std::vector<int> nodes(count, 0);  // Node 0 is all that cannot be pushed.
  for (const Constrained& body : constrained_) {
    if (state.objects[body.slot].is_dynamic()) nodes[body.slot] = body.slot + 1;
  }
  DisjointSets clusters(count + 1);
  for (const Contact& contact : contacts_) {
    if (contact.is_loaded) clusters.join(nodes[contact.a], nodes[contact.b]);
  }
  for (const auto& joint : state.joints) {
    if (!joint->is_active) continue;
    clusters.join(joint->a < 0 ? 0 : nodes[joint->a], joint->b < 0 ? 0 : nodes[joint->b]);
  }
  std::vector<glm::dvec4> totals(count + 1, glm::dvec4(0));
  for (const Constrained& body : constrained_) {
    const Object& object = state.objects[body.slot];
    totals[clusters.find(nodes[body.slot])] += glm::dvec4(object.acceleration, 1) * object.mass;
  }
  std::vector<Vec3> shifts(count, Vec3(0));
  for (const Constrained& body : constrained_) {
    const int root = clusters.find(nodes[body.slot]);
    state.objects[body.slot].supported = root == 0;
    if (root == 0 || !state.fixes.exact_flight) continue;
    shifts[body.slot] = Vec3(totals[root]) * (-substeps_.length * state.step / 2 / totals[root].w);
  }
  return shifts;
}

void Solver::run(State& state) {
  substeps_.count =
      static_cast<int>(std::min(std::ceil(state.step / longest_substep * 0.999), most_substeps));
  substeps_.length = state.step / substeps_.count;
  collect(state);
  state.workers.each(flying_.size(), bodies_per_chunk, [&](int i) {
    state.objects[flying_[i]].supported = false;
    fly(state.objects[flying_[i]], state);
  });
  if (constrained_.empty()) return;

  const Islands islands(state, contacts_);
  const Stacks stacks = find_stacks(state, contacts_, islands);
  std::vector<Squeeze> squeezes = find_squeezed(state, contacts_, islands);
  for (const int slot : stacks.towers)
    squeezes[slot] = std::max(squeezes[slot], Squeeze::by_heavy_body);
  std::vector<Group> groups = Group::form(state, contacts_, squeezes, substeps_);
  batches_.load(state, contacts_, substeps_);
  const int passes = passes_for(stacks, batches_.size());
  const auto length = static_cast<float>(substeps_.length);
  for (int substep = 0; substep < substeps_.count; ++substep) {
    for (const Constrained& body : constrained_) {
      Lanes& velocity = substeps_.velocities[body.slot].values;
      velocity = velocity * body.damping.values + body.kick.values;
    }
    batches_.run(Pass::warm_start, state, substeps_);
    for (Group& group : groups) group.warm_start(state, substeps_, substep * substeps_.length);
    for (int i = 1; i < passes; ++i) batches_.run(Pass::solve, state, substeps_);
    batches_.run(Pass::finish, state, substeps_);
    state.workers.each(groups.size(), 8, [&](int i) { groups[i].solve(state, substeps_); });
    for (const Constrained& body : constrained_) {
      substeps_.displacements[body.slot].values += substeps_.velocities[body.slot].values * length;
    }
    for (Group& group : groups) group.advance(state, substeps_);
  }
  // Overlaps go by moving bodies, not by pushing them, which adds no energy.
  for (int i = 0; i <= passes; ++i) batches_.run(Pass::separate, state, substeps_);
  batches_.store(state, substeps_);
  for (Group& group : groups) group.finish(substeps_);

  const std::vector<Vec3> shifts = find_support(state);
  state.workers.each(constrained_.size(), bodies_per_chunk, [&](int i) {
    const int slot = constrained_[i].slot;
    Object& object = state.objects[slot];
    if (!object.is_dynamic()) return;
    Twist moved = unpack(substeps_.displacements[slot]);
    moved.linear += shifts[slot];
    object.path = solved_path(object, state, moved, unpack(substeps_.velocities[slot]));
    object.arrive(state.step);
  });
  for (const Group& group : groups) {
    group.each_jointed([&](int slot, const Vec3& position, const Quat& rotation) {
      Object& object = state.objects[slot];
      object.place(position + shifts[slot], rotation);
      object.velocity = unpack(substeps_.velocities[slot]);
      const Vec3 spin = unpack(substeps_.displacements[slot]).angular / state.step;
      object.path.tumble = {{}, object.path.tumble.start(), spin, state.step};
    });
  }
}

}  // namespace impactlab::robust::detail
