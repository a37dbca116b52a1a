#include "impactlab/capture/shapes.hpp"

#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <btBulletCollisionCommon.h>

#include <algorithm>
#include <set>

#include "impactlab/capture/bullet_access.hpp"

namespace impactlab::capture::detail {
namespace {

constexpr int deepest_nesting = 32;

struct TerrainMembers : btHeightfieldTerrainShape {
  static auto columns() { return &TerrainMembers::m_heightStickWidth; }
  static auto rows() { return &TerrainMembers::m_heightStickLength; }
  static auto vertex() { return &TerrainMembers::getVertex; }

  /// With Y up, and every cell cut along Bullet's usual diagonal.
  static bool is_plain(const btHeightfieldTerrainShape& terrain) {
    return terrain.*&TerrainMembers::m_upAxis == 1 &&
           !(terrain.*&TerrainMembers::m_flipQuadEdges) &&
           !(terrain.*&TerrainMembers::m_useDiamondSubdivision) &&
           !(terrain.*&TerrainMembers::m_useZigzagSubdivision) &&
           terrain.getLocalScaling().x() > 0 && terrain.getLocalScaling().z() > 0;
  }
};

/// Gathers triangles into a mesh, and joins the corners that coincide.
class Welder : public btTriangleCallback {
 public:
  Welder(Shape& shape, float unit) : shape_(shape), unit_(unit) {}

  void processTriangle(btVector3* corners, int /*part*/, int /*index*/) override {
    if (shape_.triangles.size() <= most_triangles)
      shape_.triangles.push_back({index(corners[0]), index(corners[1]), index(corners[2])});
  }

 private:
  struct Hash {
    std::size_t operator()(const Vector& point) const { return checksum(bytes_of(point)); }
  };

  std::uint32_t index(const btVector3& corner) {
    const auto [entry, is_new] = indices_.try_emplace(
        to_vector(corner, unit_), static_cast<std::uint32_t>(shape_.points.size()));
    if (is_new) shape_.points.push_back(entry->first);
    return entry->second;
  }

  Shape& shape_;
  float unit_;
  std::unordered_map<Vector, std::uint32_t, Hash> indices_;
};

void describe_mesh(const btConcaveShape& concave, float unit, Shape& shape) {
  btVector3 low;
  btVector3 high;
  concave.getAabb(btTransform::getIdentity(), low, high);
  const btVector3 room = (high - low).absolute() + btVector3(1, 1, 1);
  Welder welder(shape, unit);
  if (concave.getShapeType() == TRIANGLE_MESH_SHAPE_PROXYTYPE) {
    // In the game's own order, and without the tree, which need not be built yet.
    static_cast<const btTriangleMeshShape&>(concave).btTriangleMeshShape::processAllTriangles(
        &welder, low - room, high + room);
  } else {
    concave.processAllTriangles(&welder, low - room, high + room);
  }
  if (shape.triangles.size() > most_triangles) shape = {.head = shape.head};
  if (!shape.triangles.empty()) shape.head.kind = ShapeKind::mesh;
}

void describe_terrain(const btHeightfieldTerrainShape& terrain, float unit, Shape& shape) {
  if (!TerrainMembers::is_plain(terrain)) return describe_mesh(terrain, unit, shape);
  const int columns = terrain.*TerrainMembers::columns();
  const int rows = terrain.*TerrainMembers::rows();
  if (std::min(columns, rows) < 2) return;
  shape.head.kind = ShapeKind::heightfield;
  shape.head.size = to_vector(terrain.getLocalScaling() * btVector3(1, 0, 1), unit);
  shape.head.columns = static_cast<std::uint32_t>(columns);
  shape.heights.reserve(static_cast<std::size_t>(columns) * rows);
  for (int z = 0; z < rows; ++z) {
    for (int x = 0; x < columns; ++x) {
      btVector3 vertex;
      (terrain.*TerrainMembers::vertex())(x, z, vertex);
      shape.heights.push_back(to_float(vertex.y(), unit));
    }
  }
}

/// A polyhedron by its corners, and any other convex shape by points of its outer surface.
void describe_hull(const btConvexShape& convex, float unit, Shape& shape) {
  shape.head.kind = ShapeKind::hull;
  if (convex.isPolyhedral()) {
    const auto& polyhedron = static_cast<const btPolyhedralConvexShape&>(convex);
    shape.points.resize(polyhedron.getNumVertices());
    for (int i = 0; i < polyhedron.getNumVertices(); ++i) {
      btVector3 corner;
      polyhedron.getVertex(i, corner);
      shape.points[i] = to_vector(corner, unit);
    }
    if (!shape.points.empty()) return;
  }
  constexpr int rings = 8;
  for (int ring = 0; ring <= rings; ++ring) {
    const btScalar tilt = SIMD_PI * static_cast<btScalar>(ring) / rings;
    for (int segment = 0; segment < (ring % rings == 0 ? 1 : 2 * rings); ++segment) {
      const btScalar turn = SIMD_PI * static_cast<btScalar>(segment) / rings;
      const btVector3 way(btSin(tilt) * btCos(turn), btCos(tilt), btSin(tilt) * btSin(turn));
      shape.points.push_back(to_vector(convex.localGetSupportingVertex(way), unit));
    }
  }
  shape.head.margin = 0;
}

void describe_round(ShapeKind kind, btScalar radius, btScalar height, int axis, float unit,
                    Shape& shape) {
  shape.head.kind = kind;
  shape.head.size = {to_float(radius, unit), to_float(height, unit), 0};
  shape.head.axis = static_cast<std::uint32_t>(axis);
}

}  // namespace

Fingerprint fingerprint(const btCollisionShape& shape) {
  Fingerprint print{.type = shape.getShapeType()};
  if (shape.isSoftBody()) return print;
  btVector3 low;
  btVector3 high;
  shape.getAabb(btTransform::getIdentity(), low, high);
  print.low = to_vector(low);
  print.high = to_vector(high);
  print.margin = to_float(shape.getMargin());
  if (print.type == CONVEX_HULL_SHAPE_PROXYTYPE) {
    print.parts = static_cast<const btConvexHullShape&>(shape).getNumPoints();
  } else if (print.type == STATIC_PLANE_PROXYTYPE) {
    const auto& plane = static_cast<const btStaticPlaneShape&>(shape);
    print.low = to_vector(plane.getPlaneNormal());
    print.high[0] = to_float(plane.getPlaneConstant());
  } else if (shape.isCompound()) {
    // Moving a child leaves the revision as it is.
    constexpr int most_watched = 16;
    const auto& compound = static_cast<const btCompoundShape&>(shape);
    print.parts = compound.getUpdateRevision();
    for (int i = 0; i < std::min(compound.getNumChildShapes(), most_watched); ++i)
      print.parts =
          31 * print.parts + checksum(bytes_of(to_pose(compound.getChildTransform(i), 1)));
  }
  return print;
}

Shape ShapeTable::describe(const btCollisionShape& source, Encoder& changes, int depth) {
  Shape shape{.head = {.bullet_type = source.getShapeType()}};
  if (source.isSoftBody() || depth > deepest_nesting) return shape;
  shape.head.margin = to_float(source.getMargin(), unit_);
  const auto add_child = [&](const btCollisionShape& child, const Pose& pose, const Vector& scale) {
    shape.head.kind = ShapeKind::compound;
    shape.children.push_back({id_of(child, changes, depth + 1), pose, scale});
  };
  switch (source.getShapeType()) {
    case BOX_SHAPE_PROXYTYPE:
      shape.head.kind = ShapeKind::box;
      shape.head.size =
          to_vector(static_cast<const btBoxShape&>(source).getHalfExtentsWithMargin(), 2 * unit_);
      break;
    case SPHERE_SHAPE_PROXYTYPE:
      describe_round(ShapeKind::sphere, static_cast<const btSphereShape&>(source).getRadius(), 0, 1,
                     unit_, shape);
      break;
    case CAPSULE_SHAPE_PROXYTYPE: {
      const auto& capsule = static_cast<const btCapsuleShape&>(source);
      describe_round(ShapeKind::capsule, capsule.getRadius(), 2 * capsule.getHalfHeight(),
                     capsule.getUpAxis(), unit_, shape);
      break;
    }
    case CYLINDER_SHAPE_PROXYTYPE: {
      const auto& cylinder = static_cast<const btCylinderShape&>(source);
      describe_round(ShapeKind::cylinder, cylinder.getRadius(),
                     2 * cylinder.getHalfExtentsWithMargin()[cylinder.getUpAxis()],
                     cylinder.getUpAxis(), unit_, shape);
      break;
    }
    case STATIC_PLANE_PROXYTYPE: {
      const auto& plane = static_cast<const btStaticPlaneShape&>(source);
      shape.head.kind = ShapeKind::plane;
      shape.head.size = to_vector(plane.getPlaneNormal());
      shape.head.offset = to_float(plane.getPlaneConstant(), unit_);
      break;
    }
    case COMPOUND_SHAPE_PROXYTYPE: {
      const auto& compound = static_cast<const btCompoundShape&>(source);
      for (int i = 0; i < compound.getNumChildShapes(); ++i) {
        add_child(*compound.getChildShape(i), to_pose(compound.getChildTransform(i), unit_),
                  {1, 1, 1});
      }
      break;
    }
    case SCALED_TRIANGLE_MESH_SHAPE_PROXYTYPE:
      add_child(*static_cast<const btScaledBvhTriangleMeshShape&>(source).getChildShape(), {},
                to_vector(source.getLocalScaling()));
      break;
    case UNIFORM_SCALING_SHAPE_PROXYTYPE: {
      const auto& scaled = static_cast<const btUniformScalingShape&>(source);
      const float factor = to_float(scaled.getUniformScalingFactor());
      add_child(*scaled.getChildShape(), {}, {factor, factor, factor});
      break;
    }
    case TERRAIN_SHAPE_PROXYTYPE:
      describe_terrain(static_cast<const btHeightfieldTerrainShape&>(source), unit_, shape);
      break;
    default:
      if (source.isConvex()) describe_hull(static_cast<const btConvexShape&>(source), unit_, shape);
      if (source.isConcave())
        describe_mesh(static_cast<const btConcaveShape&>(source), unit_, shape);
  }
  return shape;
}

Id ShapeTable::id_of(const btCollisionShape& source, Encoder& changes, int depth) {
  const Fingerprint print = fingerprint(source);
  // Another shape with the same bounds may have taken the address. Only meshes, which are slow to
  // read, are given the benefit of that doubt.
  const bool is_mesh = source.isConcave() && print.type != SCALED_TRIANGLE_MESH_SHAPE_PROXYTYPE;
  const auto known = known_.find(&source);
  if (known != known_.end() && same_bits(known->second.print, print)) return known->second.id;

  Shape shape = describe(source, changes, depth);
  Encoder content;
  content.put_shape(shape);
  const Digest digest{static_cast<std::uint32_t>(content.size()), checksum(content.bytes()),
                      checksum(content.bytes().subspan(1))};
  const auto [alike, is_new] = by_content_.try_emplace(digest, next_);
  if (is_new) {
    shape.head.id = next_++;
    changes.put_shape(shape);
    Entry& entry = entries_[shape.head.id] = {digest};
    entry.children.reserve(shape.children.size());
    for (const Shape::Child& child : shape.children) entry.children.push_back(child.shape);
  }
  if (is_mesh) known_[&source] = {print, alike->second};
  return alike->second;
}

void ShapeTable::distrust(const btCollisionShape& shape) {
  known_.erase(&shape);
}

void ShapeTable::keep_only(std::vector<Id> used, Encoder& changes) {
  std::set<Id> kept;
  while (!used.empty()) {
    const Id id = used.back();
    used.pop_back();
    const std::vector<Id>& children = entries_.at(id).children;
    if (kept.insert(id).second) used.insert(used.end(), children.begin(), children.end());
  }
  for (const auto& [id, entry] : entries_) {
    if (kept.contains(id)) continue;
    changes.put(Change::forget_shape, id);
    by_content_.erase(entry.digest);
  }
  std::erase_if(entries_, [&](const auto& entry) { return !kept.contains(entry.first); });
  std::erase_if(known_, [&](const auto& known) { return !kept.contains(known.second.id); });
  crowd_ = std::max(least_crowd, 2 * (entries_.size() + known_.size()));
}

}  // namespace impactlab::capture::detail
