#pragma once

#include "impactlab/fracture/world/rigid_part.hpp"

namespace impactlab::fracture::detail {

/// A wish to split a piece, finest at a point.
struct Cut {
  int piece = 0;
  Vec3 point{0};
  int count = 2;
  double urgency = 0;
};

/// Splits pieces into bonded ones, the most urgent first, as far as the size limit and the budget
/// allow. Says whether it split any.
bool split_pieces(RigidPart& part, std::vector<Cut> cuts);

/// Cuts a sheet of the `shards` pattern anew, in spokes and rings around its first hit. Says
/// whether it did; it does not for anything else, nor over the budget.
bool cut_radially(RigidPart& part, const Vec3& point);

}  // namespace impactlab::fracture::detail
