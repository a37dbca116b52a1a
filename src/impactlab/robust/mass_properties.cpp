#include <btBulletCollisionCommon.h>

#include <array>
#include <numbers>
#include <vector>

#include "impactlab/geometry/mass.hpp"
#include "impactlab/geometry/polyhedron.hpp"
#include "impactlab/robust/body.hpp"

namespace impactlab::robust {
namespace {

using Solid = geometry::MassProperties;

glm::dvec3 to_glm(const btVector3& v) {
  return {v.x(), v.y(), v.z()};
}

btVector3 to_bullet(const glm::dvec3& v) {
  return {static_cast<btScalar>(v.x), static_cast<btScalar>(v.y), static_cast<btScalar>(v.z)};
}

/// Turns a solid of revolution about Y, centred on that axis, to lie along another.
Solid along(Solid solid, int axis) {
  std::swap(solid.inertia[1][1], solid.inertia[axis][axis]);
  std::swap(solid.center[1], solid.center[axis]);
  return solid;
}

/// Bullet's cone has its origin halfway between base and tip.
Solid cone_mass(double radius, double height) {
  Solid cone{.volume = std::numbers::pi * radius * radius * height / 3,
             .center = {0, -height / 4, 0}};
  cone.inertia[1][1] = 0.3 * cone.volume * radius * radius;
  cone.inertia[0][0] = cone.inertia[1][1] / 2 + 3 * cone.volume * height * height / 80;
  cone.inertia[2][2] = cone.inertia[0][0];
  return cone;
}

Solid hull_mass(const std::vector<glm::dvec3>& points) {
  const auto hull = geometry::convex_hull(points);
  return hull ? geometry::mesh_mass(geometry::triangulate(*hull)) : Solid{};
}

std::vector<glm::dvec3> corners(const btPolyhedralConvexShape& shape) {
  std::vector<glm::dvec3> points;
  for (int i = 0; i < shape.getNumVertices(); ++i) {
    btVector3 corner;
    shape.getVertex(i, corner);
    points.push_back(to_glm(corner));
  }
  return points;
}

/// Points on the surface of any convex shape, enough for its inertia to within 1%.
std::vector<glm::dvec3> surface_points(const btConvexShape& shape) {
  constexpr int count = 2000;
  const double golden_angle = std::numbers::pi * (3 - std::sqrt(5.0));
  std::vector<glm::dvec3> points;
  for (int i = 0; i < count; ++i) {
    const double y = 1 - (2 * i + 1.0) / count;
    const double ring = std::sqrt(1 - y * y);
    const btVector3 direction =
        to_bullet({ring * std::cos(golden_angle * i), y, ring * std::sin(golden_angle * i)});
    // Only a polyhedron's margin lies outside its surface.
    points.push_back(to_glm(shape.isPolyhedral()
                                ? shape.localGetSupportingVertexWithoutMargin(direction)
                                : shape.localGetSupportingVertex(direction)));
  }
  return points;
}

/// Meaningful for a closed mesh only.
Solid mesh_mass(const btConcaveShape& shape) {
  struct Collector : btTriangleCallback {
    geometry::TriangleMesh mesh;
    void processTriangle(btVector3* corner, int /*part*/, int /*index*/) override {
      const int first = static_cast<int>(mesh.vertices.size());
      for (int i = 0; i < 3; ++i) mesh.vertices.push_back(to_glm(corner[i]));
      mesh.triangles.emplace_back(first, first + 1, first + 2);
    }
  } collector;
  btVector3 low;
  btVector3 high;
  shape.getAabb(btTransform::getIdentity(), low, high);
  shape.processAllTriangles(&collector, low, high);
  const Solid solid = geometry::mesh_mass(collector.mesh);
  return solid.volume > 0 ? solid : Solid{};
}

Solid solid_of(const btCollisionShape& shape);

Solid compound_mass(const btCompoundShape& compound) {
  std::vector<Solid> parts;
  for (int i = 0; i < compound.getNumChildShapes(); ++i) {
    const btTransform& place = compound.getChildTransform(i);
    const btQuaternion turn = place.getRotation();
    const Solid part = solid_of(*compound.getChildShape(i));
    if (part.volume <= 0) continue;
    parts.push_back(geometry::transformed(
        part, glm::normalize(glm::dquat(turn.w(), turn.x(), turn.y(), turn.z())),
        to_glm(place.getOrigin())));
  }
  return parts.empty() ? Solid{} : geometry::combined(parts);
}

Solid solid_of(const btCollisionShape& shape) {
  switch (shape.getShapeType()) {
    case SPHERE_SHAPE_PROXYTYPE:
      return geometry::sphere_mass(static_cast<const btSphereShape&>(shape).getRadius());
    case BOX_SHAPE_PROXYTYPE:
      return geometry::box_mass(
          2.0 * to_glm(static_cast<const btBoxShape&>(shape).getHalfExtentsWithMargin()));
    case CAPSULE_SHAPE_PROXYTYPE: {
      const auto& capsule = static_cast<const btCapsuleShape&>(shape);
      return along(geometry::capsule_mass(capsule.getRadius(), 2.0 * capsule.getHalfHeight()),
                   capsule.getUpAxis());
    }
    case CYLINDER_SHAPE_PROXYTYPE: {
      const auto& cylinder = static_cast<const btCylinderShape&>(shape);
      const double height = 2.0 * cylinder.getHalfExtentsWithMargin()[cylinder.getUpAxis()];
      return along(geometry::cylinder_mass(cylinder.getRadius(), height), cylinder.getUpAxis());
    }
    case CONE_SHAPE_PROXYTYPE: {
      const auto& cone = static_cast<const btConeShape&>(shape);
      return along(cone_mass(cone.getRadius(), cone.getHeight()), cone.getConeUpIndex());
    }
    case COMPOUND_SHAPE_PROXYTYPE:
      return compound_mass(static_cast<const btCompoundShape&>(shape));
    case UNIFORM_SCALING_SHAPE_PROXYTYPE: {
      const auto& scaled = static_cast<const btUniformScalingShape&>(shape);
      const double factor = scaled.getUniformScalingFactor();
      Solid solid = solid_of(*scaled.getChildShape());
      const double growth = factor * factor * factor;
      solid.volume *= growth;
      solid.center *= factor;
      solid.inertia *= growth * factor * factor;
      return solid;
    }
    case STATIC_PLANE_PROXYTYPE:
    case TERRAIN_SHAPE_PROXYTYPE:
    case EMPTY_SHAPE_PROXYTYPE:
      return {};
    default:
      break;
  }
  if (shape.isConcave()) return mesh_mass(static_cast<const btConcaveShape&>(shape));
  if (!shape.isConvex()) return {};
  if (shape.isPolyhedral()) {
    const auto points = corners(static_cast<const btPolyhedralConvexShape&>(shape));
    if (!points.empty()) return hull_mass(points);
  }
  return hull_mass(surface_points(static_cast<const btConvexShape&>(shape)));
}

}  // namespace

MassProperties mass_properties(const btCollisionShape& shape) {
  const Solid solid = solid_of(shape);
  MassProperties result;
  if (solid.volume <= 0) {
    // A flat hull still has to turn somehow, so it gets Bullet's estimate.
    if (shape.isConvex() || shape.isCompound())
      shape.calculateLocalInertia(1, result.inertia_per_kg);
    return result;
  }
  const geometry::PrincipalAxes axes = geometry::principal_axes(solid.inertia);
  const btVector3 turn = to_bullet({axes.rotation.x, axes.rotation.y, axes.rotation.z});
  result.volume = solid.volume;
  result.principal_frame = btTransform(
      btQuaternion(turn.x(), turn.y(), turn.z(), static_cast<btScalar>(axes.rotation.w)),
      to_bullet(solid.center));
  result.inertia_per_kg = to_bullet(axes.moments / solid.volume);
  return result;
}

}  // namespace impactlab::robust
