#include "impactlab/robust/solver/contact_rows.hpp"

namespace impactlab::robust::detail {
namespace {

bool is_torque(const Row& row) {
  return row.on_b.linear == Vec3(0);
}

}  // namespace

ContactRows ContactRows::add(Manifold& manifold, const Material& material, double slop,
                             ConstraintSystem& system, const Side& a, const Side& b, bool welded) {
  const Vec3 normal = a.state->pose.basis * manifold.normal;
  const Vec3 between = b.state->pose.origin - a.state->pose.origin;
  const int first = static_cast<int>(system.constraints.size());
  const auto push = [&](const Vec3& arm, const Vec3& axis) -> Row& {
    return system.add_row({-axis, cross(axis, arm + between)}, {axis, cross(arm, axis)});
  };
  const auto twist = [&](const Vec3& axis) { system.add_row({Vec3(0), -axis}, {Vec3(0), axis}); };
  const auto begin_friction = [&](double friction) {
    if (friction <= 0 && !welded) return false;
    Constraint& constraint =
        system.begin(welded ? Constraint::Law::lock : Constraint::Law::friction, a.index, b.index);
    constraint.support = first;
    constraint.friction = friction;
    return true;
  };

  std::array<Vec3, 4> arms{};
  system.begin(Constraint::Law::bounded, a.index, b.index);
  for (int i = 0; i < manifold.count; ++i) {
    if (manifold.storage[i].deferred) continue;
    arms[i] = Manifold::arm(manifold.storage[i], b.state->pose, normal);
    Row& row = push(arms[i], normal);
    if (!welded) row.low = 0;
    row.is_soft = manifold.is_soft();
    row.holds_position = !row.is_soft;
  }
  ROBUST_ASSERT(system.constraints.back().count > 0);

  const FrictionCenter center = FrictionCenter::of(manifold, arms, slop);
  const Surface& surface = manifold.surface;
  const bool has_grain = surface.grain != glm::vec3(0);
  const Vec3 along = has_grain ? Vec3(surface.grain) : perpendicular(normal);
  const Vec3 beside = cross(normal, along);
  const auto rub = [&](const Vec3& axis) {
    push(center.arm, axis).target = -dot(Vec3(surface.velocity), axis);
  };
  if (begin_friction(material.friction * surface.along)) {
    rub(along);
    if (!has_grain) rub(beside);
  }
  if (has_grain && begin_friction(material.friction * surface.across)) rub(beside);
  if (begin_friction(center.twist_friction(material, surface))) twist(normal);
  if (begin_friction(material.rolling_friction)) {
    twist(along);
    twist(beside);
  }
  return {&manifold,
          normal,
          center.arm + between,
          center.arm,
          center.gap,
          first,
          static_cast<int>(system.constraints.size()) - first};
}

std::span<Row> ContactRows::friction_rows(ConstraintSystem& system) const {
  const int begin = points(system).first + points(system).count;
  const Constraint& last = system.constraints[first + count - 1];
  return std::span(system.rows).subspan(begin, last.first + last.count - begin);
}

void ContactRows::recall_forces(ConstraintSystem& system, double duration) const {
  each_point(system, [&](const ContactPoint& point, Row& row) {
    row.impulse = std::min(point.force * duration, row.high);
  });
  for (Row& row : friction_rows(system)) {
    row.impulse =
        duration * (is_torque(row) ? dot(Vec3(manifold->friction_torque), row.on_b.angular)
                                   : dot(Vec3(manifold->friction_force), row.on_b.linear));
  }
}

void ContactRows::store_forces(ConstraintSystem& system, double duration) const {
  each_point(system, [&](ContactPoint& point, const Row& row) {
    point.force = point.steady_force = static_cast<float>(std::max(row.impulse, 0.0) / duration);
  });
  Twist friction;
  for (const Row& row : friction_rows(system)) {
    friction += (is_torque(row) ? row.on_b : Twist{row.on_b.linear}) * (row.impulse / duration);
  }
  manifold->friction_force = friction.linear;
  manifold->friction_torque = friction.angular;
}

void ContactRows::follow(ConstraintSystem& system, const Vec3& shift) const {
  const Vec3 closing = normal * std::clamp(dot(shift, normal), -gap, 0.0);
  const Vec3 arm =
      arm_a + closing + no_longer_than(shift - closing, length(arm_a) * greatest_friction_shift);
  for (Row& row : friction_rows(system)) {
    if (!is_torque(row)) row.on_a.angular = cross(arm, row.on_a.linear);
  }
}

}  // namespace impactlab::robust::detail
