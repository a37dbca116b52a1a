#pragma once

#include <vector>

#include "impactlab/robust/core/islands.hpp"
#include "impactlab/robust/kernels/lanes.hpp"

namespace impactlab::robust::detail {

/// A manifold that the solver has to deal with.
struct Contact {
  const Pair* pair;
  Manifold* manifold;
  int a;  ///< Indices in `SolverBodies`.
  int b;
  bool is_direct = false;  ///< Solved as rows, not in a batch.
  bool is_loaded = false;  ///< It pushed during the slice.
};

/// A joint that the solver has to deal with.
struct JointEnds {
  Joint* joint;
  int a;  ///< Indices in `SolverBodies`.
  int b;
};

/// How far a jointed body may turn in a slice, in radians.
inline constexpr double turn_per_slice = 0.4;

/// One change of the velocities. A slice of n substeps has n + 1: half a substep's worth at either
/// end, and a whole one's between substeps. That is velocity Verlet, under which flight is exact
/// and the final velocities belong to the final poses.
struct Kick {
  double time;
  double duration;
  double growth;  ///< Over the duration of the last one.
  bool is_first;
  bool is_last;
};

/// The bodies of the islands that are being solved, and what they touch. Index 0 stands for all
/// that is still; then come the dynamic bodies that something acts on, then moving kinematic ones.
struct SolverBodies {
  double start = 0;
  double substep = 0;
  int dynamic_end = 1;
  std::vector<int> slots;
  std::vector<PackedTwist> velocities;
  std::vector<PackedTwist> displacements;  ///< Since the start.
  std::vector<Vec3> inverse_inertias;  ///< About each body's own axes, as the solver takes them.
  std::vector<BodyState> kinematic_states;  ///< At the start.

  int size() const { return static_cast<int>(slots.size()); }
  bool is_dynamic(int index) const { return index > 0 && index < dynamic_end; }
  /// Of the body in `slot`, which has that index.
  const BodyState& start_state(const State& state, int index, int slot) const {
    return index >= dynamic_end ? kinematic_states[index - dynamic_end] : state.bodies[slot];
  }
};

inline PackedTwist pack(const Twist& twist) {
  const glm::vec3 linear(twist.linear);
  const glm::vec3 angular(twist.angular);
  return {{{linear.x, linear.y, linear.z, 0, angular.x, angular.y, angular.z, 0}}};
}

inline Twist unpack(const PackedTwist& packed) {
  const Lanes& v = packed.values;
  return {{v[0], v[1], v[2]}, {v[4], v[5], v[6]}};
}

/// Geometric stiffness. A force F that pulls at an arm r turns a body back with the stiffness
/// K = F · r, like a taut string. Forces are applied at the arms that they had a time t ago, which
/// is unstable once t² K exceeds a few times the moment of inertia I: a light link under a heavy
/// load flails. Treating that stiffness implicitly gives (t² K) ω' = I ω + torque impulse, which is
/// used where t² K is the larger. It only ever takes energy, and leaves all other bodies exact.
///
/// Returns the inverse inertia to use, and slows `spin` to match. Both are about the body's axes.
inline Vec3 stiffened(const Vec3& inverse_inertia, const Vec3& stiffness, double time, Vec3& spin) {
  const Vec3 kept = 1.0 / max(inverse_inertia * stiffness * square(time), 1.0);
  spin *= kept;
  return inverse_inertia * kept;
}

}  // namespace impactlab::robust::detail
