#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "impactlab/frame/body.hpp"
#include "impactlab/geometry/mass.hpp"
#include "impactlab/geometry/polyhedron.hpp"
#include "impactlab/scene/heightfield.hpp"
#include "impactlab/scene/mesh_source.hpp"

namespace impactlab::scene {

struct Fields;
struct Part;
struct Problem;

/// Degrees about the fixed X, then Y, then Z axes.
glm::dquat from_degrees(const glm::dvec3& angles);

struct Placement {
  glm::dvec3 position{0};
  std::optional<glm::dvec3> rotation;     ///< Degrees.
  std::optional<glm::dvec4> orientation;  ///< A quaternion, x y z w.

  glm::dquat quaternion() const;
};

enum class ShapeKind : std::uint8_t {
  sphere,
  box,
  capsule,
  cylinder,
  hull,
  mesh,
  compound,
  heightfield
};

enum class MassFrom : std::uint8_t { mesh, collider };

struct Shape {
  ShapeKind kind = ShapeKind::box;
  double radius = 0.5;
  double height = 1;
  glm::dvec3 size{1};
  std::vector<glm::dvec3> points;
  /// A mesh. Static and kinematic bodies collide with its triangles; a dynamic body collides as
  /// its `parts` if it has any, or else as its hull, and is drawn as the mesh.
  std::vector<glm::dvec3> vertices;
  std::vector<glm::ivec3> triangles;
  std::vector<Part> parts;
  MeshSource source;
  MeshSource resolved;  ///< What `vertices`, `triangles` and `parts` were last made from.
  Heightfield field;
  MeshFacts facts;
  /// How a mesh file is drawn, if that takes more than `vertices` and `triangles`.
  std::shared_ptr<const frame::Model> art;
  MassFrom mass_from = MassFrom::mesh;
};

struct Part {
  Shape shape;
  Placement placement;
};

/// The exact properties of what a closed mesh encloses, or else of the solid that a moving body of
/// this shape collides as.
geometry::MassProperties mass_properties(const Shape& shape);

/// Whether those differ from the properties of what it collides as.
bool has_own_mass(const Shape& shape);

/// Visits a shape, const or not, and then each of its parts' shapes.
void for_each_shape(auto& shape, const auto& visit) {
  visit(shape);
  for (auto& part : shape.parts) for_each_shape(part.shape, visit);
}

/// A convex shape as a polyhedron, round ones with `segments` sides; a mesh's hull; nothing for a
/// compound or a height field.
std::optional<geometry::Polyhedron> polyhedron(const Shape& shape, int segments);

void describe(Placement& placement, Fields& fields);
void describe(Shape& shape, Fields& fields);
void describe(Part& part, Fields& fields);

/// The problem's key is relative to the shape's table.
std::optional<Problem> find_problem(const Placement& placement);
std::optional<Problem> find_problem(const Shape& shape, bool needs_volume);

}  // namespace impactlab::scene
