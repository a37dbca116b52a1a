#include "impactlab/fracture/cut/patterns.hpp"

#include <algorithm>
#include <functional>
#include <numbers>
#include <queue>

#include "impactlab/fracture/cut/sources.hpp"

// Pieces are Voronoi cells, whose cracks wander where halving would leave long straight ones.
// Halving still places the sites, since it fills any solid evenly and counts exactly. Splinters are
// the cells of a space that is squeezed along the grain.

namespace impactlab::fracture::detail {
namespace {

/// A brick's length over its height and over its depth, mortar included.
constexpr double brick_slenderness = 2.94;
constexpr double brick_breadth = 1.4;

/// The share of a concave solid's pieces that come from halving those whose hulls fit worst.
constexpr double concave_share = 0.35;

Mat3 squeeze_of(const Cutter& cutter) {
  return Mat3(1) + outerProduct(cutter.grain, cutter.grain) * (1 / cutter.elongation - 1);
}

void add_lumps(Solid solid, double least_volume, Cells& cells) {
  for (Solid& lump : lumps(std::move(solid), false)) {
    auto cell = std::make_shared<const Cell>(std::move(lump));
    if (cell->mass.volume > least_volume) cells.push_back(std::move(cell));
  }
}

/// A plane across the longest direction, as it is in the squeezed space. It leans only towards the
/// second longest, so that it stays square to a sheet.
Plane halving_plane(const Cell& cell, const Cutter& cutter, geometry::Random& random) {
  const Mat3 squeeze = squeeze_of(cutter);
  const Mat3 spread = cell.axes * Mat3(Vec3(cell.lengths.x, 0, 0), Vec3(0, cell.lengths.y, 0),
                                       Vec3(0, 0, cell.lengths.z));
  const Mat3 covariance = spread * transpose(spread);
  const geometry::PrincipalAxes principal =
      geometry::principal_axes(squeeze * covariance * squeeze);
  std::array order{0, 1, 2};
  std::ranges::stable_sort(order, {}, [&](int axis) { return -principal.moments[axis]; });
  const Mat3 basis = mat3_cast(principal.rotation);
  const double lean = cutter.pattern == Pattern::bricks ? 0 : random.uniform(-0.4, 0.4);
  const Vec3 normal = normalize(squeeze * (basis[order[0]] + lean * basis[order[1]]));
  const double stray = random.uniform(-0.12, 0.12) * std::sqrt(dot(normal, covariance * normal));
  return {normal, dot(normal, cell.mass.center) + stray};
}

/// Halves the most urgent cell until there are `count`. One with no urgency stays whole.
void halve_until(Cells& cells, int count, const std::function<double(const Cell&)>& urgency,
                 const Cutter& cutter, geometry::Random& random) {
  if (std::ssize(cells) >= count) return;
  std::priority_queue<std::pair<double, std::size_t>> queue;
  for (std::size_t i = 0; i < cells.size(); ++i) queue.emplace(urgency(*cells[i]), i);
  while (std::ssize(cells) < count && !queue.empty() && queue.top().first > 0) {
    const std::size_t index = queue.top().second;
    queue.pop();
    const Cell& cell = *cells[index];
    const Plane plane = halving_plane(cell, cutter, random);
    Cells halves;
    add_lumps(clip(cell.solid, plane), 1e-9 * cell.mass.volume, halves);
    add_lumps(clip(cell.solid, flipped(plane)), 1e-9 * cell.mass.volume, halves);
    if (halves.size() < 2 || std::ssize(cells) + std::ssize(halves) - 1 > count) continue;
    for (std::size_t i = 0; i < halves.size(); ++i) {
      queue.emplace(urgency(*halves[i]), i == 0 ? index : cells.size());
      (i == 0 ? cells[index] : cells.emplace_back()) = std::move(halves[i]);
    }
  }
}

double volume_of(const Cell& cell) {
  return cell.mass.volume;
}

/// Hollows that a hull would fill weigh more than volume.
double misfit_of(const Cell& cell) {
  if (cell.solid.convex) return cell.mass.volume;
  return cell.mass.volume + 8 * std::max(hull_volume(cell.solid) - cell.mass.volume, 0.0);
}

/// Near each cell's centre, and nearer across a sheet, where slanted faces would lock pieces in.
std::vector<Vec3> sites_in(const Cells& cells, const Cutter& cutter, geometry::Random& random) {
  const double across = cutter.pattern == Pattern::shards ? 0 : 0.08;
  std::vector<Vec3> sites;
  for (const auto& cell : cells) {
    sites.push_back(cell->mass.center +
                    cell->axes * (random.in_cube() * cell->lengths * Vec3(0.3, 0.3, across)));
  }
  return sites;
}

Solid box_solid(const Aabb& box) {
  geometry::Polyhedron polyhedron = geometry::box_polyhedron(box.size());
  for (Vec3& vertex : polyhedron.vertices) vertex += box.center();
  return solid_of(polyhedron);
}

Cells cut_bricks(const Cell& solid, const Brickwork& work) {
  const int along = work.along;
  const int across = 2 - along;
  Cells bricks;
  // Cuts slices off `rest` along an axis, at whole steps from `start`.
  const auto slice = [&](Solid rest, int axis, double start, const auto& take) {
    const double step = work.brick[axis];
    const Vec3 normal = Mat3(1)[axis];
    const double low = rest.aabb().low[axis];
    for (auto i = static_cast<int>(std::floor((low - start) / step)); !rest.faces.empty(); ++i) {
      const Plane plane{normal, start + step * (i + 1)};
      if (Solid part = clip(rest, plane); !part.faces.empty()) take(std::move(part), i);
      rest = clip(std::move(rest), flipped(plane));
    }
  };
  slice(solid.solid, 1, work.origin.y, [&](Solid course, int level) {
    const double shift = level % 2 == 0 ? 0 : work.brick[along] / 2;
    slice(std::move(course), across, work.origin[across], [&](Solid leaf, int /*depth*/) {
      slice(std::move(leaf), along, work.origin[along] + shift, [&](Solid brick, int /*place*/) {
        add_lumps(std::move(brick), 1e-12 * solid.mass.volume, bricks);
      });
    });
  });
  return bricks;
}

}  // namespace

Brickwork fit_bricks(const Cells& solids, int count) {
  Aabb box;
  for (const auto& solid : solids) box.add(solid->aabb);
  const Vec3 size = box.size();
  const int along = size.x >= size.z ? 0 : 2;
  const int across = 2 - along;
  Brickwork best{box.low, size, along};
  for (int courses = 1; courses <= count; ++courses) {
    Brickwork work = best;
    work.brick.y = size.y / courses;
    const double length = brick_slenderness * work.brick.y;
    work.brick[along] = size[along] / std::max(std::round(2 * size[along] / length) / 2, 1.0);
    work.brick[across] =
        size[across] / std::max(std::round(size[across] * brick_breadth / length), 1.0);
    double bricks = 0;
    for (const auto& solid : solids) {
      const Vec3 sides = solid->aabb.size();
      Vec3 rows = ceil(sides / work.brick - 1e-6);
      rows[along] += 0.5;
      bricks += rows.x * rows.y * rows.z * solid->mass.volume / (sides.x * sides.y * sides.z);
    }
    if (bricks > count) break;
    best = work;
  }
  return best;
}

Cells cut_by_sites(const Cell& solid, std::span<const Vec3> sites, const Cutter& cutter) {
  const Mat3 squeeze = squeeze_of(cutter);
  std::vector<Vec3> squeezed;
  for (const Vec3& site : sites) squeezed.push_back(squeeze * site);
  // A solid of many faces is cut only by the planes that its bounding box is left with.
  const bool direct = solid.solid.convex && solid.solid.faces.size() < 32;
  const Solid start = direct ? solid.solid : box_solid(solid.aabb);

  Cells cells;
  std::vector<std::pair<double, int>> others(sites.size());
  for (const Vec3& site : squeezed) {
    for (int i = 0; i < std::ssize(others); ++i) others[i] = {square(squeezed[i] - site), i};
    const auto near_end = others.begin() + std::min<std::ptrdiff_t>(std::ssize(others), 32);
    std::partial_sort(others.begin(), near_end, others.end());
    Solid cell = start;
    double reach = infinity;  // Squared: no site further away can cut the cell.
    for (const auto& [gap, i] : others) {
      if (gap == 0 || gap > reach) continue;
      const Vec3 way = squeezed[i] - site;
      const Vec3 normal = squeeze * way;
      const double scale = length(normal);
      cell = clip(std::move(cell), {normal / scale, dot(way, site + way / 2.0) / scale});
      reach = 0;
      for (const Corner& corner : cell.corners)
        reach = std::max(reach, 4 * square(squeeze * corner.position - site));
    }
    if (!direct && !cell.faces.empty()) {
      Solid part = solid.solid;
      for (const Face& face : cell.faces) {
        if (face.triangle == inner_face) part = clip(std::move(part), face.plane);
      }
      cell = std::move(part);
    }
    add_lumps(std::move(cell), 1e-12 * solid.mass.volume, cells);
  }
  return cells;
}

Cells cut_evenly(const Cells& solids, int count, const Cutter& cutter, geometry::Random& random) {
  double volume = 0;
  for (const auto& solid : solids) volume += solid->mass.volume;
  const Brickwork work =
      cutter.pattern == Pattern::bricks ? fit_bricks(solids, count) : Brickwork{};
  const double spare = std::max(count - static_cast<double>(solids.size()), 0.0);
  Cells pieces;
  for (const auto& solid : solids) {
    Cells cells{solid};
    if (cutter.pattern == Pattern::bricks) {
      cells = cut_bricks(*solid, work);
    } else {
      const double share =
          solid->mass.volume / volume * (solid->solid.convex ? 1 : 1 - concave_share);
      halve_until(cells, 1 + static_cast<int>(spare * share), volume_of, cutter, random);
      if (cells.size() > 1) cells = cut_by_sites(*solid, sites_in(cells, cutter, random), cutter);
    }
    pieces.insert(pieces.end(), cells.begin(), cells.end());
  }
  halve_until(pieces, count, misfit_of, cutter, random);
  return pieces;
}

Cells cut_around(const std::shared_ptr<const Cell>& piece, int count, const Vec3& point,
                 const Cutter& cutter, geometry::Random& random) {
  const Mat3 squeeze = squeeze_of(cutter);
  const auto urgency = [&](const Cell& cell) {
    if (cell.lengths.x < 2 * cutter.min_size) return 0.0;
    const double size = length(squeeze * cell.axes[0]) * cell.lengths.x + cell.lengths.y;
    return size / (length(squeeze * (cell.mass.center - point)) + 0.3 * piece->lengths.y);
  };
  Cutter rough = cutter;
  if (rough.pattern == Pattern::bricks) rough.pattern = Pattern::chunks;
  Cells cells{piece};
  halve_until(cells, count, urgency, rough, random);
  if (cells.size() < 2) return {};
  Cells voronoi = cut_by_sites(*piece, sites_in(cells, rough, random), rough);
  return voronoi.size() >= 2 && std::ssize(voronoi) <= count ? voronoi : cells;
}

std::vector<Vec3> radial_sites(const Vec3& point, const Vec3& normal, double reach, int count,
                               double min_size, geometry::Random& random) {
  constexpr double growth = 1.65;
  constexpr int least_spokes = 5;
  const double first = std::min(min_size, reach / 4);
  const int rings = std::min(static_cast<int>(std::log(reach / first) / std::log(growth)) + 1,
                             count / least_spokes);
  if (rings < 1) return {};
  const int spokes = std::min(count / rings, 36);
  const Vec3 right = perpendicular(normal);
  const Vec3 up = cross(normal, right);
  const double pitch = 2 * std::numbers::pi / spokes;
  std::vector<double> angles;
  angles.reserve(spokes);
  for (int i = 0; i < spokes; ++i) angles.push_back(pitch * (i + random.uniform(-0.35, 0.35)));
  std::vector<Vec3> sites;
  for (int ring = 0; ring < rings; ++ring) {
    const double radius = first * std::pow(reach / first, (ring + 0.2) / rings);
    // Outer rings are uneven, which gives their shards points.
    // Inner ones have fewer spokes, so that their shards are not needles.
    const int stride = 1 + static_cast<int>(0.5 * min_size / (pitch * radius));
    for (int i = 0; i < spokes; i += stride) {
      const Vec3 way = right * std::cos(angles[i]) + up * std::sin(angles[i]);
      sites.push_back(point +
                      way * radius * (1 + pitch * random.uniform(-1, 1) * (ring < 3 ? 0.1 : 0.35)));
    }
  }
  return sites;
}

}  // namespace impactlab::fracture::detail
