#include "impactlab/robust/solver/limb_batches.hpp"

#include <tuple>

namespace impactlab::robust::detail {

bool LimbBatches::can_take(const State& state, const Joint& joint) {
  // A batch does not count turns.
  constexpr double widest_range = 5;
  const JointDefinition& definition = joint.definition;
  const bool is_hinge = definition.type == JointDefinition::Type::hinge;
  const auto is_plain = [&](int slot) {
    if (!state.is_simulated(slot)) return false;
    const Body& body = state.bodies[slot];
    return body.angular_factor == Vec3(1) && body.inverse_mass == Vec3(body.inverse_mass.x) &&
           body.inertia.inverse[body.inertia.greatest] > 0;
  };
  return (is_hinge ? definition.upper - definition.lower < widest_range
                   : definition.type == JointDefinition::Type::cone_twist) &&
         definition.is_limb && definition.holds_anchor && !joint.strength.is_finite() &&
         state.fixes.exact_spin && is_plain(joint.a) && is_plain(joint.b);
}

void LimbBatches::fill_lane(const State& state, const JointEnds& ends, double duration,
                            LimbBatch& batch, int lane) const {
  const Joint& joint = *ends.joint;
  const auto& [frame_a, frame_b] = std::tie(joint.definition.frame_a, joint.definition.frame_b);
  const JointDefinition& definition = joint.definition;
  const Body& a = state.bodies[joint.a];
  const Body& b = state.bodies[joint.b];
  const bool is_hinge = definition.type == JointDefinition::Type::hinge;
  batch.store_a[lane] = batch.a[lane] = ends.a;
  batch.store_b[lane] = batch.b[lane] = ends.b;
  batch.between.set(lane, b.pose.origin - a.pose.origin);
  batch.own_arm_a.set(lane, frame_a.origin);
  batch.own_arm_b.set(lane, frame_b.origin);
  batch.own_x_a.set(lane, frame_a.basis[is_hinge ? 2 : 0]);
  batch.own_x_b.set(lane, frame_b.basis[is_hinge ? 2 : 0]);
  batch.own_y_a.set(lane, frame_a.basis[is_hinge ? 0 : 1]);
  // Angles are measured from the middle of the range.
  batch.own_y_b.set(
      lane, is_hinge ? turn(frame_b.basis[2] * ((definition.lower + definition.upper) / 2)) *
                           frame_b.basis[0]
                     : frame_b.basis[1]);
  batch.is_hinge[lane] = is_hinge ? 1 : 0;
  batch.twist_span[lane] =
      static_cast<float>(std::min((definition.upper - definition.lower) / 2, 1e4));
  batch.swing_y[lane] = is_hinge ? 1 : static_cast<float>(1 / square(definition.swing_y));
  batch.swing_z[lane] = is_hinge ? 1 : static_cast<float>(1 / square(definition.swing_z));
  batch.friction[lane] = lies_ ? static_cast<float>(limb_friction(state, joint)) : 0;

  const JointMemory& memory = joint.memory;
  batch.impulse.set(lane, Vec3(memory.forces[0], memory.forces[1], memory.forces[2]) * duration);
  batch.torque.set(lane, memory.torque * duration);
  batch.friction_impulse.set(lane, memory.friction_torque * duration);
}

void LimbBatches::load(const State& state, const SolverBodies& bodies,
                       std::span<const JointEnds> joints, double duration) {
  lies_ = limbs_rub(state, state.bodies[bodies.slots[1]]);
  sources_.clear();
  groups_.clear();
  limbs_.assign(bodies.size(), {});
  // Each joint goes into the first batch that has room, and neither of its bodies.
  std::vector<char> is_limb(bodies.size());
  std::vector<int> sizes;
  int limb_count = 0;
  std::size_t first_open = 0;
  for (const JointEnds& ends : joints) {
    for (const int index : {ends.a, ends.b}) {
      if (std::exchange(is_limb[index], 1) != 0) continue;
      const Body& body = state.bodies[bodies.slots[index]];
      const glm::quat q(body.rotation);
      const glm::vec3 inverse(bodies.inverse_inertias[index]);
      limbs_[index].values.values = {
          q.x,       q.y,       q.z,       q.w,
          inverse.x, inverse.y, inverse.z, static_cast<float>(body.inverse_mass.x)};
      // Spare lanes repeat a limb, and store the same result again.
      if (limb_count % lane_count == 0) groups_.emplace_back().fill(index);
      groups_.back()[limb_count++ % lane_count] = index;
    }
    const auto shares_a_body = [&](std::size_t place) {
      const LimbBatch& batch = batches_[place];
      for (int lane = 0; lane < sizes[place]; ++lane) {
        for (const int index : {ends.a, ends.b}) {
          if (batch.a[lane] == index || batch.b[lane] == index) return true;
        }
      }
      return false;
    };
    while (first_open < sizes.size() && sizes[first_open] == lane_count) ++first_open;
    std::size_t place = first_open;
    while (place < sizes.size() && (sizes[place] == lane_count || shares_a_body(place))) ++place;
    if (place == sizes.size()) {
      sizes.push_back(0);
      sources_.emplace_back();
      if (batches_.size() < sizes.size()) batches_.emplace_back();
      batches_[place].total_impulse = batches_[place].total_torque = {};
    }
    sources_[place][sizes[place]] = ends.joint;
    fill_lane(state, ends, duration, batches_[place], sizes[place]++);
  }
  // Spare lanes repeat the first joint, and store nothing.
  for (std::size_t place = 0; place < sizes.size(); ++place) {
    LimbBatch& batch = batches_[place];
    for (int lane = sizes[place]; lane < lane_count; ++lane) {
      fill_lane(state, {sources_[place][0], batch.a[0], batch.b[0]}, duration, batch, lane);
      batch.store_a[lane] = batch.store_b[lane] = -1;
    }
  }
}

double LimbBatches::run(Pass pass, const State& state, SolverBodies& bodies, const Kick& kick) {
  const PassContext context{.velocities = bodies.velocities.data(),
                            .displacements = bodies.displacements.data(),
                            .limbs = limbs_.data(),
                            .inverse_substep = static_cast<float>(1 / bodies.substep),
                            .duration = static_cast<float>(kick.duration),
                            .growth = static_cast<float>(kick.growth)};
  return choose_kernels(state.portable)
      .limbs(pass, batches_.data(), static_cast<int>(sources_.size()), context);
}

bool LimbBatches::advance(const State& state, SolverBodies& bodies) {
  choose_kernels(state.portable)
      .turn_limbs(groups_.data(), static_cast<int>(groups_.size()),
                  {.velocities = bodies.velocities.data(),
                   .limbs = limbs_.data(),
                   .inverse_substep = static_cast<float>(1 / bodies.substep)});
  for (const LaneIndices& group : groups_) {
    for (const int index : group) {
      const Lanes& moved = bodies.displacements[index].values;
      const Vec3 turned(moved[4], moved[5], moved[6]);
      if (square(turned) <= square(turn_per_slice)) continue;
      const Body& body = state.bodies[bodies.slots[index]];
      const Vec3& axis = body.collider->symmetry_axis;
      if (square(across(turned, body.pose.basis * axis)) > square(turn_per_slice)) return true;
    }
  }
  return false;
}

Quat LimbBatches::rotation_of(int index) const {
  const Lanes& limb = limbs_[index].values;
  return {limb[3], limb[0], limb[1], limb[2]};
}

void LimbBatches::store(const SolverBodies& bodies, const Kick& last) const {
  const double rate = 1 / last.duration;
  for (std::size_t place = 0; place < sources_.size(); ++place) {
    const LimbBatch& batch = batches_[place];
    for (int lane = 0; lane < lane_count && sources_[place][lane] != nullptr; ++lane) {
      Joint& joint = *sources_[place][lane];
      const Vec3 force = batch.impulse.get<Vec3>(lane) * rate;
      joint.memory = {.forces = {force.x, force.y, force.z},
                      .torque = batch.torque.get<Vec3>(lane) * rate,
                      .friction_torque = batch.friction_impulse.get<Vec3>(lane) * rate,
                      .rubs = lies_};
      const Twist on_a{-batch.total_impulse.get<Vec3>(lane), batch.total_torque.get<Vec3>(lane)};
      const double pull = length(on_a.linear);
      joint.history.add({last.time - bodies.start, on_a, pull, length(on_a.angular), pull});
      joint.impulse_on_a +=
          {on_a.linear, on_a.angular + cross(batch.arm_a.get<Vec3>(lane), on_a.linear)};
      joint.impulse_on_b +=
          {-on_a.linear, cross(on_a.linear, batch.arm_b.get<Vec3>(lane)) - on_a.angular};
    }
  }
}

}  // namespace impactlab::robust::detail
