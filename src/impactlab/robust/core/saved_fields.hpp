#pragma once

#include "impactlab/robust/core/archive.hpp"
#include "impactlab/robust/core/state.hpp"
#include "impactlab/robust/joints/joint.hpp"

// What of the engine's types has to be saved for the next steps to give the same bits.

namespace impactlab::robust::detail {

/// These are made of numbers of one size, and so have no padding.
template <class Value>
concept Packed = std::is_same_v<Value, Vec3> || std::is_same_v<Value, glm::vec3> ||
                 std::is_same_v<Value, Quat> || std::is_same_v<Value, Pose> ||
                 std::is_same_v<Value, Twist> || std::is_same_v<Value, Aabb> ||
                 std::is_same_v<Value, Rest> || std::is_same_v<Value, Body::Checked> ||
                 std::is_same_v<Value, Surface> || std::is_same_v<Value, LoadHistory::Sample>;

void fields(auto& archive, Packed auto& value) {
  archive.whole(value);
}

void fields(auto& archive, Material& material) {
  archive(material.friction, material.restitution, material.rolling_friction,
          material.spinning_friction, material.sticky);
}

void fields(auto& archive, Manifold& manifold) {
  archive.ranged(manifold.count, 1, static_cast<int>(manifold.storage.size()));
  archive(manifold.normal, manifold.friction_force, manifold.friction_torque, manifold.has_surface);
  if (manifold.has_surface) archive(manifold.surface);
  for (ContactPoint& point : manifold.points()) {
    archive(point.on_b, point.level, point.radius, point.separation, point.force,
            point.steady_force, point.impulse, point.index_a, point.part_a, point.piece_b,
            point.age, point.deferred);
  }
}

void fields(auto& archive, SeparationCache& cache) {
  archive(cache.axis);
  archive.ranged(cache.count, 0, static_cast<int>(cache.vertices_a.size()));
  for (int i = 0; i < cache.count; ++i) archive(cache.vertices_a[i], cache.vertices_b[i]);
}

void fields(auto& archive, PieceCache& entry) {
  archive(entry.piece_a, entry.piece_b, entry.cache);
}

/// Without its bodies, and what it keeps for compounds.
void fields(auto& archive, Pair& pair) {
  archive(pair.touching, pair.solved, pair.outruns, pair.is_vetoed, pair.slams, pair.rebound,
          pair.due, pair.steady_load, pair.material, pair.manifolds, pair.cache,
          pair.built_position, pair.built_rotation, pair.built_reach, pair.rocked);
}

void fields(auto& archive, Impact& impact) {
  archive(impact.pair, impact.material, impact.manifold, impact.a, impact.b);
}

void fields(auto& archive, JointDefinition& definition) {
  using Type = JointDefinition::Type;
  archive.ranged(definition.type, Type::point, Type::foreign);
  archive(definition.frame_a, definition.frame_b, definition.holds_anchor, definition.is_limb,
          definition.lower, definition.upper, definition.swing_y, definition.swing_z,
          definition.motor_speed, definition.motor_impulse, definition.digest);
}

void fields(auto& archive, JointMemory& memory) {
  archive.whole(memory.forces);
  archive.whole(memory.speeds);
  archive.whole(memory.curving);
  archive(memory.substep, memory.radial, memory.angle, memory.torque, memory.friction_torque,
          memory.lock_rows, memory.rubs, memory.knows_angle, memory.motor_runs);
}

}  // namespace impactlab::robust::detail
