#include "impactlab/robust/bullet/shapes.hpp"

#include <BulletCollision/CollisionShapes/btBoxShape.h>
#include <BulletCollision/CollisionShapes/btCapsuleShape.h>
#include <BulletCollision/CollisionShapes/btCompoundShape.h>
#include <BulletCollision/CollisionShapes/btConeShape.h>
#include <BulletCollision/CollisionShapes/btCylinderShape.h>
#include <BulletCollision/CollisionShapes/btSphereShape.h>
#include <BulletCollision/CollisionShapes/btStaticPlaneShape.h>

#include "impactlab/robust/bullet/convert.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr double plane_half_size = 1e4;
constexpr int cone_sides = 96;
constexpr int surface_samples = 400;

class TriangleCollector : public btTriangleCallback {
 public:
  TriangleCollector(const Pose& pose, double unit, std::vector<Triangle>& triangles)
      : pose_(pose), unit_(unit), triangles_(triangles) {}

  void processTriangle(btVector3* corner, int /*part*/, int /*index*/) override {
    const Triangle triangle{pose_(from_bullet(corner[0], unit_)),
                            pose_(from_bullet(corner[1], unit_)),
                            pose_(from_bullet(corner[2], unit_))};
    const Vec3 area = cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
    if (square(area) > 1e-24) triangles_.push_back(triangle);
  }

 private:
  const Pose& pose_;
  double unit_;
  std::vector<Triangle>& triangles_;
};

class ConcaveMesh : public TriangleMesh {
 public:
  ConcaveMesh(const btConcaveShape& shape, const Pose& pose, double unit)
      : shape_(shape), pose_(pose), unit_(unit) {}

  Aabb aabb() const override {
    btVector3 low;
    btVector3 high;
    shape_.getAabb(btTransform::getIdentity(), low, high);
    return Aabb{from_bullet(low, unit_), from_bullet(high, unit_)}.placed(pose_);
  }

  void find_triangles(const Aabb& region, std::vector<Triangle>& triangles) const override {
    const Aabb local = region.placed(Pose{}.seen_from(pose_));
    TriangleCollector collector(pose_, unit_, triangles);
    shape_.processAllTriangles(&collector, to_bullet(local.low, unit_),
                               to_bullet(local.high, unit_));
  }

 private:
  const btConcaveShape& shape_;
  Pose pose_;
  double unit_;
};

/// The corners of a polyhedron, or else points spread over the surface.
std::vector<Vec3> outline_points(const btConvexShape& shape) {
  std::vector<Vec3> points;
  if (shape.isPolyhedral()) {
    const auto& polyhedron = static_cast<const btPolyhedralConvexShape&>(shape);
    for (int i = 0; i < polyhedron.getNumVertices(); ++i) {
      btVector3 corner;
      polyhedron.getVertex(i, corner);
      points.push_back(from_bullet(corner));
    }
  } else if (shape.getShapeType() == CONE_SHAPE_PROXYTYPE) {
    const auto& cone = static_cast<const btConeShape&>(shape);
    const Vec3 up = Mat3(1)[cone.getConeUpIndex()];
    const Vec3 tip = up * (cone.getHeight() / 2.0);
    const Vec3 spoke = perpendicular(up) * double{cone.getRadius()};
    points.push_back(tip);
    for (int i = 0; i < cone_sides; ++i) {
      points.push_back(turn(up * (2 * std::numbers::pi * i / cone_sides)) * spoke - tip);
    }
  } else {
    for (int i = 0; i < surface_samples; ++i) {
      const Vec3 direction = spiral_direction(i, surface_samples);
      points.push_back(
          from_bullet(shape.localGetSupportingVertexWithoutMargin(to_bullet(direction))));
    }
  }
  return points;
}

struct Builder {
  bool dynamic;
  bool exact_surfaces;
  double unit;
  std::vector<Convex> pieces;
  Collider::Meshes meshes;

  void add(const btCollisionShape& shape, const Pose& pose) {
    if (shape.isCompound()) {
      const auto& compound = static_cast<const btCompoundShape&>(shape);
      for (int i = 0; i < compound.getNumChildShapes(); ++i) {
        add(*compound.getChildShape(i), pose * from_bullet(compound.getChildTransform(i), unit));
      }
    } else if (shape.isConvex()) {
      add_convex(static_cast<const btConvexShape&>(shape), pose);
    } else if (shape.getShapeType() == STATIC_PLANE_PROXYTYPE) {
      add_plane(static_cast<const btStaticPlaneShape&>(shape), pose);
    } else if (shape.isConcave() && shape.getShapeType() != EMPTY_SHAPE_PROXYTYPE) {
      add_mesh(static_cast<const btConcaveShape&>(shape), pose);
    }
  }

  void add_convex(const btConvexShape& shape, const Pose& pose) {
    const double margin = exact_surfaces ? 0 : shape.getMargin() * unit;
    switch (shape.getShapeType()) {
      case SPHERE_SHAPE_PROXYTYPE:
        pieces.push_back(
            make_sphere(pose.origin, static_cast<const btSphereShape&>(shape).getRadius() * unit));
        return;
      case BOX_SHAPE_PROXYTYPE: {
        const Vec3 half =
            from_bullet(static_cast<const btBoxShape&>(shape).getHalfExtentsWithMargin(), unit);
        const double rounding = std::min({margin, half.x / 2, half.y / 2, half.z / 2});
        pieces.push_back(make_box(pose, half - rounding, rounding));
        return;
      }
      case CAPSULE_SHAPE_PROXYTYPE: {
        const auto& capsule = static_cast<const btCapsuleShape&>(shape);
        const Vec3 half = pose.basis[capsule.getUpAxis()] * (capsule.getHalfHeight() * unit);
        pieces.push_back(
            make_rod(pose.origin - half, pose.origin + half, capsule.getRadius() * unit, 0));
        return;
      }
      case CYLINDER_SHAPE_PROXYTYPE: {
        const auto& cylinder = static_cast<const btCylinderShape&>(shape);
        const int up = cylinder.getUpAxis();
        const Vec3 half = pose.basis[up] * (cylinder.getHalfExtentsWithMargin()[up] * unit);
        pieces.push_back(
            make_rod(pose.origin - half, pose.origin + half, 0, cylinder.getRadius() * unit));
        return;
      }
      default:
        std::vector<Vec3> points = outline_points(shape);
        for (Vec3& point : points) point = pose(point * unit);
        if (!points.empty()) pieces.push_back(make_hull(points, margin));
    }
  }

  void add_plane(const btStaticPlaneShape& plane, const Pose& pose) {
    const Vec3 normal = normalize(from_bullet(plane.getPlaneNormal()));
    const Vec3 along = perpendicular(normal);
    const Pose block{Mat3(normal, along, cross(normal, along)),
                     normal * (plane.getPlaneConstant() * unit - plane_half_size)};
    pieces.push_back(make_box(pose * block, Vec3(plane_half_size), 0));
  }

  void add_mesh(const btConcaveShape& shape, const Pose& pose) {
    auto mesh = std::make_unique<ConcaveMesh>(shape, pose, unit);
    // Reading a GImpact shape is not safe from several threads.
    if (!dynamic && shape.getShapeType() != GIMPACT_SHAPE_PROXYTYPE) {
      meshes.push_back(std::move(mesh));
      return;
    }
    std::vector<Triangle> triangles;
    mesh->find_triangles(mesh->aabb(), triangles);
    for (const Triangle& triangle : triangles) pieces.emplace_back().assign(triangle);
  }
};

}  // namespace

ShapeSignature ShapeSignature::of(const btCollisionShape& shape) {
  ShapeSignature signature{.shape = &shape, .type = shape.getShapeType()};
  shape.getAabb(btTransform::getIdentity(), signature.low, signature.high);
  signature.low.setW(0);
  signature.high.setW(0);
  if (shape.isCompound()) {
    signature.revision = static_cast<const btCompoundShape&>(shape).getUpdateRevision();
  } else if (shape.isPolyhedral()) {
    signature.revision = static_cast<const btPolyhedralConvexShape&>(shape).getNumVertices();
  }
  return signature;
}

Collider make_collider(const btCollisionShape& shape, bool dynamic, bool exact_surfaces,
                       double unit) {
  Builder builder{dynamic, exact_surfaces, unit};
  builder.add(shape, {});
  return {std::move(builder.pieces), std::move(builder.meshes)};
}

}  // namespace impactlab::robust::detail
