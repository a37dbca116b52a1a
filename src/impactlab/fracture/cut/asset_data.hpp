#pragma once

#include "impactlab/fracture/asset.hpp"
#include "impactlab/fracture/bonds/lattice.hpp"
#include "impactlab/fracture/cut/patterns.hpp"

namespace impactlab::fracture::detail {

struct AssetData {
  Substance substance;  ///< With the density that gives the asset's mass.
  Cutter cutter;
  int max_pieces = 0;
  std::uint64_t seed = 0;
  double unit = 1;
  double volume = 0;
  double thickness = 0;  ///< Twice the volume over the surface: that of a sheet.
  Cells solids;          ///< Before cutting.
  Lattice lattice;
  std::optional<Brickwork> brickwork;
};

/// Throws std::invalid_argument unless each is positive and finite.
void check(const Strengths& strengths);

}  // namespace impactlab::fracture::detail
