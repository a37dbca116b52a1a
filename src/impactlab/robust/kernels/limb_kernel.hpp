#pragma once

#include <numbers>

#include "impactlab/robust/core/compiler.hpp"
#include "impactlab/robust/kernels/limb_batch.hpp"
#include "impactlab/robust/kernels/wide_math.hpp"

// An impulse p on B at the anchor, and a torque T on A, each with its opposite on the other body,
// change the anchor's speed u and the relative spin w = ω_a - ω_b by
//
//     Δu = K p + C T,    Δw = Cᵀ p + (I_a⁻¹ + I_b⁻¹) T,    with C = [r_a] I_a⁻¹ + [r_b] I_b⁻¹.
//
// So p = -K⁻¹ u stops the anchor, p = G T with G = -K⁻¹ C keeps it still against a torque, and the
// torque then has the response S = I_a⁻¹ + I_b⁻¹ + Cᵀ G. Limits and friction are solved against S,
// which solves a whole joint at once.

namespace impactlab::robust::detail::KERNEL_SET {

inline constexpr float any_angle = 1e4F;

/// A matrix by its columns.
struct Columns {
  Wide3 x, y, z;

  Wide3 operator*(const Wide3& v) const { return x * v.x + y * v.y + z * v.z; }
  Wide3 transposed_times(const Wide3& v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }
};

inline Columns basis_of(const WideRecord& limb) {
  const Wide3 q{limb[0], limb[1], limb[2]};
  const Wide3 twice = q + q;
  const Wide3 w = twice * limb[3];
  const Wide3 own = twice * q;
  const Wide xy = twice.x * q.y;
  const Wide xz = twice.x * q.z;
  const Wide yz = twice.y * q.z;
  return {{1 - own.y - own.z, xy + w.z, xz - w.y},
          {xy - w.z, 1 - own.x - own.z, yz + w.x},
          {xz + w.y, yz - w.x, 1 - own.x - own.y}};
}

inline void store_symmetric(LanesMatrix& to, const Columns& m) {
  to.xx = m.x.x;
  to.xy = m.x.y;
  to.xz = m.x.z;
  to.yy = m.y.y;
  to.yz = m.y.z;
  to.zz = m.z.z;
}

inline Columns inverse_inertia_of(const WideRecord& limb, const Columns& r) {
  const Columns scaled{r.x * limb[4], r.y * limb[5], r.z * limb[6]};
  return {scaled * Wide3(r.x.x, r.y.x, r.z.x), scaled * Wide3(r.x.y, r.y.y, r.z.y),
          scaled * Wide3(r.x.z, r.y.z, r.z.z)};
}

/// As `arc_tangent`.
inline Wide angle_of(const Wide& y, const Wide& x) {
  constexpr float pi = std::numbers::pi_v<float>;
  constexpr float steep = std::numbers::sqrt2_v<float> - 1;
  const Wide across = magnitude(y);
  const Wide along = magnitude(x);
  const Wide least = smaller(across, along);
  const Wide most = larger(larger(across, along), 1e-20F);
  const Wide edge = most * steep;
  const Wide t =
      if_greater(least, edge, least - most, least) / if_greater(least, edge, least + most, most);
  const Wide tt = t * t;
  const Wide series = 1 - tt * (1.0F / 3 - tt * (1.0F / 5 - tt * (1.0F / 7 - tt * (1.0F / 9))));
  Wide angle = series * t + if_greater(least, edge, pi / 4, 0);
  angle = if_greater(across, along, pi / 2 - angle, angle);
  angle = if_greater(0, x, pi - angle, angle);
  return if_greater(0, y, -angle, angle);
}

inline void find_axes(LimbBatch& batch, const Columns& a, const Columns& b) {
  const Wide3 own = a * batch.own_x_a;
  const Wide3 other = b * batch.own_x_b;
  const Wide3 own_y = a * batch.own_y_a;
  const Wide3 y = b * batch.own_y_b;
  const Wide3 z = cross(other, y);
  const Wide cosine = dot(own, other);
  auto& [first, second, twist] = batch.axes;

  const Wide3 middle = (own + other) * (1 / larger(1 + cosine, 0.01F));
  const Wide3 swung_back = own_y - middle * dot(own_y, other);
  const Wide angle = angle_of(dot(swung_back, z), dot(swung_back, y));
  twist.direction = middle;
  twist.room_below = batch.twist_span + angle;
  twist.room_above = batch.twist_span - angle;

  const Wide3 bend = cross(other, own);
  const Wide sine = root(dot(bend, bend));
  const Wide3 n = if_greater(sine, 1e-6F, bend * inverse_or_zero(sine), y);
  const Wide c = dot(n, y);
  const Wide s = dot(n, z);
  const Wide reach = 1 / root(c * c * batch.swing_y + s * s * batch.swing_z);
  const Wide slope = reach * reach * reach * c * s * (batch.swing_y - batch.swing_z);
  const Wide3 outward = n - cross(own, n) * (slope / larger(sine, reach * 0.25F));
  const Wide is_hinge = batch.is_hinge;
  first.direction = if_greater(is_hinge, 0, y, outward);
  first.room_below = if_greater(is_hinge, 0, dot(bend, y), any_angle);
  first.room_above = if_greater(is_hinge, 0, -dot(bend, y), reach - angle_of(sine, cosine));
  second.direction = z * is_hinge;
  second.room_below = dot(bend, z);
  second.room_above = -dot(bend, z);
}

inline void find_masses(LimbBatch& batch, const Columns& inertia_a, const Columns& inertia_b) {
  const Wide3 arm_a = batch.arm_a;
  const Wide3 arm_b = batch.arm_b;
  const auto crossed = [](const Wide3& arm, const Columns& m) {
    return Columns{cross(arm, m.x), cross(arm, m.y), cross(arm, m.z)};
  };
  // The columns of -P [r], for P = [r] I⁻¹.
  const auto anchor_part = [](const Columns& p, const Wide3& r) {
    return Columns{p.z * r.y - p.y * r.z, p.x * r.z - p.z * r.x, p.y * r.x - p.x * r.y};
  };
  const auto sum = [](const Columns& p, const Columns& q) {
    return Columns{p.x + q.x, p.y + q.y, p.z + q.z};
  };
  const Columns from_a = crossed(arm_a, inertia_a);
  const Columns from_b = crossed(arm_b, inertia_b);
  const Columns coupling = sum(from_a, from_b);
  // K over the sum of the inverse masses, so that its determinant is near 1 at any scale.
  const Wide mass = inverse_or_zero(batch.inverse_mass_a + batch.inverse_mass_b);
  Columns k = sum(anchor_part(from_a, arm_a), anchor_part(from_b, arm_b));
  k = {k.x * mass + Wide3(1, 0, 0), k.y * mass + Wide3(0, 1, 0), k.z * mass + Wide3(0, 0, 1)};
  const Wide3 first = cross(k.y, k.z);
  const Wide scale = mass / dot(k.x, first);
  store_symmetric(batch.anchor_mass,
                  {first * scale, cross(k.z, k.x) * scale, cross(k.x, k.y) * scale});

  const auto hold = [&](const Wide3& column) { return batch.anchor_mass * column * Wide(-1); };
  const Columns holding{hold(coupling.x), hold(coupling.y), hold(coupling.z)};
  batch.holding[0] = holding.x;
  batch.holding[1] = holding.y;
  batch.holding[2] = holding.z;
  store_symmetric(batch.turning,
                  sum(sum(inertia_a, inertia_b),
                      {coupling.transposed_times(holding.x), coupling.transposed_times(holding.y),
                       coupling.transposed_times(holding.z)}));
  for (LimbBatch::Axis& axis : batch.axes) {
    axis.response = batch.turning * axis.direction;
    axis.mass = inverse_or_zero(dot(axis.direction, axis.response));
  }
}

inline void push_limbs(const LimbBatch& batch, const Wide3& impulse, const Wide3& torque, Twists& a,
                       Twists& b) {
  a = {a.linear - impulse * batch.inverse_mass_a,
       a.angular + batch.inverse_inertia_a * (torque - cross(batch.arm_a, impulse))};
  b = {b.linear + impulse * batch.inverse_mass_b,
       b.angular + batch.inverse_inertia_b * (cross(batch.arm_b, impulse) - torque)};
}

inline Wide3 anchor_speed(const LimbBatch& batch, const Twists& a, const Twists& b) {
  return b.linear + cross(b.angular, batch.arm_b) - a.linear - cross(a.angular, batch.arm_a);
}

inline void warm_start_limbs(LimbBatch& batch, const PassContext& context, Twists& a, Twists& b) {
  const WideRecord limb_a = gather(context.limbs, batch.a);
  const WideRecord limb_b = gather(context.limbs, batch.b);
  const Columns basis_a = basis_of(limb_a);
  const Columns basis_b = basis_of(limb_b);
  const Columns inertia_a = inverse_inertia_of(limb_a, basis_a);
  const Columns inertia_b = inverse_inertia_of(limb_b, basis_b);
  batch.arm_a = basis_a * batch.own_arm_a;
  batch.arm_b = basis_b * batch.own_arm_b;
  batch.inverse_mass_a = limb_a[7];
  batch.inverse_mass_b = limb_b[7];
  store_symmetric(batch.inverse_inertia_a, inertia_a);
  store_symmetric(batch.inverse_inertia_b, inertia_b);
  find_axes(batch, basis_a, basis_b);
  find_masses(batch, inertia_a, inertia_b);

  const Wide growth = context.growth;
  batch.impulse = batch.impulse * growth;
  batch.friction_impulse = batch.friction_impulse * growth;
  Wide3 torque = batch.friction_impulse;
  for (LimbBatch::Axis& axis : batch.axes) {
    // Only a limit that has been reached is still loaded.
    constexpr float reached = 0.02F;
    const Wide last = dot(batch.torque, axis.direction) * growth *
                      inverse_or_zero(dot(axis.direction, axis.direction));
    axis.impulse =
        if_greater(if_greater(last, 0, axis.room_below, axis.room_above), reached, 0, last);
    torque = torque + axis.direction * axis.impulse;
  }
  push_limbs(batch, batch.impulse, torque, a, b);
}

/// Makes the errors linear in the displacements from here on.
inline void begin_separating_limbs(LimbBatch& batch, const Twists& a, const Twists& b) {
  const Wide3 gap = batch.between + (b.linear - a.linear) + batch.arm_b - batch.arm_a;
  batch.gap = gap - anchor_speed(batch, a, b);
  for (LimbBatch::Axis& axis : batch.axes) {
    const Wide turned = dot(a.angular - b.angular, axis.direction);
    axis.room_below = axis.room_below - turned;
    axis.room_above = axis.room_above + turned;
    axis.impulse = Wide(0);
  }
}

inline Wide3 rub_limbs(LimbBatch& batch, const PassContext& context, const Wide3& spin) {
  const Wide mass = dot(spin, spin) * inverse_or_zero(dot(spin, batch.turning * spin));
  const Wide3 wanted =
      no_longer_than(batch.friction_impulse - spin * mass, batch.friction * context.duration);
  const Wide3 change = wanted - batch.friction_impulse;
  batch.friction_impulse = wanted;
  return change;
}

/// Returns the square of the anchors' error.
template <bool separates>
Wide solve_limbs(LimbBatch& batch, const PassContext& context, Twists& a, Twists& b) {
  const Columns holding{batch.holding[0], batch.holding[1], batch.holding[2]};
  const Wide3 error = separates ? anchor_speed(batch, a, b) + batch.gap : anchor_speed(batch, a, b);
  Wide3 spin = a.angular - b.angular + holding.transposed_times(error);
  Wide3 torque = Wide3::zero();
  if constexpr (!separates) {
    torque = rub_limbs(batch, context, spin);
    spin = spin + batch.turning * torque;
  }
  // A hinge's own axes have no room to use up.
  Wide rate = context.inverse_substep * (1 - batch.is_hinge);
  for (LimbBatch::Axis& axis : batch.axes) {
    if (&axis == &batch.axes.back()) rate = context.inverse_substep;
    const Wide low = separates ? -axis.room_below : larger(axis.room_below, 0) * -rate;
    const Wide high = separates ? Wide(axis.room_above) : larger(axis.room_above, 0) * rate;
    const Wide free = axis.mass * dot(spin, axis.direction) - axis.impulse;
    const Wide impulse = smaller(larger(free, axis.mass * low), axis.mass * high) - free;
    const Wide change = impulse - axis.impulse;
    axis.impulse = impulse;
    spin = spin + axis.response * change;
    torque = torque + axis.direction * change;
  }
  const Wide3 impulse = holding * torque - batch.anchor_mass * error;
  if constexpr (!separates) batch.impulse = batch.impulse + impulse;
  push_limbs(batch, impulse, torque, a, b);
  return dot(error, error);
}

inline void finish_limbs(LimbBatch& batch) {
  Wide3 torque = Wide3::zero();
  for (const LimbBatch::Axis& axis : batch.axes) torque = torque + axis.direction * axis.impulse;
  batch.torque = torque;
  batch.total_impulse = batch.total_impulse + batch.impulse;
  batch.total_torque = batch.total_torque + torque + batch.friction_impulse;
}

ROBUST_FLATTEN inline float run_limbs(Pass pass, LimbBatch* batches, int count,
                                      const PassContext& context) {
  const bool moves = pass == Pass::prepare || pass == Pass::separate;
  PackedTwist* const bodies = moves ? context.displacements : context.velocities;
  Wide worst = 0;
  for (LimbBatch* batch = batches; batch != batches + count; ++batch) {
    if (pass == Pass::finish) {
      finish_limbs(*batch);
      continue;
    }
    Twists a = gather_twists(bodies, batch->a);
    Twists b = gather_twists(bodies, batch->b);
    if (pass == Pass::prepare) {
      begin_separating_limbs(*batch, a, b);
    } else if (pass == Pass::warm_start) {
      warm_start_limbs(*batch, context, a, b);
    } else if (pass == Pass::separate) {
      worst = larger(worst, solve_limbs<true>(*batch, context, a, b));
    } else {
      worst = larger(worst, solve_limbs<false>(*batch, context, a, b));
    }
    scatter_twists(a, bodies, batch->store_a);
    scatter_twists(b, bodies, batch->store_b);
  }
  Lanes errors{};
  errors = root(worst);
  float greatest = 0;
  for (const float error : errors.values) greatest = error > greatest ? error : greatest;
  return greatest;
}

// The spin follows the angular momentum as the body turns, but never gains energy by it.
ROBUST_FLATTEN inline void turn_limbs(const LaneIndices* indices, int count,
                                      const PassContext& context) {
  for (const LaneIndices* own = indices; own != indices + count; ++own) {
    WideRecord limb = gather(context.limbs, *own);
    Twists velocity = gather_twists(context.velocities, *own);
    const Wide3 inverse{limb[4], limb[5], limb[6]};
    const Columns before = basis_of(limb);
    const Wide3 inertia{1 / inverse.x, 1 / inverse.y, 1 / inverse.z};
    const Wide3 momentum = before * (before.transposed_times(velocity.angular) * inertia);

    // The tangent of half the angle, to its second term.
    const Wide3 half = velocity.angular * Wide(0.5F / context.inverse_substep);
    const Wide3 turn = half * (1 + dot(half, half) * (1.0F / 3));
    const Wide3 q{limb[0], limb[1], limb[2]};
    const Wide3 axis = q + turn * limb[3] + cross(turn, q);
    const Wide real = limb[3] - dot(turn, q);
    const Wide scale = 1 / root(dot(axis, axis) + real * real);
    limb[0] = axis.x * scale;
    limb[1] = axis.y * scale;
    limb[2] = axis.z * scale;
    limb[3] = real * scale;

    const Columns after = basis_of(limb);
    const Wide3 spin = after * (after.transposed_times(momentum) * inverse);
    const Wide allowed = dot(velocity.angular, momentum);
    const Wide energy = dot(spin, momentum);
    velocity.angular =
        spin * if_greater(energy, allowed, root(larger(allowed, 0) * inverse_or_zero(energy)), 1);
    scatter(limb, context.limbs, *own);
    scatter_twists(velocity, context.velocities, *own);
  }
}

}  // namespace impactlab::robust::detail::KERNEL_SET
