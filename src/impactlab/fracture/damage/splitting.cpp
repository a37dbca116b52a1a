#include "impactlab/fracture/damage/splitting.hpp"

#include <algorithm>

#include "impactlab/fracture/damage/structure.hpp"

namespace impactlab::fracture::detail {

bool split_pieces(RigidPart& part, std::vector<Cut> cuts) {
  Breakable& breakable = *part.breakable;
  std::ranges::stable_sort(cuts, std::greater{}, &Cut::urgency);
  std::map<int, Cells> made;
  for (const Cut& cut : cuts) {
    const int count = std::min(cut.count, breakable.spare_pieces() + 1);
    if (count < 2 || made.contains(cut.piece)) continue;
    Cells cells = cut_around(part.lattice.pieces[cut.piece].cell, count, cut.point,
                             breakable.asset->cutter, breakable.random);
    if (cells.empty()) continue;
    breakable.pieces += static_cast<int>(cells.size()) - 1;
    made[cut.piece] = std::move(cells);
  }
  if (made.empty()) return false;
  subdivide(part.lattice, made);
  part.forget_pieces();
  part.structure->forget_graph();
  return true;
}

bool cut_radially(RigidPart& part, const Vec3& point) {
  constexpr int usual_shards = 220;
  Breakable& breakable = *part.breakable;
  const AssetData& asset = *breakable.asset;
  if (asset.cutter.pattern != Pattern::shards || !breakable.is_whole || breakable.is_recut)
    return false;
  const Cell& sheet = **std::ranges::min_element(
      asset.solids, {}, [&](const auto& solid) { return solid->distance_to(point); });
  if (asset.solids.size() > 1 || !sheet.solid.convex || sheet.lengths.z > sheet.lengths.y / 8)
    return false;

  const Vec3& normal = sheet.axes[2];
  const Vec3 middle = point + normal * dot(sheet.mass.center - point, normal);
  double reach = 0;
  for (const Corner& corner : sheet.solid.corners)
    reach = std::max(reach, distance(corner.position, middle));
  const int count = std::min(std::max(breakable.pieces, usual_shards), asset.max_pieces);
  const std::vector<Vec3> sites =
      radial_sites(middle, normal, reach, count, asset.cutter.min_size, breakable.random);
  if (sites.empty()) return false;
  part.lattice = recut(part.lattice, cut_by_sites(sheet, sites, asset.cutter));
  breakable.pieces = part.piece_count();
  breakable.is_recut = true;
  part.forget_pieces();
  part.structure->forget_graph();
  return true;
}

}  // namespace impactlab::fracture::detail
