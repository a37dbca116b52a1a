#pragma once

#include <array>

#include "impactlab/robust/collision/convex.hpp"

namespace impactlab::robust::detail {

/// How two convex solids lie to each other, in the frame of the first.
struct Separation {
  double distance = 0;  ///< Between the surfaces; negative where they overlap.
  Vec3 normal{0};       ///< From the first to the second.
  Vec3 on_a{0};         ///< The nearest points of the cores.
  Vec3 on_b{0};
};

/// What one search leaves for the next on the same pair.
struct SeparationCache {
  Vec3 axis{0};
  int count = 0;
  std::array<int, 3> vertices_a{};
  std::array<int, 3> vertices_b{};
};

/// That for two pieces of compounds.
struct PieceCache {
  int piece_a;
  int piece_b;
  SeparationCache cache;
};

/// The room between two surfaces along a unit axis. Their distance is never less.
inline double separation_along(const Convex& a, const Convex& b, const Pose& b_in_a,
                               const Vec3& axis) {
  return dot(b_in_a.origin, axis) - b.extent(-axis * b_in_a.basis) - a.extent(axis) - a.radius -
         b.radius;
}

Vec3 nearest_point(const Triangle& triangle, const Vec3& point);

/// An overlap of less than `shallow` is followed from the cached axis; for a deeper one every face
/// is tried too.
Separation find_separation(const Convex& a, const Convex& b, const Pose& b_in_a, double shallow,
                           SeparationCache& cache);

}  // namespace impactlab::robust::detail
