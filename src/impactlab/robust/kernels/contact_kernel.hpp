#pragma once

#include "impactlab/robust/core/compiler.hpp"
#include "impactlab/robust/kernels/contact_batch.hpp"
#include "impactlab/robust/kernels/wide_math.hpp"

namespace impactlab::robust::detail::KERNEL_SET {

/// The share of an overlap that one pass removes.
inline constexpr float separation_share = 0.5F;

/// The inverse of the larger eigenvalue of a symmetric 2 x 2 matrix. One mass for both directions
/// makes friction oppose the slip exactly.
inline Wide least_mass(const Wide& xx, const Wide& xy, const Wide& yy) {
  const Wide half_difference = (xx - yy) * 0.5F;
  return inverse_or_zero((xx + yy) * 0.5F + root(half_difference * half_difference + xy * xy));
}

inline void prepare(ContactBatch& batch) {
  const Wide3 n = batch.normal;
  const LanesMatrix& inertia_a = batch.inverse_inertia_a;
  const LanesMatrix& inertia_b = batch.inverse_inertia_b;
  const Wide3 inverse_mass = batch.inverse_mass_a + batch.inverse_mass_b;
  for (int i = 0; i < batch.point_count; ++i) {
    ContactBatch::Point& point = batch.points[i];
    point.lever_a = cross(point.arm + batch.between, n);
    point.lever_b = cross(point.arm, n);
    point.spin_a = inertia_a * point.lever_a;
    point.spin_b = inertia_b * point.lever_b;
    point.mass = point.present *
                 inverse_or_zero(dot(n * inverse_mass, n) + dot(point.lever_a, point.spin_a) +
                                 dot(point.lever_b, point.spin_b));
  }

  Wide3 s = if_greater(n.x * n.x, 0.36F, Wide3(n.y, -n.x, 0), Wide3(0, n.z, -n.y));
  s = s * inverse_or_zero(root(dot(s, s)));
  const Wide3 t = cross(n, s);
  const Wide3 center_a = batch.center + batch.between;
  const auto sliding = [&](const Wide3& u, const Wide3& v) {
    return dot(u * inverse_mass, v) + dot(cross(center_a, u), inertia_a * cross(center_a, v)) +
           dot(cross(batch.center, u), inertia_b * cross(batch.center, v));
  };
  const auto turning = [&](const Wide3& u, const Wide3& v) {
    return dot(u, inertia_a * v + inertia_b * v);
  };
  batch.greatest_shift = root(dot(center_a, center_a)) * greatest_friction_shift;
  batch.slide_mass = least_mass(sliding(s, s), sliding(s, t), sliding(t, t));
  batch.twist_mass = inverse_or_zero(turning(n, n));
  batch.roll_mass = least_mass(turning(s, s), turning(s, t), turning(t, t));
  batch.slide_impulse = flattened(batch.slide_impulse, n);
  batch.twist_impulse = dot(batch.roll_impulse, n);
  batch.roll_impulse = flattened(batch.roll_impulse, n);
}

inline void apply_push(const ContactBatch& batch, const ContactBatch::Point& point,
                       const Wide& impulse, Twists& a, Twists& b) {
  const Wide3 linear = batch.normal * impulse;
  a = {a.linear - linear * batch.inverse_mass_a, a.angular - point.spin_a * impulse};
  b = {b.linear + linear * batch.inverse_mass_b, b.angular + point.spin_b * impulse};
}

inline void apply_torque(const ContactBatch& batch, const Wide3& torque, Twists& a, Twists& b) {
  a.angular = a.angular - batch.inverse_inertia_a * torque;
  b.angular = b.angular + batch.inverse_inertia_b * torque;
}

inline void apply_friction(const ContactBatch& batch, const Wide3& impulse, const Wide3& torque,
                           Twists& a, Twists& b) {
  const Wide3 on_a = cross(batch.center_a, impulse) + torque;
  const Wide3 on_b = cross(batch.center, impulse) + torque;
  a = {a.linear - impulse * batch.inverse_mass_a, a.angular - batch.inverse_inertia_a * on_a};
  b = {b.linear + impulse * batch.inverse_mass_b, b.angular + batch.inverse_inertia_b * on_b};
}

/// How fast, or how far, two twists take a point's surfaces apart.
inline Wide parting(const ContactBatch& batch, const ContactBatch::Point& point, const Twists& a,
                    const Twists& b) {
  return dot(b.linear - a.linear, batch.normal) + dot(b.angular, point.lever_b) -
         dot(a.angular, point.lever_a);
}

inline void warm_start(ContactBatch& batch, const PassContext& context, Twists& a, Twists& b) {
  const Twists moved_a = gather_twists(context.displacements, batch.a);
  const Twists moved_b = gather_twists(context.displacements, batch.b);
  const Wide growth = context.growth;
  const Wide3 shift = moved_b.linear - moved_a.linear + batch.drift * Wide(context.lead);
  const Wide3 closing = batch.normal * larger(smaller(dot(shift, batch.normal), 0), -batch.gap);
  batch.center_a = batch.center + batch.between + closing +
                   no_longer_than(shift - closing, batch.greatest_shift);
  batch.slide_impulse = batch.slide_impulse * growth;
  batch.roll_impulse = batch.roll_impulse * growth;
  batch.twist_impulse = batch.twist_impulse * growth;
  Wide pushed = 0;
  Wide load = 0;
  Wide3 spin_a = Wide3::zero();
  Wide3 spin_b = Wide3::zero();
  for (int i = 0; i < batch.point_count; ++i) {
    ContactBatch::Point& point = batch.points[i];
    const Wide separation = point.separation + parting(batch, point, moved_a, moved_b);
    point.free_speed = larger(separation, 0) * context.inverse_substep;
    if (batch.has_surfaces) {
      point.free_speed = point.free_speed + smaller(separation, 0) * batch.surfaces.spring_rate;
    }
    pushed = pushed + point.impulse;
    point.impulse = point.impulse * growth;
    point.impulse =
        point.impulse - (point.impulse - point.steady_force * context.duration) * context.yield;
    load = load + point.impulse;
    spin_a = spin_a + point.spin_a * point.impulse;
    spin_b = spin_b + point.spin_b * point.impulse;
  }
  for (int i = 0; context.is_last && i < batch.point_count; ++i) {
    batch.points[i].free_speed = if_greater(pushed, 0, batch.points[i].free_speed, any_speed);
  }
  a.angular = a.angular - spin_a;
  b.angular = b.angular + spin_b;
  apply_friction(batch, batch.slide_impulse,
                 batch.roll_impulse + batch.normal * batch.twist_impulse, a, b);
  a.linear = a.linear - batch.normal * load * batch.inverse_mass_a;
  b.linear = b.linear + batch.normal * load * batch.inverse_mass_b;
}

/// Returns the sum of the points' impulses.
inline Wide solve_points(ContactBatch& batch, const PassContext& context, bool is_last, Twists& a,
                         Twists& b) {
  Wide load = 0;
  for (int i = 0; i < batch.point_count; ++i) {
    ContactBatch::Point& point = batch.points[i];
    const Wide excess = parting(batch, point, a, b) + point.free_speed;
    Wide impulse = larger(point.impulse - point.mass * excess, 0);
    if (batch.has_surfaces) {
      impulse = impulse / (point.mass * batch.surfaces.compliance * (1 / context.duration) + 1.0F);
    }
    apply_push(batch, point, impulse - point.impulse, a, b);
    point.impulse = impulse;
    if (is_last) point.total = point.total + impulse;
    load = load + impulse;
  }
  return load;
}

inline void separate(const ContactBatch& batch, const PassContext& context, Twists& a, Twists& b) {
  Wide farthest = context.greatest_separation;
  if (batch.has_surfaces) farthest = if_greater(batch.surfaces.compliance, 0, 0, farthest);
  for (int i = 0; i < batch.point_count; ++i) {
    const ContactBatch::Point& point = batch.points[i];
    const Wide clearance = point.separation + batch.slop;
    const Wide depth =
        -(larger(clearance, clearance * depenetration_share) + parting(batch, point, a, b));
    const Wide distance = smaller(larger(depth, 0) * separation_share, farthest);
    apply_push(batch, point, point.mass * distance, a, b);
  }
}

/// The impulse that stops `slip`, as far as friction can. A lane without a surface gets the same
/// bits in any batch.
inline Wide3 sliding_impulse(const ContactBatch& batch, const Wide3& slip, const Wide& load) {
  const Wide3 n = batch.normal;
  const auto wanted = [&](const Wide3& speed) {
    return batch.slide_impulse - flattened(speed, n) * batch.slide_mass;
  };
  if (!batch.has_surfaces) return no_longer_than(wanted(slip), batch.friction * load);
  const Wide3 impulse = wanted(slip + batch.surfaces.velocity);
  const auto part = [&](const Wide3& axis, const Wide& limit) {
    return axis * larger(smaller(dot(impulse, axis), limit), -limit);
  };
  const Wide3 grain = batch.surfaces.grain;
  return if_greater(dot(grain, grain), 0,
                    part(grain, batch.friction * load) +
                        part(cross(n, grain), batch.surfaces.friction_across * load),
                    no_longer_than(impulse, batch.friction * load));
}

inline void solve_friction(ContactBatch& batch, const Wide& load, Twists& a, Twists& b) {
  const Wide3 n = batch.normal;
  const Wide limit = batch.twist_friction * load;
  const Wide wanted = batch.twist_impulse - batch.twist_mass * dot(b.angular - a.angular, n);
  const Wide twist = larger(smaller(wanted, limit), -limit);
  apply_torque(batch, n * (twist - batch.twist_impulse), a, b);
  batch.twist_impulse = twist;

  if (batch.rolls) {
    const Wide3 roll =
        no_longer_than(batch.roll_impulse - flattened(b.angular - a.angular, n) * batch.roll_mass,
                       batch.rolling_friction * load);
    apply_torque(batch, roll - batch.roll_impulse, a, b);
    batch.roll_impulse = roll;
  }

  const Wide3 slip =
      b.linear + cross(b.angular, batch.center) - a.linear - cross(a.angular, batch.center_a);
  const Wide3 slide = sliding_impulse(batch, slip, load);
  apply_friction(batch, slide - batch.slide_impulse, Wide3::zero(), a, b);
  batch.slide_impulse = slide;
}

ROBUST_FLATTEN inline void run_contacts(Pass pass, ContactBatch* batches, int count,
                                        const PassContext& context) {
  for (ContactBatch* batch = batches; batch != batches + count; ++batch) {
    if (pass == Pass::prepare) {
      prepare(*batch);
      continue;
    }
    PackedTwist* const bodies = pass == Pass::separate ? context.displacements : context.velocities;
    Twists a = gather_twists(bodies, batch->a);
    Twists b = gather_twists(bodies, batch->b);
    if (pass == Pass::warm_start) {
      warm_start(*batch, context, a, b);
    } else if (pass == Pass::separate) {
      separate(*batch, context, a, b);
    } else {
      solve_friction(*batch, solve_points(*batch, context, pass == Pass::finish, a, b), a, b);
    }
    scatter_twists(a, bodies, batch->store_a);
    scatter_twists(b, bodies, batch->store_b);
  }
}

}  // namespace impactlab::robust::detail::KERNEL_SET
