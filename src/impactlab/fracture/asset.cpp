#include "impactlab/fracture/asset.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "impactlab/fracture/cut/asset_data.hpp"
#include "impactlab/fracture/cut/sources.hpp"
#include "impactlab/fracture/world/shapes.hpp"

namespace impactlab::fracture {
namespace detail {
namespace {

constexpr int round_segments = 32;
constexpr int spare_pieces = 400;

void require_positive(double value, const std::string& what) {
  if (!(value > 0) || !std::isfinite(value))
    throw std::invalid_argument(what + " must be positive and finite");
}

void check_definition(const AssetDefinition& definition) {
  if (definition.pieces < 1 || definition.pieces > piece_limit)
    throw std::invalid_argument("pieces must be from 1 to " + std::to_string(piece_limit));
  if (definition.max_pieces && *definition.max_pieces < definition.pieces)
    throw std::invalid_argument("max_pieces must be at least pieces");
  check(definition.substance.strengths);
  require_positive(definition.substance.stiffness, "the stiffness");
  require_positive(definition.substance.piece_strength, "the piece_strength");
  require_positive(definition.mass.value_or(definition.substance.density), "the mass or density");
  require_positive(definition.min_size, "min_size");
  require_positive(definition.elongation, "elongation");
  require_positive(definition.length_unit, "length_unit");
  if (definition.grain) require_positive(definition.grain->length(), "the grain's length");
}

std::shared_ptr<const AssetData> make_asset(ShapeGeometry source,
                                            const AssetDefinition& definition) {
  check_definition(definition);
  std::vector<Solid> solids = std::move(source.convex);
  if (!source.mesh.triangles.empty())
    std::ranges::move(solids_of(std::move(source.mesh)), back_inserter(solids));

  AssetData asset{.substance = definition.substance,
                  .max_pieces = definition.max_pieces.value_or(definition.pieces + spare_pieces),
                  .seed = definition.seed,
                  .unit = definition.length_unit};
  Aabb box;
  double surface = 0;
  for (Solid& solid : without_overlaps(std::move(solids))) {
    const auto& cell = asset.solids.emplace_back(std::make_shared<const Cell>(std::move(solid)));
    box.add(cell->aabb);
    asset.volume += cell->mass.volume;
    for (const Face& face : cell->solid.faces) surface += area_of(cell->solid.corners_of(face));
  }
  const double size = length(box.size());
  if (!(asset.volume > 1e-10 * size * size * size))
    throw std::invalid_argument("the shape encloses no volume");
  asset.thickness = 2 * asset.volume / surface;
  if (definition.mass) asset.substance.density = *definition.mass / asset.volume;

  const Pattern pattern = definition.substance.pattern;
  asset.cutter = {
      pattern, definition.grain ? normalize(to_si(*definition.grain)) : Mat3(1)[box.longest_axis()],
      pattern == Pattern::splinters ? definition.elongation : 1, definition.min_size};
  geometry::Random random(definition.seed);
  // The tolerance covers Bullet's single precision, in which the parts of a compound meet.
  asset.lattice =
      bond_together(cut_evenly(asset.solids, definition.pieces, asset.cutter, random), 1e-6 * size);
  if (pattern == Pattern::bricks) asset.brickwork = fit_bricks(asset.solids, definition.pieces);
  return std::make_shared<const AssetData>(std::move(asset));
}

ShapeGeometry mesh_geometry(std::span<const btVector3> vertices,
                            std::span<const std::array<int, 3>> triangles, double unit) {
  ShapeGeometry source;
  for (const btVector3& vertex : vertices) {
    if (!std::isfinite(vertex.length2())) throw std::invalid_argument("a vertex is not finite");
    source.mesh.vertices.push_back(to_si(vertex, unit));
  }
  for (const auto& [a, b, c] : triangles) {
    if (std::min({a, b, c}) < 0 || std::max({a, b, c}) >= std::ssize(vertices))
      throw std::invalid_argument("a triangle names a vertex that is not there");
    source.mesh.triangles.emplace_back(a, b, c);
  }
  return source;
}

}  // namespace

void check(const Strengths& strengths) {
  require_positive(strengths.tensile, "the tensile strength");
  require_positive(strengths.shear, "the shear strength");
  require_positive(strengths.compressive, "the compressive strength");
}

}  // namespace detail

Asset::Asset(const btCollisionShape& shape, const AssetDefinition& definition)
    : data_(detail::make_asset(
          detail::geometry_of(shape, definition.length_unit, detail::round_segments), definition)) {
}

Asset::Asset(std::span<const btVector3> vertices, std::span<const std::array<int, 3>> triangles,
             const AssetDefinition& definition)
    : data_(detail::make_asset(detail::mesh_geometry(vertices, triangles, definition.length_unit),
                               definition)) {}

int Asset::piece_count() const {
  return static_cast<int>(data_->lattice.pieces.size());
}

double Asset::mass() const {
  return data_->volume * data_->substance.density;
}

double Asset::volume() const {
  return data_->volume;
}

double Asset::piece_mass(int index) const {
  return data_->lattice.pieces.at(index).cell->mass.volume * data_->substance.density;
}

btVector3 Asset::piece_center(int index) const {
  return detail::to_game(data_->lattice.pieces.at(index).cell->mass.center, data_->unit);
}

std::vector<AssetBond> Asset::bonds() const {
  std::vector<AssetBond> list;
  list.reserve(data_->lattice.bonds.size());
  for (const detail::Bond& bond : data_->lattice.bonds) {
    list.push_back({bond.a, bond.b, bond.section.area,
                    detail::to_game(bond.section.center, data_->unit),
                    detail::to_game(bond.section.normal)});
  }
  return list;
}

btVector3 Asset::grain() const {
  return detail::to_game(data_->cutter.grain);
}

Mesh Asset::piece_mesh(int index) const {
  const detail::Solid& solid = data_->lattice.pieces.at(index).cell->solid;
  Mesh mesh;
  for (const detail::Face& face : solid.faces) detail::add_to_mesh(solid, face, data_->unit, mesh);
  return mesh;
}

std::optional<Courses> Asset::courses() const {
  if (!data_->brickwork) return std::nullopt;
  return Courses{detail::to_game(data_->brickwork->origin, data_->unit),
                 detail::to_game(data_->brickwork->brick, data_->unit), data_->brickwork->along};
}

}  // namespace impactlab::fracture
