#include "impactlab/robust/solver/contact_rows.hpp"

namespace impactlab::robust::detail {

ContactRows ContactRows::add(Manifold& manifold, const PairMaterial& material, RowSolver& solver,
                             const Side& a, const Side& b, bool welded) {
  const Vec3 normal = a.pose.basis * manifold.normal;
  ContactRows result{&manifold, normal, static_cast<int>(solver.rows.size())};
  const Vec3 between = b.pose.origin - a.pose.origin;
  const auto push = [&](const Vec3& arm, const Vec3& axis) -> Row& {
    return solver.add_row(a, b, {-axis, cross(axis, arm + between)}, {axis, cross(arm, axis)});
  };
  std::array<Vec3, 4> arms{};
  for (int i = 0; i < manifold.count; ++i) {
    if (manifold.storage[i].deferred) continue;
    arms[i] = Manifold::arm(manifold.storage[i], b.pose, normal);
    Row& row = push(arms[i], normal);
    row.low = 0;
    row.holds_position = true;
    ++result.points;
  }
  if (result.points == 0) return result;

  const auto limit = [&](Row& row, double grip) {
    if (welded) return;
    row.first_support = result.first;
    row.supports = result.points;
    row.grip = grip;
  };
  const auto twist = [&](const Vec3& axis, double grip) {
    if (grip > 0 || welded) limit(solver.add_row(a, b, {Vec3(0), -axis}, {Vec3(0), axis}), grip);
  };
  // Each axis has its own bound, so the first lies along the slip, or else along the last force.
  const auto leading = [&](const Vec3& motion, const glm::vec3& force) {
    constexpr double least_motion = 1e-3;
    const Vec3 slip = across(motion, normal);
    if (square(slip) > square(least_motion)) return normalize(slip);
    const Vec3 held = across(Vec3(force), normal);
    return square(held) > 1e-12 * square(Vec3(force)) ? direction_or(held, perpendicular(normal))
                                                      : perpendicular(normal);
  };
  const FrictionCenter center = FrictionCenter::of(manifold, arms);
  if (material.friction > 0 || welded) {
    const Vec3 along = leading(b.velocity.at(center.arm) - a.velocity.at(center.arm + between),
                               manifold.friction_force);
    limit(push(center.arm, along), material.friction);
    limit(push(center.arm, cross(normal, along)), material.friction);
  }
  twist(normal, material.friction * center.spread + material.spinning_friction);
  const Vec3 roll = leading(b.velocity.angular - a.velocity.angular, manifold.friction_torque);
  twist(roll, material.rolling_friction);
  twist(cross(normal, roll), material.rolling_friction);
  result.count = static_cast<int>(solver.rows.size()) - result.first;
  return result;
}

}  // namespace impactlab::robust::detail
