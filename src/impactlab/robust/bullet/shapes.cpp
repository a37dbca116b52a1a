#include "impactlab/robust/bullet/shapes.hpp"

#include <BulletCollision/CollisionShapes/btBox2dShape.h>
#include <BulletCollision/CollisionShapes/btBoxShape.h>
#include <BulletCollision/CollisionShapes/btCapsuleShape.h>
#include <BulletCollision/CollisionShapes/btCompoundShape.h>
#include <BulletCollision/CollisionShapes/btConeShape.h>
#include <BulletCollision/CollisionShapes/btConvex2dShape.h>
#include <BulletCollision/CollisionShapes/btConvexTriangleMeshShape.h>
#include <BulletCollision/CollisionShapes/btCylinderShape.h>
#include <BulletCollision/CollisionShapes/btMultiSphereShape.h>
#include <BulletCollision/CollisionShapes/btSphereShape.h>
#include <BulletCollision/CollisionShapes/btStaticPlaneShape.h>
#include <BulletCollision/CollisionShapes/btUniformScalingShape.h>
#include <BulletCollision/Gimpact/btGImpactShape.h>

#include <bit>
#include <cstring>

#include "impactlab/robust/bullet/convert.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr double plane_half_size = 1e6;
constexpr int cone_sides = 96;
constexpr int surface_samples = 400;

class TriangleCollector : public btTriangleCallback {
 public:
  TriangleCollector(const Pose& pose, double unit, std::vector<Facet>& triangles)
      : pose_(pose), unit_(unit), triangles_(triangles) {}

  void processTriangle(btVector3* corner, int part, int index) override {
    const Triangle triangle{pose_(from_bullet(corner[0], unit_)),
                            pose_(from_bullet(corner[1], unit_)),
                            pose_(from_bullet(corner[2], unit_))};
    const Vec3 area = cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
    if (square(area) > 1e-24) triangles_.push_back({triangle, {part, index}});
  }

 private:
  const Pose& pose_;
  double unit_;
  std::vector<Facet>& triangles_;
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

  void find_triangles(const Aabb& region, std::vector<Facet>& triangles) const override {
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
  if (shape.getShapeType() == CONVEX_TRIANGLEMESH_SHAPE_PROXYTYPE) {
    struct Corners : btInternalTriangleIndexCallback {
      explicit Corners(std::vector<Vec3>& list) : points(list) {}
      void internalProcessTriangleIndex(btVector3* corner, int /*part*/, int /*index*/) override {
        for (int i = 0; i < 3; ++i) points.push_back(from_bullet(corner[i]));
      }
      std::vector<Vec3>& points;
    } corners(points);
    const btVector3 far = to_bullet(Vec3(BT_LARGE_FLOAT));
    static_cast<const btConvexTriangleMeshShape&>(shape)
        .getMeshInterface()
        ->InternalProcessAllTriangles(&corners, -far, far);
  } else if (shape.isPolyhedral()) {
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

/// The hull of the spheres, rounded by the smallest of them.
Convex make_multi_sphere(const btMultiSphereShape& shape, const Pose& pose, double scale) {
  constexpr int sphere_samples = 200;
  const Vec3 stretch = from_bullet(shape.getLocalScaling());
  double rounding = infinity;
  for (int i = 0; i < shape.getSphereCount(); ++i) {
    rounding =
        std::min(rounding, shape.getSphereRadius(i) * std::min({stretch.x, stretch.y, stretch.z}));
  }
  std::vector<Vec3> points;
  for (int i = 0; i < shape.getSphereCount(); ++i) {
    const Vec3 excess = stretch * double{shape.getSphereRadius(i)} - rounding;
    for (int k = 0; k < (excess == Vec3(0) ? 1 : sphere_samples); ++k) {
      points.push_back(pose((from_bullet(shape.getSpherePosition(i)) * stretch +
                             spiral_direction(k, sphere_samples) * excess) *
                            scale));
    }
  }
  return make_hull(points, rounding * scale);
}

struct Builder {
  const ColliderOptions& options;
  double unit = options.unit;
  std::vector<Convex> pieces;
  Collider::Meshes meshes;

  void add(const btCollisionShape& shape, const Pose& pose) {
    const int type = shape.getShapeType();
    if (shape.isCompound()) {
      add_children(static_cast<const btCompoundShape&>(shape), pose);
    } else if (shape.isConvex()) {
      add_convex(static_cast<const btConvexShape&>(shape), pose, unit, options.ignored_margin);
    } else if (type == STATIC_PLANE_PROXYTYPE) {
      add_plane(static_cast<const btStaticPlaneShape&>(shape), pose);
    } else if (type == SDF_SHAPE_PROXYTYPE) {
      options.on_distance_field();
    } else if (type == GIMPACT_SHAPE_PROXYTYPE &&
               static_cast<const btGImpactShapeInterface&>(shape).getGImpactShapeType() ==
                   CONST_GIMPACT_COMPOUND_SHAPE) {
      add_children(static_cast<const btGImpactCompoundShape&>(shape), pose);
    } else if (shape.isConcave() && type != EMPTY_SHAPE_PROXYTYPE) {
      add_mesh(static_cast<const btConcaveShape&>(shape), pose);
    }
  }

  template <class Compound>
  void add_children(const Compound& compound, const Pose& pose) {
    for (int i = 0; i < compound.getNumChildShapes(); ++i) {
      const std::size_t first = pieces.size();
      add(*compound.getChildShape(i), pose * from_bullet(compound.getChildTransform(i), unit));
      for (Convex& piece : std::span(pieces).subspan(first)) {
        if (piece.feature.index < 0) piece.feature.index = i;
      }
    }
  }

  /// `scale` takes the shape's numbers to metres.
  void add_convex(const btConvexShape& shape, const Pose& pose, double scale,
                  double ignored_margin) {
    const double full_margin = shape.getMargin() * scale;
    const double margin = full_margin > ignored_margin * (1 + 1e-6) ? full_margin : 0;
    const auto add_box = [&](const btVector3& half_extents) {
      const Vec3 half = from_bullet(half_extents, scale);
      const double rounding = std::min({margin, half.x / 2, half.y / 2, half.z / 2});
      pieces.push_back(make_box(pose, half - rounding, rounding));
    };
    switch (shape.getShapeType()) {
      case SPHERE_SHAPE_PROXYTYPE:
        pieces.push_back(
            make_sphere(pose.origin, static_cast<const btSphereShape&>(shape).getRadius() * scale));
        return;
      case BOX_SHAPE_PROXYTYPE:
        return add_box(static_cast<const btBoxShape&>(shape).getHalfExtentsWithMargin());
      case BOX_2D_SHAPE_PROXYTYPE: {
        // Its depth is often given as zero.
        btVector3 half = static_cast<const btBox2dShape&>(shape).getHalfExtentsWithMargin();
        half.setZ(std::max(half.z(), btScalar{CONVEX_DISTANCE_MARGIN}));
        return add_box(half);
      }
      case CAPSULE_SHAPE_PROXYTYPE: {
        const auto& capsule = static_cast<const btCapsuleShape&>(shape);
        const Vec3 half = pose.basis[capsule.getUpAxis()] * (capsule.getHalfHeight() * scale);
        pieces.push_back(
            make_rod(pose.origin - half, pose.origin + half, capsule.getRadius() * scale, 0));
        return;
      }
      case CYLINDER_SHAPE_PROXYTYPE: {
        const auto& cylinder = static_cast<const btCylinderShape&>(shape);
        const int up = cylinder.getUpAxis();
        const Vec3 half = pose.basis[up] * (cylinder.getHalfExtentsWithMargin()[up] * scale);
        pieces.push_back(
            make_rod(pose.origin - half, pose.origin + half, 0, cylinder.getRadius() * scale));
        return;
      }
      case MULTI_SPHERE_SHAPE_PROXYTYPE:
        if (const auto& spheres = static_cast<const btMultiSphereShape&>(shape);
            spheres.getSphereCount() > 0) {
          pieces.push_back(make_multi_sphere(spheres, pose, scale));
        }
        return;
      case UNIFORM_SCALING_SHAPE_PROXYTYPE: {
        const auto& scaled = static_cast<const btUniformScalingShape&>(shape);
        const double factor = scaled.getUniformScalingFactor();
        return add_convex(*scaled.getChildShape(), pose, scale * factor, ignored_margin * factor);
      }
      case CONVEX_2D_SHAPE_PROXYTYPE: {
        // A flat hull has no other thickness than its margin.
        const btConvexShape& child = *static_cast<const btConvex2dShape&>(shape).getChildShape();
        return add_convex(child, pose, scale,
                          child.getShapeType() == BOX_SHAPE_PROXYTYPE ? ignored_margin : 0);
      }
      default:
        std::vector<Vec3> points = outline_points(shape);
        for (Vec3& point : points) point = pose(point * scale);
        // In a Minkowski sum or a shape of the game's own, the margin may be a sphere's radius.
        const bool has_outline =
            shape.isPolyhedral() || shape.getShapeType() == CONE_SHAPE_PROXYTYPE;
        if (!points.empty())
          pieces.push_back(make_hull(points, has_outline ? margin : full_margin));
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
    if (!options.dynamic && shape.getShapeType() != GIMPACT_SHAPE_PROXYTYPE) {
      meshes.push_back(std::move(mesh));
      return;
    }
    std::vector<Facet> triangles;
    mesh->find_triangles(mesh->aabb(), triangles);
    for (const Facet& facet : triangles) {
      pieces.emplace_back(Convex{.feature = facet.feature}).assign(facet.corners);
    }
  }
};

/// Bullet keeps no count of the calls of `updateChildTransform`.
std::uint64_t digest_of(const btCompoundShape& compound) {
  std::uint64_t digest = compound.getUpdateRevision();
  for (int i = 0; i < compound.getNumChildShapes(); ++i) {
    std::array<std::uint64_t, sizeof(btTransform) / 8> words;
    std::memcpy(words.data(), static_cast<const void*>(&compound.getChildTransform(i)),
                sizeof words);
    for (const std::uint64_t word : words) digest = std::rotl(digest, 7) + word;
    const btCollisionShape& child = *compound.getChildShape(i);
    if (child.isCompound()) digest += digest_of(static_cast<const btCompoundShape&>(child));
  }
  return digest;
}

}  // namespace

ShapeSignature ShapeSignature::of(const btCollisionShape& shape) {
  ShapeSignature signature{.shape = &shape, .type = shape.getShapeType()};
  shape.getAabb(btTransform::getIdentity(), signature.low, signature.high);
  signature.low.setW(0);
  signature.high.setW(0);
  if (shape.isCompound()) {
    const auto& compound = static_cast<const btCompoundShape&>(shape);
    signature.parts = compound.getNumChildShapes();
    signature.places = digest_of(compound);
  } else if (shape.isPolyhedral()) {
    signature.parts = static_cast<const btPolyhedralConvexShape&>(shape).getNumVertices();
  }
  return signature;
}

Collider make_collider(const btCollisionShape& shape, const ColliderOptions& options) {
  Builder builder{options};
  builder.add(shape, {});
  return {std::move(builder.pieces), std::move(builder.meshes)};
}

}  // namespace impactlab::robust::detail
