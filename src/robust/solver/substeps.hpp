#pragma once

#include <vector>

#include "impactlab/robust/core/state.hpp"
#include "impactlab/robust/solver/batch.hpp"

namespace impactlab::robust::detail {

/// A manifold that the solver has to deal with.
struct Contact {
  const Pair* pair;
  Manifold* manifold;
  int a;
  int b;
  bool both_move;
  bool in_group = false;   ///< Solved with a Group, not in a batch.
  bool is_loaded = false;  ///< It pushed during the step.
};

/// What the solver's parts share while they work through a step.
struct Substeps {
  int count = 1;
  double length = 0;
  std::vector<PackedTwist> velocities;  ///< By slot.
  std::vector<PackedTwist> displacements;
  std::vector<float> loads;  ///< The sum of the steady forces at each body's contacts.
};

/// A sliver under a load rocks on its edges faster than contacts that are found once a step can
/// follow, and would rattle for ever. Just enough added inertia slows that mode down.
inline Vec3 steadied_inverse_inertia(const Object& object, double load, double step) {
  const Collider& collider = *object.collider;
  const double needed = collider.has_edges() ? load * collider.half_thickness * square(step) : 0;
  return needed > 0 ? min(object.inertia.inverse, 1 / needed) : object.inertia.inverse;
}

inline PackedTwist pack(const Twist& twist) {
  const glm::vec3 linear(twist.linear);
  const glm::vec3 angular(twist.angular);
  return {Lanes{linear.x, linear.y, linear.z, 0, angular.x, angular.y, angular.z, 0}};
}

inline Twist unpack(const PackedTwist& packed) {
  const Lanes& v = packed.values;
  return {{v[0], v[1], v[2]}, {v[4], v[5], v[6]}};
}

}  // namespace impactlab::robust::detail
