#include "impactlab/sim/assets.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "impactlab/files/errors.hpp"
#include "impactlab/geometry/random.hpp"
#include "impactlab/scene/bonding.hpp"
#include "impactlab/sim/collider.hpp"
#include "impactlab/sim/convert.hpp"

namespace impactlab::sim {
namespace {

bool has_mesh(const scene::Shape& shape) {
  return shape.kind == scene::ShapeKind::mesh ||
         std::ranges::any_of(shape.parts, has_mesh, &scene::Part::shape);
}

geometry::TriangleMesh surface_of(const scene::Shape& shape) {
  constexpr int segments = 32;
  if (shape.kind == scene::ShapeKind::mesh) return {shape.vertices, shape.triangles};
  if (shape.parts.empty()) return geometry::triangulate(scene::polyhedron(shape, segments).value());
  geometry::TriangleMesh whole;
  for (const scene::Part& part : shape.parts) {
    const geometry::TriangleMesh mesh = surface_of(part.shape);
    const auto first = static_cast<int>(whole.vertices.size());
    for (const glm::ivec3& triangle : mesh.triangles) whole.triangles.push_back(triangle + first);
    for (const glm::dvec3& vertex : mesh.vertices)
      whole.vertices.push_back(part.placement.quaternion() * vertex + part.placement.position);
  }
  return whole;
}

}  // namespace

fracture::AssetDefinition definition_of(const scene::Body& body, std::uint32_t seed) {
  const scene::Breakable& breakable = *body.breakable;
  fracture::AssetDefinition definition{.substance = scene::substance_of(breakable),
                                       .pieces = breakable.pieces,
                                       .max_pieces = breakable.max_pieces,
                                       .min_size = breakable.min_size,
                                       .mass = body.mass,
                                       .elongation = breakable.elongation,
                                       .seed = geometry::Random(seed, body.name).next()};
  if (breakable.grain) definition.grain = to_bullet(*breakable.grain);
  definition.substance.density = body.density.value_or(definition.substance.density);
  // A round shape is cut as a polyhedron, which is a little smaller.
  if (!body.mass && body.shape.parts.empty() && !has_mesh(body.shape))
    definition.mass = definition.substance.density * scene::mass_properties(body.shape).volume;
  return definition;
}

geometry::MendedMesh surface_to_cut(const scene::Shape& shape) {
  return has_mesh(shape) ? geometry::mend(surface_of(shape)) : geometry::MendedMesh{};
}

fracture::Asset asset_of(const scene::Body& body, const geometry::TriangleMesh& surface,
                         std::uint32_t seed) {
  std::vector<btVector3> vertices;
  vertices.reserve(surface.vertices.size());
  for (const glm::dvec3& vertex : surface.vertices) vertices.push_back(to_bullet(vertex));
  std::vector<std::array<int, 3>> triangles;
  triangles.reserve(surface.triangles.size());
  for (const glm::ivec3& corners : surface.triangles)
    triangles.push_back({corners.x, corners.y, corners.z});
  try {
    if (triangles.empty()) return {Collider(body.shape, {}).shape(), definition_of(body, seed)};
    return {vertices, triangles, definition_of(body, seed)};
  } catch (const std::invalid_argument& error) {
    throw files::InputError(
        fmt::format("body.{} cannot be cut into pieces: {}", body.name, error.what()));
  }
}

}  // namespace impactlab::sim
