#include "impactlab/robust/collision/collider.hpp"

#include <BulletCollision/CollisionShapes/btBoxShape.h>
#include <BulletCollision/CollisionShapes/btCapsuleShape.h>
#include <BulletCollision/CollisionShapes/btCompoundShape.h>
#include <BulletCollision/CollisionShapes/btConeShape.h>
#include <BulletCollision/CollisionShapes/btCylinderShape.h>
#include <BulletCollision/CollisionShapes/btSphereShape.h>
#include <BulletCollision/CollisionShapes/btStaticPlaneShape.h>

#include <numbers>

namespace impactlab::robust::detail {
namespace {

constexpr double least_half_thickness = 5e-4;
constexpr double plane_half_size = 1e4;
constexpr int cone_sides = 96;
constexpr int surface_samples = 400;

class TriangleCollector : public btTriangleCallback {
 public:
  TriangleCollector(const Pose& pose, std::vector<Triangle>& triangles)
      : pose_(pose), triangles_(triangles) {}

  void processTriangle(btVector3* corner, int /*part*/, int /*index*/) override {
    const Triangle triangle{pose_(from_bullet(corner[0])), pose_(from_bullet(corner[1])),
                            pose_(from_bullet(corner[2]))};
    const Vec3 area = cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
    if (square(area) > 1e-24) triangles_.push_back(triangle);
  }

 private:
  const Pose& pose_;
  std::vector<Triangle>& triangles_;
};

Box local_box(const btCollisionShape& shape) {
  btVector3 low;
  btVector3 high;
  shape.getAabb(btTransform::getIdentity(), low, high);
  return {from_bullet(low), from_bullet(high)};
}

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
    const double golden_angle = std::numbers::pi * (3 - std::sqrt(5.0));
    for (int i = 0; i < surface_samples; ++i) {
      const double y = 1 - 2.0 * i / (surface_samples - 1);
      const Vec3 direction = turn({0, golden_angle * i, 0}) * Vec3(std::sqrt(1 - y * y), y, 0);
      points.push_back(
          from_bullet(shape.localGetSupportingVertexWithoutMargin(to_bullet(direction))));
    }
  }
  return points;
}

struct Builder {
  Collider& collider;
  bool dynamic;
  bool exact_surfaces;

  void add(const btCollisionShape& shape, const Pose& pose) {
    if (shape.isCompound()) {
      const auto& compound = static_cast<const btCompoundShape&>(shape);
      for (int i = 0; i < compound.getNumChildShapes(); ++i) {
        add(*compound.getChildShape(i), pose * from_bullet(compound.getChildTransform(i)));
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
    std::vector<Convex>& pieces = collider.pieces;
    const double margin = exact_surfaces ? 0 : shape.getMargin();
    switch (shape.getShapeType()) {
      case SPHERE_SHAPE_PROXYTYPE:
        pieces.push_back(
            make_sphere(pose.origin, static_cast<const btSphereShape&>(shape).getRadius()));
        return;
      case BOX_SHAPE_PROXYTYPE: {
        const Vec3 half =
            from_bullet(static_cast<const btBoxShape&>(shape).getHalfExtentsWithMargin());
        const double rounding = std::min({margin, half.x / 2, half.y / 2, half.z / 2});
        pieces.push_back(make_box(pose, half - rounding, rounding));
        return;
      }
      case CAPSULE_SHAPE_PROXYTYPE: {
        const auto& capsule = static_cast<const btCapsuleShape&>(shape);
        const Vec3 half = pose.basis[capsule.getUpAxis()] * double{capsule.getHalfHeight()};
        pieces.push_back(make_rod(pose.origin - half, pose.origin + half, capsule.getRadius(), 0));
        return;
      }
      case CYLINDER_SHAPE_PROXYTYPE: {
        const auto& cylinder = static_cast<const btCylinderShape&>(shape);
        const int up = cylinder.getUpAxis();
        const Vec3 half = pose.basis[up] * double{cylinder.getHalfExtentsWithMargin()[up]};
        pieces.push_back(make_rod(pose.origin - half, pose.origin + half, 0, cylinder.getRadius()));
        return;
      }
      default:
        std::vector<Vec3> points = outline_points(shape);
        for (Vec3& point : points) point = pose(point);
        if (!points.empty()) pieces.push_back(make_hull(points, margin));
    }
  }

  void add_plane(const btStaticPlaneShape& plane, const Pose& pose) {
    const Vec3 normal = normalize(from_bullet(plane.getPlaneNormal()));
    const Vec3 along = perpendicular(normal);
    const Pose block{Mat3(normal, along, cross(normal, along)),
                     normal * (plane.getPlaneConstant() - plane_half_size)};
    collider.pieces.push_back(make_box(pose * block, Vec3(plane_half_size), 0));
  }

  void add_mesh(const btConcaveShape& mesh, const Pose& pose) {
    const Box box = local_box(mesh);
    // Reading a GImpact shape is not safe from several threads.
    if (!dynamic && mesh.getShapeType() != GIMPACT_SHAPE_PROXYTYPE) {
      collider.meshes.push_back({&mesh, pose});
      collider.box = collider.box.joined(box.placed(pose));
      return;
    }
    std::vector<Triangle> triangles;
    TriangleCollector collector(pose, triangles);
    mesh.processAllTriangles(&collector, to_bullet(box.low), to_bullet(box.high));
    for (const Triangle& triangle : triangles) collider.pieces.emplace_back().assign(triangle);
  }
};

void include(Collider& collider, const Vec3& point, double disc_radius, double rounding) {
  const double core = length(point) + disc_radius;
  collider.core_radius = std::max(collider.core_radius, core);
  collider.radius = std::max(collider.radius, core + rounding);
  const Vec3 from_axes = sqrt(max(square(point) - point * point, 0.0)) + disc_radius;
  collider.reach_from_axes = max(collider.reach_from_axes, from_axes);
}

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

Collider::Collider(const btCollisionShape& shape, bool dynamic, bool exact_surfaces) {
  Builder{*this, dynamic, exact_surfaces}.add(shape, {});
  if (!meshes.empty()) include(*this, max(abs(box.low), abs(box.high)), 0, 0);
  half_thickness = meshes.empty() && !pieces.empty() ? infinity : 0;
  std::vector<Box> boxes;
  for (const Convex& piece : pieces) {
    boxes.push_back(piece.box);
    box = box.joined(piece.box);
    half_thickness = std::min(half_thickness, piece.half_thickness);
    has_discs = has_discs || piece.disc_radius > 0;
    for (const Vec3& vertex : piece.vertices) {
      include(*this, vertex, piece.disc_radius, piece.radius);
    }
  }
  if (pieces.empty() && meshes.empty()) box = {Vec3(0), Vec3(0)};
  half_thickness = std::max(half_thickness, least_half_thickness);
  tree.build(boxes);
  if (is_convex() && length(cross(pieces[0].center, pieces[0].axis)) < 1e-6 * radius) {
    symmetry_axis = pieces[0].axis;
  }
}

Box Collider::box_at(const Pose& pose) const {
  constexpr std::size_t most_vertices = 32;
  if (!is_convex() || has_discs || pieces[0].vertices.size() > most_vertices) {
    return box.placed(pose);
  }
  Box tight;
  for (const Vec3& vertex : pieces[0].vertices) tight = tight.joined(pose(vertex));
  return tight.grown(pieces[0].radius);
}

void Collider::find_triangles(const Box& region, std::vector<Triangle>& triangles) const {
  triangles.clear();
  for (const Mesh& mesh : meshes) {
    const Box local = region.placed(Pose{}.seen_from(mesh.pose));
    TriangleCollector collector(mesh.pose, triangles);
    mesh.shape->processAllTriangles(&collector, to_bullet(local.low), to_bullet(local.high));
  }
}

}  // namespace impactlab::robust::detail
