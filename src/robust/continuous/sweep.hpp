#pragma once

#include <optional>

#include "impactlab/robust/collision/gap.hpp"
#include "impactlab/robust/core/object.hpp"

namespace impactlab::robust::detail {

/// Bounds on how turning moves an object's surface along its path.
struct Swing {
  double speed = 0;
  double acceleration = 0;

  static Swing of(const Object& object);
};

/// The object's pose at a time within the step that ends at `end`.
inline Pose pose_at(const Object& object, double time, double end) {
  return !object.awake || time >= end ? object.pose : object.path.pose_at(time);
}

/// All the space that the object passes through from `from` to the end of the step.
Box swept_box(const Object& object, double from, double end);

struct SweepLimits {
  double from = 0;
  double end = 0;
  double tolerance = 0;  ///< See `overlap_tolerance`.
  double allowance = 0;  ///< Paths that overlap no deeper than this do not collide.
};

/// When two objects on their paths first collide. Only `a` may hold meshes. The cache is a hint,
/// and for two convex shapes is left at their contact.
std::optional<double> time_of_impact(const Object& a, const Object& b, const SweepLimits& limits,
                                     GapCache& cache);

}  // namespace impactlab::robust::detail
