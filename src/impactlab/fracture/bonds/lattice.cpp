#include "impactlab/fracture/bonds/lattice.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace impactlab::fracture::detail {
namespace {

/// Returns whether it made a bond.
bool bond_if_touching(Lattice& lattice, int a, int b) {
  const Cell& first = lattice.cell(a);
  const Cell& second = lattice.cell(b);
  if (!first.aabb.overlaps(second.aabb, lattice.tolerance)) return false;
  const std::vector<Section> sections =
      sections_between(first.solid, second.solid, lattice.tolerance);
  for (const Section& section : sections) lattice.bonds.push_back({a, b, section});
  return !sections.empty();
}

/// A stand-in for a joint that has no flat face, as thick as the thinner of the two pieces.
Bond bridge(const Lattice& lattice, int a, int b) {
  const Cell& first = lattice.cell(a);
  const Cell& second = lattice.cell(b);
  const Vec3 way = second.mass.center - first.mass.center;
  const Vec3 normal = square(way) > 0 ? normalize(way) : Vec3(0, 1, 0);
  const double side = std::min(first.lengths.z, second.lengths.z);
  return {a,
          b,
          {first.mass.center + way / 2.0, normal, perpendicular(normal), side * side, side, side}};
}

void bridge_gaps(Lattice& lattice) {
  // Each round joins every group to its nearest, as in Boruvka's spanning tree.
  for (Components groups = components(lattice); groups.count > 1; groups = components(lattice)) {
    std::vector<int> sizes(groups.count);
    for (const int group : groups.of_piece) ++sizes[group];
    const auto largest = std::ranges::max_element(sizes) - sizes.begin();
    std::vector<std::tuple<double, int, int>> nearest(groups.count, {infinity, 0, 0});
    for (int a = 0; a < std::ssize(lattice.pieces); ++a) {
      const int group = groups.of_piece[a];
      for (int b = 0; b < std::ssize(lattice.pieces) && group != largest; ++b) {
        if (groups.of_piece[b] == group) continue;
        // In thicknesses, so that a handle hangs on the door rather than on a nearer sliver.
        const double gap = distance(lattice.cell(a).mass.center, lattice.cell(b).mass.center) /
                           std::max(std::min(lattice.cell(a).lengths.z, lattice.cell(b).lengths.z),
                                    lattice.tolerance);
        nearest[group] = std::min(nearest[group], {gap, a, b});
      }
    }
    for (const auto& [gap, a, b] : nearest) {
      if (gap < infinity) lattice.bonds.push_back(bridge(lattice, a, b));
    }
  }
}

}  // namespace

MassProperties Lattice::mass() const {
  std::vector<MassProperties> parts;
  parts.reserve(pieces.size());
  for (const Piece& piece : pieces) parts.push_back(piece.cell->mass);
  return geometry::combined(parts);
}

Aabb Lattice::aabb() const {
  Aabb box;
  for (const Piece& piece : pieces) box.add(piece.cell->aabb);
  return box;
}

Lattice bond_together(const Cells& cells, double tolerance) {
  Lattice lattice{.tolerance = tolerance};
  for (const auto& cell : cells) lattice.pieces.push_back({cell});
  const int axis = lattice.aabb().longest_axis();
  std::vector<int> order(cells.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int i) { return cells[i]->aabb.low[axis]; });
  for (auto a = order.begin(); a != order.end(); ++a) {
    const double end = cells[*a]->aabb.high[axis] + tolerance;
    for (auto b = a + 1; b != order.end() && cells[*b]->aabb.low[axis] <= end; ++b)
      bond_if_touching(lattice, *a, *b);
  }
  bridge_gaps(lattice);
  return lattice;
}

void add_feet(Lattice& lattice, int piece, int mount, const std::shared_ptr<const Solid>& footing) {
  for (const Section& section : sections_on(lattice.cell(piece).solid, *footing, anchor_gap)) {
    lattice.bonds.push_back({.a = piece, .b = ~mount, .section = section, .footing = footing});
  }
}

Lattice recut(const Lattice& lattice, const Cells& cells) {
  Lattice result = bond_together(cells, lattice.tolerance);
  result.mounts = lattice.mounts;
  std::set<const Solid*> done;
  for (const Bond& bond : lattice.bonds) {
    if (bond.broken || !bond.is_foot() || !done.insert(bond.footing.get()).second) continue;
    const Aabb box = bond.footing->aabb();
    for (int piece = 0; piece < std::ssize(cells); ++piece) {
      if (cells[piece]->aabb.overlaps(box, anchor_gap))
        add_feet(result, piece, bond.mount(), bond.footing);
    }
  }
  return result;
}

void subdivide(Lattice& lattice, const std::map<int, Cells>& cuts) {
  std::map<int, std::vector<int>> heirs;
  for (const auto& [piece, cells] : cuts) {
    std::vector<int>& indices = heirs[piece] = {piece};
    lattice.pieces[piece] = {cells.front()};
    for (const auto& cell : std::span(cells).subspan(1)) {
      indices.push_back(static_cast<int>(lattice.pieces.size()));
      lattice.pieces.push_back({cell});
    }
  }
  const auto heirs_of = [&](int piece) {
    const auto found = heirs.find(piece);
    return found != heirs.end() ? found->second : std::vector{piece};
  };
  const auto nearest_heir = [&](int piece, const Vec3& point) {
    return std::ranges::min(heirs_of(piece), {},
                            [&](int heir) { return lattice.cell(heir).distance_to(point); });
  };

  // Two pieces may have several bonds, all of which their first one renews.
  std::map<std::pair<int, int>, std::vector<const Solid*>> renewed;
  for (Bond& bond : std::exchange(lattice.bonds, {})) {
    if (!heirs.contains(bond.a) && !heirs.contains(bond.b)) {
      lattice.bonds.push_back(std::move(bond));
      continue;
    }
    if (bond.broken) continue;
    std::vector<const Solid*>& footings = renewed[{bond.a, bond.b}];
    if (std::ranges::find(footings, bond.footing.get()) != footings.end()) continue;
    footings.push_back(bond.footing.get());
    const std::size_t before = lattice.bonds.size();
    for (const int a : heirs_of(bond.a)) {
      if (bond.is_foot()) {
        add_feet(lattice, a, bond.mount(), bond.footing);
        continue;
      }
      for (const int b : heirs_of(bond.b)) bond_if_touching(lattice, a, b);
    }
    if (lattice.bonds.size() > before || bond.is_foot()) continue;
    bond.a = nearest_heir(bond.a, bond.section.center);
    bond.b = nearest_heir(bond.b, bond.section.center);
    lattice.bonds.push_back(std::move(bond));
  }
  for (const auto& [piece, indices] : heirs) {
    for (auto a = indices.begin(); a != indices.end(); ++a) {
      for (auto b = a + 1; b != indices.end(); ++b) bond_if_touching(lattice, *a, *b);
    }
  }
}

Components components(const Lattice& lattice) {
  DisjointSets sets(lattice.pieces.size());
  for (const Bond& bond : lattice.bonds) {
    if (!bond.broken && !bond.is_foot()) sets.join(bond.a, bond.b);
  }
  return {sets.labels(), sets.count()};
}

std::vector<Lattice> partition(Lattice lattice, const Components& components) {
  std::vector<Lattice> parts(components.count, {.tolerance = lattice.tolerance});
  std::vector<int> places(lattice.pieces.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    std::vector<Piece>& pieces = parts[components.of_piece[i]].pieces;
    places[i] = static_cast<int>(pieces.size());
    pieces.push_back(std::move(lattice.pieces[i]));
  }
  for (Bond& bond : lattice.bonds) {
    if (bond.broken) continue;
    Lattice& part = parts[components.of_piece[bond.a]];
    bond.a = places[bond.a];
    if (bond.is_foot()) {
      const Mount& mount = lattice.mounts[bond.mount()];
      auto known = std::ranges::find(part.mounts, mount.object, &Mount::object);
      if (known == part.mounts.end()) known = part.mounts.insert(known, mount);
      bond.b = ~static_cast<int>(known - part.mounts.begin());
    } else {
      bond.b = places[bond.b];
    }
    part.bonds.push_back(std::move(bond));
  }
  return parts;
}

std::vector<std::vector<const Face*>> exposed_faces(const Lattice& lattice) {
  std::vector<std::vector<const Section*>> sections(lattice.pieces.size());
  for (const Bond& bond : lattice.bonds) {
    if (bond.broken || bond.is_foot()) continue;
    sections[bond.a].push_back(&bond.section);
    sections[bond.b].push_back(&bond.section);
  }
  std::vector<std::vector<const Face*>> exposed(lattice.pieces.size());
  for (int piece = 0; piece < std::ssize(exposed); ++piece) {
    const Solid& solid = lattice.cell(piece).solid;
    for (const Face& face : solid.faces) {
      const Plane& plane = face.plane;
      double covered = 0;
      for (const Section* section : sections[piece]) {
        if (std::abs(dot(section->normal, plane.normal)) > 0.9999 &&
            std::abs(dot(section->center, plane.normal) - plane.offset) <= 2 * lattice.tolerance) {
          covered += section->area;
        }
      }
      double area = 0;
      for (auto other = solid.faces.begin(); other != solid.faces.end() && covered > 0; ++other) {
        if (dot(other->plane.normal, plane.normal) > 0.9999)
          area += area_of(solid.corners_of(*other));
      }
      if (covered <= 0.9999 * area) exposed[piece].push_back(&face);
    }
  }
  return exposed;
}

void add_to_mesh(const Solid& solid, const Face& face, double unit, Mesh& mesh) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (const Corner& corner : solid.corners_of(face)) {
    const glm::vec3 position = corner.position / unit;
    const glm::vec3 normal = normalize(corner.normal);
    mesh.vertices.push_back(
        {{position.x, position.y, position.z}, {normal.x, normal.y, normal.z}, face.triangle});
  }
  for (int i = 2; i < face.count; ++i)
    mesh.indices.insert(mesh.indices.end(), {first, first + i - 1, first + i});
}

PieceFinder::PieceFinder(const Lattice& lattice) : axis_(lattice.aabb().longest_axis()) {
  for (int piece = 0; piece < std::ssize(lattice.pieces); ++piece) {
    const Aabb& box = lattice.cell(piece).aabb;
    by_low_.emplace_back(box.low[axis_], piece);
    longest_ = std::max(longest_, box.size()[axis_]);
  }
  std::ranges::sort(by_low_);
}

std::vector<int> PieceFinder::within(const Lattice& lattice, const Aabb& region,
                                     double margin) const {
  std::vector<int> found;
  for (auto it =
           std::ranges::lower_bound(by_low_, std::pair(region.low[axis_] - longest_ - margin, 0));
       it != by_low_.end() && it->first <= region.high[axis_] + margin; ++it) {
    if (lattice.cell(it->second).aabb.overlaps(region, margin)) found.push_back(it->second);
  }
  return found;
}

PieceFinder::Found PieceFinder::nearest(const Lattice& lattice, const Vec3& point) const {
  Found best;
  const auto consider = [&](int piece) {
    const Cell& cell = lattice.cell(piece);
    if (cell.aabb.distance_to(point) > std::max(best.distance, 0.0)) return;
    if (const double gap = cell.distance_to(point); gap < best.distance) best = {piece, gap};
  };
  const double place = point[axis_];
  const auto start = std::ranges::upper_bound(by_low_, std::pair(place, 0));
  for (auto it = start; it != by_low_.begin();) {
    if (place - (--it)->first - longest_ > std::max(best.distance, 0.0)) break;
    consider(it->second);
  }
  for (auto it = start; it != by_low_.end() && it->first - place < best.distance; ++it)
    consider(it->second);
  return best;
}

}  // namespace impactlab::fracture::detail
