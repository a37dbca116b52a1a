#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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
};

struct Part {
  Shape shape;
  Placement placement;
};

/// The exact properties of the solid that a moving body of this shape collides as.
geometry::MassProperties mass_properties(const Shape& shape);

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
