#pragma once

#include <optional>

#include "impactlab/fracture/cut/solid.hpp"
#include "impactlab/fracture/substance.hpp"
#include "impactlab/geometry/random.hpp"

namespace impactlab::fracture::detail {

/// How to cut a solid.
struct Cutter {
  Pattern pattern = Pattern::chunks;
  Vec3 grain{0, 1, 0};
  double elongation = 1;
  double min_size = 0;
};

/// A running bond that covers a box.
struct Brickwork {
  Vec3 origin{0};
  Vec3 brick{1};
  int along = 0;  ///< The axis that the bricks are long on.
};

/// The bond that gives the solids about `count` bricks.
Brickwork fit_bricks(const Cells& solids, int count);

/// Cuts solids into `count` pieces of about even size, which fill them exactly. It makes more only
/// if the solids are more, or fall into more lumps.
Cells cut_evenly(const Cells& solids, int count, const Cutter& cutter, geometry::Random& random);

/// Cuts a piece into at most `count`, finest at a point; none if it is too small to cut.
Cells cut_around(const std::shared_ptr<const Cell>& piece, int count, const Vec3& point,
                 const Cutter& cutter, geometry::Random& random);

/// Sites whose Voronoi cells are at most `count` shards, in spokes and rings around a point of a
/// sheet, out to `reach`.
std::vector<Vec3> radial_sites(const Vec3& point, const Vec3& normal, double reach, int count,
                               double min_size, geometry::Random& random);

/// The parts of a solid that are nearest to each site.
Cells cut_by_sites(const Cell& solid, std::span<const Vec3> sites, const Cutter& cutter);

}  // namespace impactlab::fracture::detail
