#include "impactlab/robust/ray_cast.hpp"

#include <BulletCollision/BroadphaseCollision/btDbvt.h>
#include <BulletCollision/CollisionShapes/btBvhTriangleMeshShape.h>
#include <BulletCollision/CollisionShapes/btCompoundShape.h>
#include <BulletCollision/CollisionShapes/btConvexShape.h>
#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <BulletCollision/CollisionShapes/btStaticPlaneShape.h>
#include <glm/common.hpp>
#include <glm/matrix.hpp>

#include <algorithm>

#include "impactlab/robust/ray_convex.hpp"

namespace impactlab::robust {
namespace {

using glm::dvec3;
using rays::Line;
using rays::narrow;
using rays::widen;

/// One ray on its way through a shape and its children.
class Cast {
 public:
  explicit Cast(const RayVisitor& visit,
                double ignored_margin = std::numeric_limits<double>::infinity())
      : visit_(visit), ignored_margin_(ignored_margin) {}

  void against(const btCollisionShape& shape, const Line& line) {
    if (shape.isConvex()) {
      if (const auto passage =
              pass_through(static_cast<const btConvexShape&>(shape), line, ignored_margin_)) {
        enter(*passage, line);
      }
    } else if (shape.isCompound()) {
      against_children(static_cast<const btCompoundShape&>(shape), line);
    } else if (shape.getShapeType() == STATIC_PLANE_PROXYTYPE) {
      const auto& plane = static_cast<const btStaticPlaneShape&>(shape);
      rays::Passage passage;
      if (passage.clip(line, widen(plane.getPlaneNormal()), plane.getPlaneConstant())) {
        enter(passage, line);
      }
    } else if (shape.isConcave() && shape.getShapeType() != EMPTY_SHAPE_PROXYTYPE) {
      against_triangles(static_cast<const btConcaveShape&>(shape), line);
    }
  }

  void against(const btCollisionShape& shape, const btTransform& pose, const Line& line) {
    const btMatrix3x3& basis = pose.getBasis();
    // Bullet's rows, read as columns, give the inverse rotation.
    const glm::dmat3 inward(widen(basis[0]), widen(basis[1]), widen(basis[2]));
    const glm::dmat3 outer = outward_;
    outward_ = outer * glm::transpose(inward);
    against(shape, {inward * (line.origin - widen(pose.getOrigin())), inward * line.direction});
    outward_ = outer;
  }

 private:
  /// How deep a ray may start and still count as on the surface: shapes and poses are in single
  /// precision, so a point that was meant to be on it is off by their rounding.
  static double skin(const Line& line) { return 1e-6 + 2e-7 * glm::length(line.origin); }

  /// Covers the rounding of the boxes that Bullet's trees are searched with.
  static btVector3 padding(const Line& line) {
    return narrow(dvec3(1e-4 + 1e-6 * (glm::length(line.origin) + glm::length(line.direction))));
  }

  void report(RayHit hit) {
    if (!(hit.fraction <= limit_)) return;
    hit.normal = glm::normalize(outward_ * hit.normal);
    if (hit.index < 0) hit.index = child_;
    limit_ = std::min(limit_, visit_(hit));
  }

  void enter(const rays::Passage& passage, const Line& line) {
    // A ray that runs along a face, as a wheel's may along its car, is in or out only by rounding.
    const double approach = -glm::dot(passage.normal, line.direction);
    if (approach < std::min(1e-4, 1e-3 * glm::length(line.direction))) return;
    const double depth = -passage.entry * approach;
    // The second test tells a ray that heads in from one that leaves a thin or round solid.
    if (passage.entry < 0 && !(depth <= skin(line) && passage.exit > -passage.entry)) return;
    report({std::max(passage.entry, 0.0), passage.exit, passage.normal});
  }

  /// Edges count as inside, to within rounding, so no ray slips between triangles or past a corner.
  void cross(const btVector3* corners, int part, int index, const Line& line) {
    const dvec3 a = widen(corners[0]) - line.origin;
    const dvec3 b = widen(corners[1]) - line.origin;
    const dvec3 c = widen(corners[2]) - line.origin;
    const dvec3 sides(glm::dot(line.direction, glm::cross(a, b)),
                      glm::dot(line.direction, glm::cross(b, c)),
                      glm::dot(line.direction, glm::cross(c, a)));
    const double rounding =
        1e-15 * glm::length(line.direction) * (glm::dot(a, a) + glm::dot(b, b) + glm::dot(c, c));
    if (std::min({sides.x, sides.y, sides.z}) < -rounding &&
        std::max({sides.x, sides.y, sides.z}) > rounding) {
      return;
    }
    const dvec3 normal = glm::cross(b - a, c - a);
    const double climb = glm::dot(normal, line.direction);
    if (climb == 0) return;
    const double height = -glm::dot(normal, a);
    const bool back_face = climb > 0;
    const bool on_surface = std::abs(height) <= skin(line) * glm::length(normal);
    if (on_surface ? back_face : height * climb > 0) return;
    const double fraction = std::max(-height / climb, 0.0);
    report({fraction, fraction, back_face ? -normal : normal, back_face, part, index});
  }

  void against_triangles(const btConcaveShape& shape, const Line& line) {
    struct Each : btTriangleCallback {
      Each(Cast& owner, const Line& ray) : cast(owner), line(ray) {}
      void processTriangle(btVector3* corners, int part, int index) override {
        cast.cross(corners, part, index, line);
      }
      Cast& cast;
      const Line& line;
    } each(*this, line);

    const btVector3 from = narrow(line.origin);
    const btVector3 to = narrow(line.origin + line.direction);
    const btVector3 pad = padding(line);
    if (shape.getShapeType() == TRIANGLE_MESH_SHAPE_PROXYTYPE && from.distance2(to) > 0) {
      // Bullet's walk along a ray changes nothing, but is not declared const.
      auto& mesh = static_cast<btBvhTriangleMeshShape&>(const_cast<btConcaveShape&>(shape));
      mesh.performConvexcast(&each, from, to, -pad, pad);
      return;
    }
#if BT_BULLET_VERSION >= 289
    // The box of a slanted ray holds far more cells than the ray crosses.
    constexpr btScalar few_cells = 2;
    const btVector3 cells = ((to - from) / shape.getLocalScaling()).absolute();
    if (shape.getShapeType() == TERRAIN_SHAPE_PROXYTYPE) {
      const auto& field = static_cast<const btHeightfieldTerrainShape&>(shape);
      const int up = field.getUpAxis();
      if (std::min(cells[(up + 1) % 3], cells[(up + 2) % 3]) > few_cells) {
        return field.performRaycast(&each, from, to);
      }
    }
#endif
    const btDbvtVolume box = box_around(line);
    shape.processAllTriangles(&each, box.Mins(), box.Maxs());
  }

  static btDbvtVolume box_around(const Line& line) {
    const dvec3 end = line.origin + line.direction;
    return btDbvtVolume::FromMM(narrow(glm::min(line.origin, end)) - padding(line),
                                narrow(glm::max(line.origin, end)) + padding(line));
  }

  void against_child(const btCompoundShape& compound, int index, const Line& line) {
    child_ = index;
    against(*compound.getChildShape(index), compound.getChildTransform(index), line);
  }

  void against_children(const btCompoundShape& compound, const Line& line) {
    const btDbvt* tree = compound.getDynamicAabbTree();
    if (tree != nullptr && compound.getNumChildShapes() > 1) {
      descend(compound, *tree->m_root, box_around(line), line);
      return;
    }
    for (int index = 0; index < compound.getNumChildShapes(); ++index) {
      against_child(compound, index, line);
    }
  }

  void descend(const btCompoundShape& compound, const btDbvtNode& node, const btDbvtVolume& box,
               const Line& line) {
    if (!Intersect(node.volume, box)) return;
    if (node.isleaf()) {
      against_child(compound, node.dataAsInt, line);
      return;
    }
    for (const btDbvtNode* child : node.childs) descend(compound, *child, box, line);
  }

  const RayVisitor& visit_;
  double ignored_margin_;
  double limit_ = 1;
  glm::dmat3 outward_{1};  ///< From the present shape's axes to the caller's.
  int child_ = -1;
};

}  // namespace

void cast_ray(const btCollisionShape& shape, const dvec3& from, const dvec3& to,
              const RayVisitor& visit) {
  if (glm::distance(from, to) > 0) Cast(visit).against(shape, {from, to - from});
}

void cast_ray(const btCollisionShape& shape, const btTransform& pose, const dvec3& from,
              const dvec3& to, const RayVisitor& visit, double ignored_margin) {
  if (glm::distance(from, to) > 0)
    Cast(visit, ignored_margin).against(shape, pose, {from, to - from});
}

std::optional<RayHit> cast_ray(const btCollisionShape& shape, const dvec3& from, const dvec3& to) {
  std::optional<RayHit> nearest;
  cast_ray(shape, from, to, [&nearest](const RayHit& hit) {
    nearest = hit;
    return hit.fraction;
  });
  return nearest;
}

}  // namespace impactlab::robust
