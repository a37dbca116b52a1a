#include "impactlab/robust/solver/batch.hpp"

#include <cmath>

#include "impactlab/robust/solver/contact_law.hpp"

// Every function that passes vectors is inlined, so no calling convention is involved.
#pragma GCC diagnostic ignored "-Wpsabi"

namespace impactlab::robust::detail {
namespace {

/// The share of an overlap that one pass removes.
constexpr float separation_share = 0.5F;

constexpr Lanes zero{};

Lanes larger(const Lanes& a, const Lanes& b) {
  return a > b ? a : b;
}
Lanes smaller(const Lanes& a, const Lanes& b) {
  return a < b ? a : b;
}
Lanes inverse_or_zero(const Lanes& a) {
  constexpr float tiny = 1e-30F;
  return a > tiny ? 1 / larger(a, zero + tiny) : zero;
}
Lanes root(const Lanes& a) {
  Lanes result = a;
  for (int i = 0; i < lane_count; ++i) result[i] = std::sqrt(a[i]);
  return result;
}

Lanes3 operator+(const Lanes3& a, const Lanes3& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
Lanes3 operator-(const Lanes3& a, const Lanes3& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
Lanes3 operator*(const Lanes3& a, const Lanes& b) {
  return {a.x * b, a.y * b, a.z * b};
}
Lanes3 operator*(const Lanes3& a, const Lanes3& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}
Lanes3 operator*(const LanesMatrix& m, const Lanes3& v) {
  return {m.xx * v.x + m.xy * v.y + m.xz * v.z, m.xy * v.x + m.yy * v.y + m.yz * v.z,
          m.xz * v.x + m.yz * v.y + m.zz * v.z};
}
Lanes dot(const Lanes3& a, const Lanes3& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
Lanes3 cross(const Lanes3& a, const Lanes3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
Lanes3 flattened(const Lanes3& v, const Lanes3& normal) {
  return v - normal * dot(v, normal);
}
Lanes3 no_longer_than(const Lanes3& v, const Lanes& limit) {
  return v * smaller(zero + 1, limit * inverse_or_zero(root(dot(v, v))));
}

struct Twists {
  Lanes3 linear, angular;
};

using Rows = std::array<Lanes, 4>;

/// Transposes the lower and the upper four lanes, each as a square.
Rows transposed(const Rows& m) {
  const Lanes low01 = __builtin_shufflevector(m[0], m[1], 0, 8, 1, 9, 4, 12, 5, 13);
  const Lanes low23 = __builtin_shufflevector(m[2], m[3], 0, 8, 1, 9, 4, 12, 5, 13);
  const Lanes high01 = __builtin_shufflevector(m[0], m[1], 2, 10, 3, 11, 6, 14, 7, 15);
  const Lanes high23 = __builtin_shufflevector(m[2], m[3], 2, 10, 3, 11, 6, 14, 7, 15);
  return {__builtin_shufflevector(low01, low23, 0, 1, 8, 9, 4, 5, 12, 13),
          __builtin_shufflevector(low01, low23, 2, 3, 10, 11, 6, 7, 14, 15),
          __builtin_shufflevector(high01, high23, 0, 1, 8, 9, 4, 5, 12, 13),
          __builtin_shufflevector(high01, high23, 2, 3, 10, 11, 6, 7, 14, 15)};
}
Lanes lower_halves(const Lanes& a, const Lanes& b) {
  return __builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11);
}
Lanes upper_halves(const Lanes& a, const Lanes& b) {
  return __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15);
}

Twists gather(const PackedTwist* bodies, const std::array<int, lane_count>& indices) {
  Rows linear;
  Rows angular;
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) {
    linear[i] = lower_halves(bodies[indices[i]].values, bodies[indices[i + 4]].values);
    angular[i] = upper_halves(bodies[indices[i]].values, bodies[indices[i + 4]].values);
  }
  const Rows l = transposed(linear);
  const Rows a = transposed(angular);
  return {{l[0], l[1], l[2]}, {a[0], a[1], a[2]}};
}

void scatter(const Twists& twists, PackedTwist* bodies,
             const std::array<int, lane_count>& indices) {
  const Rows linear = transposed({twists.linear.x, twists.linear.y, twists.linear.z, zero});
  const Rows angular = transposed({twists.angular.x, twists.angular.y, twists.angular.z, zero});
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) {
    if (indices[i] >= 0) bodies[indices[i]].values = lower_halves(linear[i], angular[i]);
    if (indices[i + 4] >= 0) bodies[indices[i + 4]].values = upper_halves(linear[i], angular[i]);
  }
}

/// The inverse of the larger eigenvalue of a symmetric 2 x 2 matrix. One mass for both directions
/// makes friction oppose the slip exactly.
Lanes least_mass(const Lanes& xx, const Lanes& xy, const Lanes& yy) {
  const Lanes half_difference = (xx - yy) * 0.5F;
  return inverse_or_zero((xx + yy) * 0.5F + root(half_difference * half_difference + xy * xy));
}

void prepare(Batch& batch) {
  const Lanes3& n = batch.normal;
  const LanesMatrix& inertia_a = batch.inverse_inertia_a;
  const LanesMatrix& inertia_b = batch.inverse_inertia_b;
  const Lanes3 inverse_mass = batch.inverse_mass_a + batch.inverse_mass_b;
  for (int i = 0; i < batch.point_count; ++i) {
    Batch::Point& point = batch.points[i];
    point.lever_a = cross(point.arm + batch.between, n);
    point.lever_b = cross(point.arm, n);
    point.spin_a = inertia_a * point.lever_a;
    point.spin_b = inertia_b * point.lever_b;
    point.mass = point.present *
                 inverse_or_zero(dot(n * inverse_mass, n) + dot(point.lever_a, point.spin_a) +
                                 dot(point.lever_b, point.spin_b));
  }

  const auto along_x = n.x * n.x > 0.36F;
  Lanes3 s{along_x ? n.y : zero, along_x ? -n.x : n.z, along_x ? zero : -n.y};
  s = s * inverse_or_zero(root(dot(s, s)));
  const Lanes3 t = cross(n, s);
  const Lanes3 center_a = batch.center + batch.between;
  const auto sliding = [&](const Lanes3& u, const Lanes3& v) {
    return dot(u * inverse_mass, v) + dot(cross(center_a, u), inertia_a * cross(center_a, v)) +
           dot(cross(batch.center, u), inertia_b * cross(batch.center, v));
  };
  const auto turning = [&](const Lanes3& u, const Lanes3& v) {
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

void apply_push(const Batch& batch, const Batch::Point& point, const Lanes& impulse, Twists& a,
                Twists& b) {
  const Lanes3 linear = batch.normal * impulse;
  a = {a.linear - linear * batch.inverse_mass_a, a.angular - point.spin_a * impulse};
  b = {b.linear + linear * batch.inverse_mass_b, b.angular + point.spin_b * impulse};
}

void apply_torque(const Batch& batch, const Lanes3& torque, Twists& a, Twists& b) {
  a.angular = a.angular - batch.inverse_inertia_a * torque;
  b.angular = b.angular + batch.inverse_inertia_b * torque;
}

void apply_friction(const Batch& batch, const Lanes3& impulse, const Lanes3& torque, Twists& a,
                    Twists& b) {
  const Lanes3 on_a = cross(batch.center_a, impulse) + torque;
  const Lanes3 on_b = cross(batch.center, impulse) + torque;
  a = {a.linear - impulse * batch.inverse_mass_a, a.angular - batch.inverse_inertia_a * on_a};
  b = {b.linear + impulse * batch.inverse_mass_b, b.angular + batch.inverse_inertia_b * on_b};
}

/// How fast, or how far, two twists take a point's surfaces apart.
Lanes parting(const Batch& batch, const Batch::Point& point, const Twists& a, const Twists& b) {
  return dot(b.linear - a.linear, batch.normal) + dot(b.angular, point.lever_b) -
         dot(a.angular, point.lever_a);
}

void warm_start(Batch& batch, const PassContext& context, Twists& a, Twists& b) {
  const Twists moved_a = gather(context.displacements, batch.a);
  const Twists moved_b = gather(context.displacements, batch.b);
  const Lanes growth = zero + context.growth;
  batch.center_a =
      batch.center + batch.between +
      no_longer_than(moved_b.linear - moved_a.linear + batch.drift * (zero + context.lead),
                     batch.greatest_shift);
  batch.slide_impulse = batch.slide_impulse * growth;
  batch.roll_impulse = batch.roll_impulse * growth;
  batch.twist_impulse *= growth;
  Lanes pushed = zero;
  Lanes load = zero;
  Lanes3 spin_a{zero, zero, zero};
  Lanes3 spin_b{zero, zero, zero};
  for (int i = 0; i < batch.point_count; ++i) {
    Batch::Point& point = batch.points[i];
    const Lanes separation = point.separation + parting(batch, point, moved_a, moved_b);
    point.free_speed = larger(separation, zero) * context.inverse_substep;
    pushed += point.impulse;
    point.impulse *= growth;
    point.impulse -= (point.impulse - point.steady_force * context.duration) * context.yield;
    load += point.impulse;
    spin_a = spin_a + point.spin_a * point.impulse;
    spin_b = spin_b + point.spin_b * point.impulse;
  }
  for (int i = 0; context.is_last && i < batch.point_count; ++i) {
    Lanes& free_speed = batch.points[i].free_speed;
    free_speed = pushed > 0 ? free_speed : zero + any_speed;
  }
  a.angular = a.angular - spin_a;
  b.angular = b.angular + spin_b;
  apply_friction(batch, batch.slide_impulse,
                 batch.roll_impulse + batch.normal * batch.twist_impulse, a, b);
  a.linear = a.linear - batch.normal * load * batch.inverse_mass_a;
  b.linear = b.linear + batch.normal * load * batch.inverse_mass_b;
}

/// Returns the sum of the points' impulses.
Lanes solve_points(Batch& batch, bool is_last, Twists& a, Twists& b) {
  Lanes load = zero;
  for (int i = 0; i < batch.point_count; ++i) {
    Batch::Point& point = batch.points[i];
    const Lanes excess = parting(batch, point, a, b) + point.free_speed;
    const Lanes impulse = larger(point.impulse - point.mass * excess, zero);
    apply_push(batch, point, impulse - point.impulse, a, b);
    point.impulse = impulse;
    if (is_last) point.total += impulse;
    load += impulse;
  }
  return load;
}

void separate(const Batch& batch, const PassContext& context, Twists& a, Twists& b) {
  const Lanes farthest = zero + context.greatest_separation;
  for (int i = 0; i < batch.point_count; ++i) {
    const Batch::Point& point = batch.points[i];
    const Lanes clearance = point.separation + batch.slop;
    const Lanes depth =
        -(larger(clearance, clearance * depenetration_share) + parting(batch, point, a, b));
    const Lanes distance = smaller(larger(depth, zero) * separation_share, farthest);
    apply_push(batch, point, point.mass * distance, a, b);
  }
}

void solve_friction(Batch& batch, const Lanes& load, Twists& a, Twists& b) {
  const Lanes3& n = batch.normal;
  const Lanes limit = batch.twist_friction * load;
  const Lanes wanted = batch.twist_impulse - batch.twist_mass * dot(b.angular - a.angular, n);
  const Lanes twist = larger(smaller(wanted, limit), -limit);
  apply_torque(batch, n * (twist - batch.twist_impulse), a, b);
  batch.twist_impulse = twist;

  if (batch.rolls) {
    const Lanes3 roll =
        no_longer_than(batch.roll_impulse - flattened(b.angular - a.angular, n) * batch.roll_mass,
                       batch.rolling_friction * load);
    apply_torque(batch, roll - batch.roll_impulse, a, b);
    batch.roll_impulse = roll;
  }

  const Lanes3 slip =
      b.linear + cross(b.angular, batch.center) - a.linear - cross(a.angular, batch.center_a);
  const Lanes3 slide = no_longer_than(batch.slide_impulse - flattened(slip, n) * batch.slide_mass,
                                      batch.friction * load);
  apply_friction(batch, slide - batch.slide_impulse, Lanes3{zero, zero, zero}, a, b);
  batch.slide_impulse = slide;
}

void run(Pass pass, Batch* batches, int count, const PassContext& context) {
  for (Batch* batch = batches; batch != batches + count; ++batch) {
    if (pass == Pass::prepare) {
      prepare(*batch);
      continue;
    }
    PackedTwist* const bodies = pass == Pass::separate ? context.displacements : context.velocities;
    Twists a = gather(bodies, batch->a);
    Twists b = gather(bodies, batch->b);
    if (pass == Pass::warm_start) {
      warm_start(*batch, context, a, b);
    } else if (pass == Pass::separate) {
      separate(*batch, context, a, b);
    } else {
      solve_friction(*batch, solve_points(*batch, pass == Pass::finish, a, b), a, b);
    }
    scatter(a, bodies, batch->store_a);
    scatter(b, bodies, batch->store_b);
  }
}

[[gnu::flatten]] void run_portable(Pass pass, Batch* batches, int count,
                                   const PassContext& context) {
  run(pass, batches, count, context);
}

#if defined(__x86_64__) && defined(__OPTIMIZE__)
[[gnu::flatten, gnu::target("avx2")]] void run_wide(Pass pass, Batch* batches, int count,
                                                    const PassContext& context) {
  run(pass, batches, count, context);
}
#endif

}  // namespace

void run_pass(Pass pass, Batch* batches, int count, const PassContext& context,
              [[maybe_unused]] bool portable) {
#if defined(__x86_64__) && defined(__OPTIMIZE__)
  if (!portable && __builtin_cpu_supports("avx2")) {
    run_wide(pass, batches, count, context);
    return;
  }
#endif
  run_portable(pass, batches, count, context);
}

}  // namespace impactlab::robust::detail
