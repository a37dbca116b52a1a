#pragma once

#include <optional>

#include "impactlab/robust/collision/separation.hpp"
#include "impactlab/robust/core/body.hpp"

namespace impactlab::robust::detail {

/// Bounds on how turning moves an body's surface along its path.
struct Swing {
  double speed = 0;
  double acceleration = 0;

  static Swing of(const Body& body);
};

/// All the space that the body passes through from `from` to `end`, where its path ends.
Aabb swept_aabb(const Body& body, double from, double end);

struct SearchLimits {
  double from = 0;
  double end = 0;
  double slop = 0;
  double allowance = 0;  ///< Paths that overlap no deeper than this do not collide.
};

/// When two bodies on their paths first collide. Only `a` may hold meshes. The cache is a hint,
/// and for two convex shapes is left at their contact.
std::optional<double> time_of_impact(const Body& a, const Body& b, const SearchLimits& limits,
                                     SeparationCache& cache);

}  // namespace impactlab::robust::detail
