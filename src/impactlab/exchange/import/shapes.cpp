#include "impactlab/exchange/import/shapes.hpp"

#include <BulletCollision/BroadphaseCollision/btBroadphaseProxy.h>
#include <fmt/core.h>
#include <glm/gtc/constants.hpp>

#include <cmath>

#include "impactlab/scene/validation.hpp"

namespace impactlab::exchange::bullet_file {
namespace {

using scene::ShapeKind;

constexpr double bullet_margin = 0.04;
constexpr int deepest_nesting = 32;
constexpr int round_segments = 24;
constexpr double least_plane_width = 200;
constexpr double plane_thickness = 2;

/// What a shape costs besides its points, counted in points.
constexpr std::size_t shape_cost = 16;

/// The btCollisionShapeData that every shape's struct starts with.
Record base_of(const Record& shape) {
  if (shape.has("m_trimeshShapeData")) return shape["m_trimeshShapeData"]["m_collisionShapeData"];
  if (shape.has("m_convexInternalShapeData")) {
    return shape["m_convexInternalShapeData"]["m_collisionShapeData"];
  }
  return shape.has("m_collisionShapeData") ? shape["m_collisionShapeData"] : shape;
}

struct Convex {
  explicit Convex(const Record& shape)
      : data(shape.has("m_convexInternalShapeData") ? shape["m_convexInternalShapeData"] : shape),
        scale(data.vector("m_localScaling")),
        margin(data.number("m_collisionMargin")) {}

  /// A hull never sets these, so they are read only on demand.
  glm::dvec3 dimensions() const { return data.vector("m_implicitShapeDimensions"); }

  Record data;
  glm::dvec3 scale;
  double margin;
};

int axis_of(const Record& shape, std::string_view member) {
  const int axis = shape.integer(member);
  if (axis < 0 || axis > 2) throw DamagedFile("a shape has no such axis");
  return axis;
}

glm::dquat turning_y_to(const glm::dvec3& direction) {
  return {glm::dvec3(0, 1, 0), direction};
}

Transform along(int axis) {
  glm::dvec3 direction(0);
  direction[axis] = 1;
  return {.rotation = turning_y_to(direction)};
}

std::optional<double> unless_usual(double margin, double usual) {
  if (std::abs(margin - usual) <= 1e-5 * usual) return std::nullopt;
  return tidy(margin);
}

/// Boxes and cylinders keep their margin inside, and Bullet narrows it on small ones.
std::optional<double> inward_margin(double margin, const glm::dvec3& half) {
  return unless_usual(margin, std::min({bullet_margin, half.x / 10, half.y / 10, half.z / 10}));
}

glm::dvec3 on_circle(int segment, int segments) {
  const double angle = glm::two_pi<double>() * segment / segments;
  return {std::cos(angle), 0, std::sin(angle)};
}

Piece cone(const Convex& convex, int axis) {
  const glm::dvec3 size = convex.dimensions() * convex.scale;
  const double radius = (size[(axis + 1) % 3] + size[(axis + 2) % 3]) / 2;
  const glm::dvec3 tip(0, size[axis] / 2, 0);
  const glm::dquat turn = along(axis).rotation;
  std::vector points{turn * tip};
  for (int segment = 0; segment < round_segments; ++segment) {
    points.push_back(turn * (radius * on_circle(segment, round_segments) - tip));
  }
  return hull_piece(std::move(points), convex.margin);
}

Piece multi_sphere(const Convex& convex, const std::vector<Record>& spheres, const Note& note) {
  if (spheres.empty()) throw DamagedFile("a multi-sphere shape lacks its spheres");
  const glm::dvec3 first = spheres.front().vector("m_pos") * convex.scale;
  const glm::dvec3 last = spheres.back().vector("m_pos") * convex.scale;
  const double radius = spheres.front().number("m_radius");
  if (spheres.size() <= 2 && radius == spheres.back().number("m_radius") &&
      convex.scale == glm::dvec3(convex.scale.x)) {
    scene::Shape shape{.kind = ShapeKind::sphere, .radius = tidy(radius * convex.scale.x)};
    if (first == last) return {shape, {first}};
    shape.kind = ShapeKind::capsule;
    shape.height = tidy(glm::distance(first, last));
    return {shape, {(first + last) / 2.0, turning_y_to(glm::normalize(last - first))}};
  }
  note("its multi-sphere shape became a hull with flat faces");
  constexpr int rings = 6;
  std::vector<glm::dvec3> points;
  for (const Record& sphere : spheres) {
    for (int ring = 0; ring <= rings; ++ring) {
      const glm::dvec3 tilt = on_circle(ring, 2 * rings);
      for (int segment = 0; segment < (ring % rings == 0 ? 1 : 2 * rings); ++segment) {
        const glm::dvec3 normal = tilt.z * on_circle(segment, 2 * rings) + glm::dvec3(0, tilt.x, 0);
        points.push_back((sphere.vector("m_pos") + sphere.number("m_radius") * normal) *
                         convex.scale);
      }
    }
  }
  return hull_piece(std::move(points), 0.001);
}

std::vector<Record> either(const Record& record, std::string_view first, std::string_view second) {
  std::vector<Record> found = record.follow(first);
  return found.empty() ? record.follow(second) : found;
}

std::vector<int> indices_of(const Record& part) {
  std::vector<int> indices;
  for (const Record& triplet : either(part, "m_3indices16", "m_3indices8")) {
    for (std::size_t corner = 0; corner < 3; ++corner) {
      indices.push_back(triplet.integer("m_values", corner));
    }
  }
  if (!indices.empty()) return indices;
  for (const Record& index : either(part, "m_indices32", "m_indices16")) {
    indices.push_back(index.integer("m_value"));
  }
  return indices;
}

std::string name_of_unsaved(int type) {
  switch (type) {
    case TERRAIN_SHAPE_PROXYTYPE:
      return "a height field";
    case CONVEX_TRIANGLEMESH_SHAPE_PROXYTYPE:
      return "a convex triangle mesh";
    case UNIFORM_SCALING_SHAPE_PROXYTYPE:
      return "a uniform-scaling shape";
    case EMPTY_SHAPE_PROXYTYPE:
      return "an empty shape";
    default:
      return fmt::format("a shape of Bullet's type {}", type);
  }
}

}  // namespace

double tidy(double value) {
  constexpr double rounding = 1.5e-7;  // a little over single precision's last bit
  if (std::abs(value) < 1e-9) return 0;
  for (int digits = 6;; ++digits) {
    const double shorter = std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
    if (digits == 8 || std::abs(shorter - value) <= rounding * std::abs(value)) return shorter;
  }
}

glm::dvec3 tidy(const glm::dvec3& vector) {
  return {tidy(vector.x), tidy(vector.y), tidy(vector.z)};
}

scene::Placement to_placement(const Transform& transform) {
  scene::Placement placement{.position = tidy(transform.position)};
  const glm::dquat& turn = transform.rotation;
  const glm::dvec3 axis(turn.x, turn.y, turn.z);
  if (glm::length(axis) < 1e-7) return placement;
  // Angles are easier to read, where a few digits of them say the same.
  const glm::dvec3 degrees = glm::round(glm::degrees(glm::eulerAngles(turn)) * 100.0) / 100.0;
  const glm::dquat error = glm::conjugate(scene::from_degrees(degrees)) * turn;
  if (glm::length(glm::dvec3(error.x, error.y, error.z)) < 2e-7) {
    placement.rotation = degrees + 0.0;  // no negative zeros
  } else {
    placement.orientation = glm::dvec4(tidy(axis), tidy(turn.w));
  }
  return placement;
}

Piece box_piece(const glm::dvec3& half, double margin) {
  return {{.kind = ShapeKind::box, .size = tidy(2.0 * half)}, {}, inward_margin(margin, half)};
}

Piece cylinder_piece(double radius, double height, int axis, double margin) {
  return {{.kind = ShapeKind::cylinder, .radius = tidy(radius), .height = tidy(height)},
          along(axis),
          inward_margin(margin, {radius, height / 2, radius})};
}

Piece capsule_piece(double radius, double height, int axis) {
  return {{.kind = ShapeKind::capsule, .radius = tidy(radius), .height = tidy(height)},
          along(axis)};
}

Piece hull_piece(std::vector<glm::dvec3> points, double margin) {
  for (glm::dvec3& point : points) point = tidy(point);
  return {{.kind = ShapeKind::hull, .points = std::move(points)},
          {},
          unless_usual(margin, bullet_margin)};
}

Piece plane_piece(const glm::dvec3& normal, double constant, double reach, const Note& note) {
  if (glm::length(normal) < 0.5) throw DamagedFile("a plane has no normal");
  const double width = std::max(least_plane_width, std::ceil(4 * reach));
  note(fmt::format("its endless plane became a box {} m wide", width));
  const glm::dvec3 up = glm::normalize(normal);
  return {{.kind = ShapeKind::box, .size = {width, plane_thickness, width}},
          {up * (constant - plane_thickness / 2), turning_y_to(up)}};
}

std::vector<Piece> ShapeReader::read(std::uint64_t address, const Note& note) {
  std::vector<Piece> pieces;
  add(address, {}, 0, pieces, note);
  return pieces;
}

void ShapeReader::add(std::uint64_t address, const Transform& transform, int depth,
                      std::vector<Piece>& pieces, const Note& note) {
  const Chunk* chunk = file_.chunk_at(address);
  if (chunk == nullptr) {
    note("its shape is not in the file");
    return;
  }
  if (depth > deepest_nesting) throw DamagedFile("a compound shape contains itself");
  spend(shape_cost);
  const Record record = file_.record(*chunk);
  const int type = base_of(record).integer("m_shapeType");
  if (type == COMPOUND_SHAPE_PROXYTYPE) {
    const auto children = record.follow("m_childShapePtr");
    spend(children.size());
    for (const Record& child : children) {
      add(child.address("m_childShape"), transform * child.transform("m_transform"), depth + 1,
          pieces, note);
    }
  } else if (std::optional<Piece> piece = read_piece(record, type, note)) {
    spend(piece->shape.points.size());
    piece->transform = transform * piece->transform;
    pieces.push_back(std::move(*piece));
  }
}

std::optional<Piece> ShapeReader::read_piece(const Record& record, int type, const Note& note) {
  switch (type) {
    case BOX_SHAPE_PROXYTYPE: {
      const Convex convex(record);
      return box_piece(convex.dimensions() + convex.margin, convex.margin);
    }
    case SPHERE_SHAPE_PROXYTYPE: {
      const Convex convex(record);
      const double radius = convex.data["m_implicitShapeDimensions"].number("m_floats");
      return Piece{{.kind = ShapeKind::sphere, .radius = tidy(radius * convex.scale.x)}};
    }
    case CAPSULE_SHAPE_PROXYTYPE: {
      const glm::dvec3 half = Convex(record).dimensions();
      const int axis = axis_of(record, "m_upAxis");
      return capsule_piece(half[(axis + 2) % 3], 2 * half[axis], axis);
    }
    case CYLINDER_SHAPE_PROXYTYPE: {
      const Convex convex(record);
      const glm::dvec3 half = convex.dimensions() + convex.margin;
      const int axis = axis_of(record, "m_upAxis");
      return cylinder_piece(half[axis == 0 ? 1 : 0], 2 * half[axis], axis, convex.margin);
    }
    case CONE_SHAPE_PROXYTYPE:
      note(fmt::format("its cone became a hull of {} sides", round_segments));
      return cone(Convex(record), axis_of(record, "m_upIndex"));
    case MULTI_SPHERE_SHAPE_PROXYTYPE:
      return multi_sphere(Convex(record), record.follow("m_localPositionArrayPtr"), note);
    case CONVEX_HULL_SHAPE_PROXYTYPE: {
      const Convex convex(record);
      std::vector<glm::dvec3> points;
      for (const Record& point :
           either(record, "m_unscaledPointsFloatPtr", "m_unscaledPointsDoublePtr")) {
        points.push_back(point.vector() * convex.scale);
      }
      return hull_piece(std::move(points), convex.margin);
    }
    case STATIC_PLANE_PROXYTYPE:
      return plane_piece(record.vector("m_planeNormal"), record.number("m_planeConstant"), reach_,
                         note);
    case TRIANGLE_MESH_SHAPE_PROXYTYPE: {
      const Record mesh = record["m_meshInterface"];
      return Piece{read_mesh(mesh, mesh.vector("m_scaling")),
                   {},
                   unless_usual(record.number("m_collisionMargin"), 0)};
    }
    case SCALED_TRIANGLE_MESH_SHAPE_PROXYTYPE: {
      const Record mesh = record["m_trimeshShapeData"]["m_meshInterface"];
      return Piece{read_mesh(mesh, mesh.vector("m_scaling") * record.vector("m_localScaling"))};
    }
    case GIMPACT_SHAPE_PROXYTYPE:
      if (!record.has("m_meshInterface")) break;
      return Piece{read_mesh(record["m_meshInterface"], record.vector("m_localScaling"))};
    default:
      break;
  }
  note("Bullet does not save the geometry of " + name_of_unsaved(type));
  return std::nullopt;
}

scene::Shape ShapeReader::read_mesh(const Record& mesh, const glm::dvec3& scale) {
  scene::Shape shape{.kind = ShapeKind::mesh};
  for (const Record& part : mesh.follow("m_meshPartsPtr")) {
    const auto vertices = either(part, "m_vertices3f", "m_vertices3d");
    const std::vector<int> indices = indices_of(part);
    spend(1 + vertices.size() / 2 + indices.size() / 3);
    const int first = static_cast<int>(shape.vertices.size());
    for (const Record& vertex : vertices) shape.vertices.push_back(tidy(vertex.vector() * scale));
    const auto exists = [&](int index) { return index >= 0 && index < std::ssize(vertices); };
    if (indices.size() % 3 != 0 || !std::ranges::all_of(indices, exists)) {
      throw DamagedFile("a triangle names a vertex that its mesh lacks");
    }
    for (std::size_t at = 0; at < indices.size(); at += 3) {
      shape.triangles.push_back(first + glm::ivec3(indices[at], indices[at + 1], indices[at + 2]));
    }
  }
  return shape;
}

void ShapeReader::spend(std::size_t elements) {
  spent_ += elements;
  if (spent_ > 2 * scene::max_triangles) {
    throw std::runtime_error(
        fmt::format("its shapes exceed what a scene holds, {} triangles", scene::max_triangles));
  }
}

}  // namespace impactlab::exchange::bullet_file
