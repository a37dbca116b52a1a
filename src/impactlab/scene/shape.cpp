#include "impactlab/scene/shape.hpp"

#include <fmt/core.h>

#include "impactlab/geometry/closed_mesh.hpp"
#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {
namespace {

using namespace std::string_view_literals;

constexpr std::array shape_names{"sphere"sv, "box"sv,  "capsule"sv,  "cylinder"sv,
                                 "hull"sv,   "mesh"sv, "compound"sv, "heightfield"sv};

constexpr std::array axis_names{"x"sv, "y"sv, "z"sv};

constexpr std::array mass_from_names{"mesh"sv, "collider"sv};

constexpr Range any_length{1e-4, 1e5};

geometry::MassProperties mass_of_parts(const std::vector<Part>& parts) {
  std::vector<geometry::MassProperties> solids;
  solids.reserve(parts.size());
  for (const Part& part : parts) {
    solids.push_back(geometry::transformed(mass_properties(part.shape), part.placement.quaternion(),
                                           part.placement.position));
  }
  return geometry::combined(solids);
}

geometry::MassProperties mass_of_hull(const Shape& shape) {
  const std::optional<geometry::Polyhedron> hull = polyhedron(shape, 0);
  return hull ? geometry::mesh_mass(geometry::triangulate(*hull)) : geometry::MassProperties{};
}

geometry::MassProperties mass_of_collider(const Shape& shape) {
  return shape.parts.empty() ? mass_of_hull(shape) : mass_of_parts(shape.parts);
}

/// Nothing unless the mesh is closed, and is another solid than its collider.
std::optional<geometry::MassProperties> mass_of_mesh(const Shape& mesh,
                                                     const geometry::MassProperties& collider) {
  if (mesh.mass_from == MassFrom::collider) return std::nullopt;
  const auto solid = geometry::enclosed_mass({mesh.vertices, mesh.triangles});
  if (!solid) return std::nullopt;
  const auto is_near = [](double one, double other) { return std::abs(one - other) < 1e-4 * one; };
  bool same = is_near(solid->volume, collider.volume);
  for (int axis = 0; axis < 3; ++axis)
    same = same && is_near(solid->inertia[axis][axis], collider.inertia[axis][axis]);
  // Shells that overlap count twice, which cannot be right once they outweigh their hull.
  if (same ||
      (solid->volume > collider.volume && solid->volume > 1.001 * mass_of_hull(mesh).volume))
    return std::nullopt;
  return solid;
}

std::optional<Problem> check_mesh(const Shape& mesh, bool needs_volume) {
  if (mesh.triangles.empty())
    return Problem{"shape", "a mesh needs a file, a terrain, or vertices and triangles"};
  if (mesh.triangles.size() > max_triangles) {
    return Problem{"triangles", fmt::format("there are {}, more than the limit of {}",
                                            mesh.triangles.size(), max_triangles)};
  }
  for (const glm::ivec3& triangle : mesh.triangles) {
    const auto highest = static_cast<std::size_t>(std::max({triangle.x, triangle.y, triangle.z}));
    if (highest < mesh.vertices.size()) continue;
    return Problem{"triangles", fmt::format("there is no vertex {}; the {} vertices count from 0",
                                            highest, mesh.vertices.size())};
  }
  if (needs_volume && mesh.parts.empty() && !geometry::convex_hull(mesh.vertices)) {
    return Problem{mesh.source.file.empty() ? "vertices" : "file",
                   "the mesh is flat, so it has no volume to give a moving body"};
  }
  return std::nullopt;
}

std::optional<Problem> check_parts(const std::vector<Part>& parts, bool needs_volume) {
  for (std::size_t index = 0; index < parts.size(); ++index) {
    std::optional<Problem> problem = find_problem(parts[index].placement);
    if (!problem) problem = find_problem(parts[index].shape, needs_volume);
    if (problem) return Problem{fmt::format("parts.{}.{}", index, problem->key), problem->cause};
  }
  return std::nullopt;
}

void describe_mesh(Shape& shape, Fields& fields) {
  MeshSource& source = shape.source;
  const bool is_mesh = shape.kind == ShapeKind::mesh;
  const bool is_inline = is_mesh && !source.makes_triangles();
  fields.add(source.file,
             {.key = "file",
              .help = "A mesh's OBJ, glTF, GLB, FBX, STL or PLY file, relative to the scene file.",
              .used = is_mesh,
              .is_path = true,
              .is_shape = true});
  fields.add(source.node, {.key = "node",
                           .help = "Takes only this node of the file, in the node's own frame.",
                           .used = is_mesh && !source.file.empty()});
  fields.add(source.scale,
             {.key = "scale",
              .help = "Multiplies a mesh, by one number or by one for each axis: 0.01 for "
                      "centimetres. By default 1, or the unit that an FBX file declares.",
              .range = {-1e6, 1e6},
              .slider = {0, 2},
              .used = is_mesh,
              .fallback = shape.facts.unit,
              .is_shape = true,
              .uniform = true});
  fields.add(source.up, {.key = "up",
                         .help = "The axis that points up in a mesh's file; by default Y, or the "
                                 "one that an FBX file declares.",
                         .used = is_mesh,
                         .choices = axis_names,
                         .is_shape = true});
  fields.add(shape.vertices, {.key = "vertices",
                              .unit = "m",
                              .help = "The corners of a mesh that has no `file`.",
                              .range = any_place,
                              .used = is_inline,
                              .is_shape = true});
  fields.add(shape.triangles,
             {.key = "triangles",
              .help = "Three indices into `vertices` each, from 0, anticlockwise from outside.",
              .range = {0, 1e9},
              .used = is_inline,
              .is_shape = true});
  fields.add(
      shape.mass_from,
      {.key = "mass_from",
       .help = "The solid that gives a closed mesh its mass and inertia: the mesh itself, or "
               "the hull or pieces that it collides as.",
       .used = is_mesh,
       .choices = mass_from_names});
  fields
      .table(
          source.decompose, "decompose",
          "A moving mesh collides as convex pieces that keep its hollows, rather than as its hull.")
      .used = is_mesh;
  fields
      .table(source.terrain, "terrain",
             "In place of a `file`: rolling hills, which follow from the scene's `seed`.")
      .used = is_mesh;
}

}  // namespace

static void describe(Decomposition& decomposition, Fields& fields) {
  fields.add(decomposition.pieces, {.key = "pieces",
                                    .help = "The most that there may be.",
                                    .range = {1, 128},
                                    .slider = {2, 64}});
}

glm::dquat from_degrees(const glm::dvec3& angles) {
  return {glm::radians(angles)};
}

glm::dquat Placement::quaternion() const {
  if (!orientation) return from_degrees(rotation.value_or(glm::dvec3{0}));
  return glm::normalize(glm::dquat(orientation->w, orientation->x, orientation->y, orientation->z));
}

geometry::MassProperties mass_properties(const Shape& shape) {
  switch (shape.kind) {
    case ShapeKind::sphere:
      return geometry::sphere_mass(shape.radius);
    case ShapeKind::box:
      return geometry::box_mass(shape.size);
    case ShapeKind::capsule:
      return geometry::capsule_mass(shape.radius, shape.height);
    case ShapeKind::cylinder:
      return geometry::cylinder_mass(shape.radius, shape.height);
    case ShapeKind::hull:
      return mass_of_hull(shape);
    case ShapeKind::heightfield:
    case ShapeKind::mesh:
    case ShapeKind::compound:
      break;
  }
  const geometry::MassProperties collider = mass_of_collider(shape);
  return shape.kind == ShapeKind::mesh ? mass_of_mesh(shape, collider).value_or(collider)
                                       : collider;
}

bool has_own_mass(const Shape& shape) {
  return (shape.kind == ShapeKind::mesh && mass_of_mesh(shape, mass_of_collider(shape))) ||
         std::ranges::any_of(shape.parts, has_own_mass, &Part::shape);
}

std::optional<geometry::Polyhedron> polyhedron(const Shape& shape, int segments) {
  switch (shape.kind) {
    case ShapeKind::sphere:
      return geometry::convex_hull(geometry::sphere_mesh(shape.radius, segments).vertices);
    case ShapeKind::box:
      return geometry::box_polyhedron(shape.size);
    case ShapeKind::capsule:
      return geometry::convex_hull(
          geometry::capsule_mesh(shape.radius, shape.height, segments).vertices);
    case ShapeKind::cylinder:
      return geometry::convex_hull(
          geometry::cylinder_mesh(shape.radius, shape.height, segments).vertices);
    case ShapeKind::hull:
      return geometry::convex_hull(shape.points);
    case ShapeKind::mesh:
      return geometry::convex_hull(shape.vertices);
    case ShapeKind::compound:
    case ShapeKind::heightfield:
      break;
  }
  return std::nullopt;
}

void describe(Placement& placement, Fields& fields) {
  fields.add(placement.position,
             {.key = "position",
              .unit = "m",
              .help = "Of the shape's own origin, wherever its centre of mass is.",
              .range = any_place,
              .slider = {-10, 10}});
  fields.add(placement.rotation, {.key = "rotation",
                                  .unit = "°",
                                  .help = "About the fixed X, then Y, then Z axes.",
                                  .range = {-1e6, 1e6},
                                  .slider = {-180, 180},
                                  .used = !placement.orientation,
                                  .replaces = "orientation"});
  fields.add(placement.orientation, {.key = "orientation",
                                     .help = "A quaternion [x, y, z, w], in place of `rotation`.",
                                     .slider = {-1, 1},
                                     .used = placement.orientation.has_value(),
                                     .replaces = "rotation"});
}

void describe(Shape& shape, Fields& fields) {
  using enum ShapeKind;
  const bool has_axis = shape.kind == capsule || shape.kind == cylinder;
  fields.add(shape.kind, {.key = "shape", .help = "The kind of shape.", .choices = shape_names});
  fields.add(shape.radius, {.key = "radius",
                            .unit = "m",
                            .help = "Of a sphere, capsule or cylinder.",
                            .range = any_length,
                            .slider = {0.005, 5},
                            .logarithmic = true,
                            .used = has_axis || shape.kind == sphere,
                            .is_shape = true});
  fields.add(shape.height, {.key = "height",
                            .unit = "m",
                            .help = "Along the shape's Y; of a capsule, between its caps' centres.",
                            .range = any_length,
                            .slider = {0.005, 5},
                            .logarithmic = true,
                            .used = has_axis,
                            .is_shape = true});
  fields.add(shape.size, {.key = "size",
                          .unit = "m",
                          .help = "The full extents of a box.",
                          .range = any_length,
                          .slider = {0.005, 20},
                          .logarithmic = true,
                          .used = shape.kind == box,
                          .is_shape = true});
  fields.add(shape.points, {.key = "points",
                            .unit = "m",
                            .help = "The points that a hull wraps.",
                            .range = any_place,
                            .used = shape.kind == hull,
                            .is_shape = true});
  describe_mesh(shape, fields);
  describe(shape.field, shape.kind == heightfield, fields);
  fields
      .list(shape.parts, "parts",
            "The shapes of a compound, or the convex pieces that a moving mesh collides as.")
      .used = shape.kind == compound || shape.kind == mesh;
}

void describe(Part& part, Fields& fields) {
  describe(part.shape, fields);
  describe(part.placement, fields);
}

std::optional<Problem> find_problem(const Placement& placement) {
  if (!placement.orientation || glm::length(*placement.orientation) > 1e-6) return std::nullopt;
  return Problem{"orientation", "a quaternion cannot be zero; no rotation is [0, 0, 0, 1]"};
}

std::optional<Problem> find_problem(const Shape& shape, bool needs_volume) {
  if (shape.source.terrain && shape.kind != ShapeKind::mesh)
    return Problem{"terrain", "it needs shape = \"mesh\""};
  if (shape.source.terrain && needs_volume)
    return Problem{"terrain", "it has no volume, so it needs type = \"static\" and cannot break"};
  if (shape.kind == ShapeKind::heightfield) {
    if (auto problem = find_problem(shape.field)) return problem;
    if (needs_volume) {
      return Problem{"shape",
                     "a height field has no volume, so it needs type = \"static\" or \"kinematic\" "
                     "and cannot break"};
    }
  }
  if (shape.kind == ShapeKind::hull && !geometry::convex_hull(shape.points)) {
    return Problem{"points",
                   "the hull is flat: it needs at least four points that are not in one plane"};
  }
  if (shape.kind == ShapeKind::compound && shape.parts.empty())
    return Problem{"parts", "a compound needs at least one part"};
  if (shape.kind == ShapeKind::mesh) {
    if (auto problem = check_mesh(shape, needs_volume)) return problem;
  } else if (shape.kind != ShapeKind::compound && !shape.parts.empty()) {
    return Problem{"parts", "only a compound or a mesh has parts; set parts = []"};
  }
  return check_parts(shape.parts, needs_volume);
}

}  // namespace impactlab::scene
