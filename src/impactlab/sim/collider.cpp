#include "impactlab/sim/collider.hpp"

#include <BulletCollision/CollisionShapes/btBoxShape.h>
#include <BulletCollision/CollisionShapes/btBvhTriangleMeshShape.h>
#include <BulletCollision/CollisionShapes/btCapsuleShape.h>
#include <BulletCollision/CollisionShapes/btCompoundShape.h>
#include <BulletCollision/CollisionShapes/btConvexHullShape.h>
#include <BulletCollision/CollisionShapes/btCylinderShape.h>
#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <BulletCollision/CollisionShapes/btSphereShape.h>
#include <BulletCollision/CollisionShapes/btTriangleMesh.h>

#include "impactlab/sim/convert.hpp"

namespace impactlab::sim {
namespace {

using scene::ShapeKind;

/// Bullet's compressed tree has 21 bits for a triangle's number.
constexpr std::size_t max_quantized_triangles = 1U << 21U;

std::unique_ptr<btCollisionShape> make_hull(std::span<const glm::dvec3> points,
                                            const glm::dvec3& origin,
                                            const std::optional<double>& margin) {
  auto hull = std::make_unique<btConvexHullShape>();
  for (const glm::dvec3& point : points) hull->addPoint(to_bullet(point - origin), false);
  // The cached box includes the margin, so that comes first.
  if (margin) hull->setMargin(to_bullet(*margin));
  hull->recalcLocalAabb();
  return hull;
}

}  // namespace

btScalar height_limit(const scene::Heightfield& field) {
  double limit = 0;
  for (const std::vector<double>& row : field.heights) {
    for (const double height : row) limit = std::max(limit, std::abs(height));
  }
  return to_bullet(limit);
}

bool collides_as_hull(const scene::Shape& shape) {
  return shape.kind == ShapeKind::hull || (shape.kind == ShapeKind::mesh && shape.parts.empty());
}

Collider::Collider(const scene::Shape& shape, const Options& options) : options_(options) {
  const bool moves_points = collides_as_hull(shape) && options.dynamic;
  unwrapped_ =
      &build(shape, btTransform::getIdentity(), moves_points ? options.origin : glm::dvec3{0});
  if (moves_points || options.origin == glm::dvec3{0}) return;
  auto wrapper = std::make_unique<btCompoundShape>();
  wrapper->addChildShape(to_bullet(-options.origin, {1, 0, 0, 0}), unwrapped_);
  shapes_.push_back(std::move(wrapper));
}

Collider::~Collider() = default;

btCollisionShape& Collider::build(const scene::Shape& shape, const btTransform& pose,
                                  const glm::dvec3& hull_origin) {
  std::unique_ptr<btCollisionShape> made = make(shape, pose, hull_origin);
  const bool is_hull = made->getShapeType() == CONVEX_HULL_SHAPE_PROXYTYPE;
  const bool is_boxy = shape.kind == ShapeKind::box || shape.kind == ShapeKind::cylinder;
  if (options_.margin && (is_boxy || made->isConcave()))
    made->setMargin(to_bullet(*options_.margin));
  if (is_hull || made->isConcave()) outward_margin_ = std::max(outward_margin_, made->getMargin());
  if (!options_.dynamic && made->isConvex()) add_solid(shape, pose);
  return *shapes_.emplace_back(std::move(made));
}

std::unique_ptr<btCollisionShape> Collider::make(const scene::Shape& shape, const btTransform& pose,
                                                 const glm::dvec3& hull_origin) {
  switch (shape.kind) {
    case ShapeKind::sphere:
      return std::make_unique<btSphereShape>(to_bullet(shape.radius));
    case ShapeKind::box:
      return std::make_unique<btBoxShape>(to_bullet(shape.size / 2.0));
    case ShapeKind::capsule:
      return std::make_unique<btCapsuleShape>(to_bullet(shape.radius), to_bullet(shape.height));
    case ShapeKind::cylinder:
      return std::make_unique<btCylinderShape>(
          to_bullet(glm::dvec3(shape.radius, shape.height / 2, shape.radius)));
    case ShapeKind::hull:
      return make_hull(shape.points, hull_origin, options_.margin);
    case ShapeKind::mesh:
      if (!options_.dynamic) return make_mesh(shape, pose);
      if (shape.parts.empty())
        return make_hull(scene::polyhedron(shape, 0)->vertices, hull_origin, options_.margin);
      break;
    case ShapeKind::heightfield:
      return make_field(shape.field, pose);
    case ShapeKind::compound:
      break;
  }
  return make_compound(shape.parts, pose);
}

std::unique_ptr<btCollisionShape> Collider::make_mesh(const scene::Shape& mesh,
                                                      const btTransform& pose) {
  btTriangleMesh& triangles = *triangles_.emplace_back(std::make_unique<btTriangleMesh>());
  for (const glm::dvec3& vertex : mesh.vertices)
    triangles.findOrAddVertex(to_bullet(vertex), false);
  for (const glm::ivec3& triangle : mesh.triangles)
    triangles.addTriangleIndices(triangle.x, triangle.y, triangle.z);
  auto shape = std::make_unique<btBvhTriangleMeshShape>(
      &triangles, mesh.triangles.size() < max_quantized_triangles);
  meshes_.push_back({shape.get(), pose});
  return shape;
}

std::unique_ptr<btCollisionShape> Collider::make_field(const scene::Heightfield& field,
                                                       const btTransform& pose) {
  std::vector<btScalar>& heights = heights_.emplace_back();
  for (const std::vector<double>& row : field.heights)
    heights.insert(heights.end(), row.begin(), row.end());
  const btScalar limit = height_limit(field);
  auto shape = std::make_unique<btHeightfieldTerrainShape>(
      field.columns(), field.rows(), heights.data(), 1, -limit, limit, 1, PHY_FLOAT, false);
  shape->setLocalScaling(to_bullet(glm::dvec3(field.spacing.x, 1, field.spacing.y)));
  meshes_.push_back({shape.get(), pose});
  return shape;
}

std::unique_ptr<btCollisionShape> Collider::make_compound(std::span<const scene::Part> parts,
                                                          const btTransform& pose) {
  auto compound = std::make_unique<btCompoundShape>();
  for (const scene::Part& part : parts) {
    const btTransform place = to_bullet(part.placement.position, part.placement.quaternion());
    compound->addChildShape(place, &build(part.shape, pose * place, glm::dvec3{0}));
  }
  return compound;
}

void Collider::add_solid(const scene::Shape& shape, const btTransform& pose) {
  constexpr int segments = 12;
  const std::optional<geometry::Polyhedron> solid = scene::polyhedron(shape, segments);
  if (!solid) return;
  std::vector<geometry::Plane>& planes = solids_.emplace_back();
  for (const std::vector<int>& face : solid->faces) {
    const geometry::Plane plane = geometry::face_plane(*solid, face);
    const glm::dvec3 normal = to_glm(pose.getRotation()) * plane.normal;
    planes.push_back({normal, plane.offset + glm::dot(normal, to_glm(pose.getOrigin()))});
  }
}

}  // namespace impactlab::sim
