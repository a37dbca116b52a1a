#pragma once

#include <vector>

#include "impactlab/robust/collision/separation.hpp"

namespace impactlab::robust::detail {

/// A place where two solids touch or nearly do, in the frame of the first.
struct Candidate {
  Vec3 on_b;  ///< On the core of the second.
  double separation;
  double radius;   ///< From that core to its surface.
  int origin = 0;  ///< Left to the caller.
};

/// Adds the corners of the area in which two solids face each other across `separation`, as far as
/// they are nearer than `margin`. It may add none where the separation's points do not face each
/// other.
void add_patch(const Convex& a, const Convex& b, const Pose& b_in_a, const Separation& separation,
               double margin, std::vector<Candidate>& candidates);

/// Keeps at most four candidates: the deepest, and those that span the largest area with it.
void reduce_patch(std::vector<Candidate>& candidates, const Vec3& normal, double tolerance);

}  // namespace impactlab::robust::detail
