#include "impactlab/fracture/world/shapes.hpp"

#include <btBulletCollisionCommon.h>

#include <algorithm>
#include <numbers>

#include "impactlab/fracture/cut/sources.hpp"

namespace impactlab::fracture::detail {
namespace {

/// Bullet's own 40 mm would be thicker than most pieces. In metres.
constexpr double piece_margin = 5e-4;

/// The turn that takes Y to one of Bullet's up axes.
Pose upright(int axis) {
  const Mat3 axes(1);
  return {{axes[(axis + 2) % 3], axes[axis], axes[(axis + 1) % 3]}};
}

class ShapeReader : btTriangleCallback {
 public:
  ShapeReader(double unit, int segments, const std::optional<Aabb>& region)
      : unit_(unit), segments_(segments), region_(region) {}

  void add(const btCollisionShape& shape, const Pose& pose) {
    if (shape.isCompound()) {
      const auto& compound = static_cast<const btCompoundShape&>(shape);
      for (int i = 0; i < compound.getNumChildShapes(); ++i)
        add(*compound.getChildShape(i), pose * to_si(compound.getChildTransform(i), unit_));
      return;
    }
    btVector3 low;
    btVector3 high;
    shape.getAabb(btTransform::getIdentity(), low, high);
    Aabb box{to_si(low, unit_), to_si(high, unit_)};
    if (region_) {
      const Aabb wanted = region_->placed(pose.inverse());
      if (!wanted.overlaps(box, 0)) return;
      box = wanted;
    }
    if (shape.isConvex()) {
      add_convex(static_cast<const btConvexShape&>(shape), pose);
    } else if (shape.isConcave()) {
      mesh_pose_ = pose;
      static_cast<const btConcaveShape&>(shape).processAllTriangles(
          this, to_game(box.low - 0.01, unit_), to_game(box.high + 0.01, unit_));
    }
  }

  ShapeGeometry found;

 private:
  void processTriangle(btVector3* corners, int /*part*/, int /*index*/) override {
    const auto first = static_cast<int>(found.mesh.vertices.size());
    for (int i = 0; i < 3; ++i) found.mesh.vertices.push_back(mesh_pose_(to_si(corners[i], unit_)));
    found.mesh.triangles.emplace_back(first, first + 1, first + 2);
  }

  void add_solid(Solid solid, const Pose& pose) {
    solid.convex = true;
    for (Face& face : solid.faces) face.triangle = 0;
    solid.move(pose);
    found.convex.push_back(std::move(solid));
  }

  void add_convex(const btConvexShape& shape, const Pose& pose) {
    switch (shape.getShapeType()) {
      case BOX_SHAPE_PROXYTYPE: {
        const btVector3 half = static_cast<const btBoxShape&>(shape).getHalfExtentsWithMargin();
        return add_solid(solid_of(geometry::box_polyhedron(to_si(half, 2 * unit_))), pose);
      }
      case SPHERE_SHAPE_PROXYTYPE: {
        const double radius = static_cast<const btSphereShape&>(shape).getRadius() * unit_;
        return add_solid(smooth_solid_of(geometry::sphere_mesh(radius, segments_)), pose);
      }
      case CAPSULE_SHAPE_PROXYTYPE: {
        const auto& capsule = static_cast<const btCapsuleShape&>(shape);
        return add_solid(
            smooth_solid_of(geometry::capsule_mesh(capsule.getRadius() * unit_,
                                                   2 * unit_ * capsule.getHalfHeight(), segments_)),
            pose * upright(capsule.getUpAxis()));
      }
      case CYLINDER_SHAPE_PROXYTYPE: {
        const auto& cylinder = static_cast<const btCylinderShape&>(shape);
        const double height = 2 * unit_ * cylinder.getHalfExtentsWithMargin()[cylinder.getUpAxis()];
        return add_solid(smooth_solid_of(geometry::cylinder_mesh(cylinder.getRadius() * unit_,
                                                                 height, segments_)),
                         pose * upright(cylinder.getUpAxis()));
      }
      default:
        if (const auto hull = geometry::convex_hull(surface_points(shape)))
          add_solid(solid_of(*hull), pose);
    }
  }

  std::vector<Vec3> surface_points(const btConvexShape& shape) const {
    std::vector<Vec3> points;
    if (shape.isPolyhedral() && shape.getShapeType() != CONVEX_TRIANGLEMESH_SHAPE_PROXYTYPE) {
      const auto& polyhedron = static_cast<const btPolyhedralConvexShape&>(shape);
      for (int i = 0; i < polyhedron.getNumVertices(); ++i) {
        btVector3 corner;
        polyhedron.getVertex(i, corner);
        points.push_back(to_si(corner, unit_));
      }
      return points;
    }
    for (const Vec3& direction : geometry::sphere_mesh(1, segments_).vertices)
      points.push_back(
          to_si(shape.localGetSupportingVertexWithoutMargin(to_game(direction)), unit_));
    return points;
  }

  double unit_;
  int segments_;
  std::optional<Aabb> region_;
  Pose mesh_pose_;
};

}  // namespace

ShapeGeometry geometry_of(const btCollisionShape& shape, double unit, int segments,
                          const std::optional<Aabb>& region) {
  ShapeReader reader(unit, segments, region);
  reader.add(shape, {});
  return std::move(reader.found);
}

std::shared_ptr<btCollisionShape> hull_shape(const Cell& cell, const Pose& frame, double inset,
                                             double unit) {
  const Vec3 scale = max(1.0 - 2 * inset / cell.lengths, 0.9);
  const Pose into_frame = frame.inverse();
  // Bullet's classes have an aligned `new`, which make_shared would pass over.
  std::shared_ptr<btConvexHullShape> hull(new btConvexHullShape);
  for (const Vec3& point : hull_points(cell.solid, inset > 0 ? 48 : 256)) {
    const Vec3 shrunk =
        cell.mass.center + cell.axes * ((point - cell.mass.center) * cell.axes * scale);
    hull->addPoint(to_game(into_frame(shrunk), unit), false);
  }
  hull->setMargin(static_cast<btScalar>(piece_margin / unit));
  hull->recalcLocalAabb();
  return hull;
}

}  // namespace impactlab::fracture::detail
