#include "impactlab/robust/rays.hpp"

#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>
#include <btBulletCollisionCommon.h>
#include <glm/geometric.hpp>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "impactlab/geometry/polyhedron.hpp"
#include "impactlab/geometry/random.hpp"
#include "impactlab/robust/ray_cast.hpp"
#include "impactlab/robust/ray_convex.hpp"
#include "support/environment.hpp"

namespace impactlab::robust {
namespace {

using glm::dvec3;
using rays::narrow;
using rays::widen;

/// Negative inside a convex solid, and nowhere more than the distance from its surface.
using Field = std::function<double(const dvec3&)>;

/// Checks rays from afar and from a hair's breadth, inwards and outwards, against a field.
void check_solid(const btCollisionShape& shape, const Field& field, double size,
                 double tolerance = 1e-6) {
  geometry::Random random(3);
  int hits = 0;
  for (int trial = 0; trial < test::trials(400, 20'000); ++trial) {
    const dvec3 from = random.direction() * size * random.uniform(1, 50);
    const dvec3 to = from + 2.0 * (random.in_ball() * size / 2.0 - from);
    // Along a line the field is convex, so a search by thirds finds its least value.
    double low = 0;
    double high = 1;
    const auto at = [&](double share) { return from + share * (to - from); };
    for (int turn = 0; turn < 60; ++turn) {
      const double third = (high - low) / 3;
      if (field(at(low + third)) < field(at(high - third))) {
        high -= third;
      } else {
        low += third;
      }
    }
    if (std::abs(field(at(low))) < 10 * tolerance * size) continue;
    const std::optional<RayHit> hit = cast_ray(shape, from, to);
    ASSERT_EQ(hit.has_value(), field(at(low)) < 0) << trial;
    if (!hit) continue;
    ++hits;
    const dvec3 point = at(hit->fraction);
    ASSERT_LT(hit->fraction, low);
    ASSERT_NEAR(field(point), 0, tolerance * size) << trial;
    ASSERT_NEAR(field(at(hit->exit)), 0, tolerance * size) << trial;
    ASSERT_NEAR(field(point + hit->normal * size * 1e-2), size * 1e-2, size * 1e-4) << trial;

    const dvec3 outside = point + 1e-4 * size * glm::normalize(from - to);
    ASSERT_TRUE(cast_ray(shape, outside, to)) << trial;
    ASSERT_FALSE(cast_ray(shape, outside, from)) << trial;
    if (field(at(low)) < -1e-4) {
      ASSERT_FALSE(cast_ray(shape, at(low), to)) << trial;
    }
  }
  EXPECT_GT(hits, 20);
}

double box_field(const dvec3& point, const dvec3& half) {
  return std::max(
      {std::abs(point.x) - half.x, std::abs(point.y) - half.y, std::abs(point.z) - half.z});
}

TEST(Rays, MeetPrimitivesWhereTheyAreDrawn) {
  check_solid(
      btSphereShape(0.03125F), [](const dvec3& p) { return glm::length(p) - 0.03125; }, 0.1);
  check_solid(
      btBoxShape({2, 0.001F, 1}), [](const dvec3& p) { return box_field(p, {2, 0.001, 1}); }, 4);
  check_solid(
      btCylinderShapeX({1, 0.5F, 0.5F}),
      [](const dvec3& p) { return std::max(std::hypot(p.y, p.z) - 0.5, std::abs(p.x) - 1); }, 2);
  check_solid(
      btCapsuleShape(0.25F, 1),
      [](const dvec3& p) {
        return std::hypot(p.x, std::max(std::abs(p.y) - 0.5, 0.0), p.z) - 0.25;
      },
      1.5);
}

TEST(Rays, MeetOtherConvexShapesByTheirSupport) {
  const btVector3 center(0, 0, 0);
  const btScalar radius = 0.5F;
  check_solid(
      btMultiSphereShape(&center, &radius, 1), [](const dvec3& p) { return glm::length(p) - 0.5; },
      1, 1e-5);
  check_solid(
      btConeShape(0.75F, 1),
      [](const dvec3& p) {
        return std::max(0.8 * std::hypot(p.x, p.z) + 0.6 * (p.y - 0.5), -0.5 - p.y);
      },
      1.5, 1e-5);
}

TEST(Rays, MeetAHullsFacesWithoutItsMargin) {
  geometry::Random random(5);
  for (const dvec3& extent :
       {dvec3(1, 1, 1), dvec3(1, 0.002, 0.7), dvec3(30, 20, 10), dvec3(0.01, 0.01, 0.01)}) {
    std::vector<dvec3> points;
    btConvexHullShape hull;
    for (int index = 0; index < 30; ++index) {
      hull.addPoint(narrow(random.direction() * extent));
      points.push_back(widen(hull.getUnscaledPoints()[index]));
    }
    const geometry::TriangleMesh mesh = geometry::triangulate(*geometry::convex_hull(points));
    std::vector<geometry::Plane> planes;
    for (const glm::ivec3& corners : mesh.triangles) {
      const dvec3& a = mesh.vertices[corners.x];
      const dvec3 normal =
          glm::normalize(glm::cross(mesh.vertices[corners.y] - a, mesh.vertices[corners.z] - a));
      planes.push_back({normal, glm::dot(normal, a)});
    }
    const auto field = [&](const dvec3& point) {
      double most = -1e9;
      for (const auto& [normal, offset] : planes)
        most =
            std::max(most, normal.x * point.x + normal.y * point.y + normal.z * point.z - offset);
      return most;
    };
    check_solid(hull, field, 2 * extent.x);
  }
}

TEST(Rays, HitASymmetricHullThroughItsCornersAndDiagonals) {
  btConvexHullShape cube;
  for (const dvec3& corner : geometry::box_polyhedron(dvec3(2)).vertices)
    cube.addPoint(narrow(corner));
  for (int index = 0; index < 27; ++index) {
    const dvec3 point = glm::ivec3(index % 3, index / 3 % 3, index / 9) - 1;
    if (point == dvec3(0)) continue;
    const std::optional<RayHit> hit = cast_ray(cube, 3.0 * point, -point);
    ASSERT_TRUE(hit) << index;
    EXPECT_NEAR(hit->fraction, 0.5, 1e-9);
    EXPECT_NEAR(hit->exit, 1, 1e-9);
  }
}

/// A square of 8 by 8 cells in the plane y = 0, facing up.
struct Floor {
  btTriangleMesh triangles;
  std::optional<btBvhTriangleMeshShape> shape;

  Floor() {
    for (int cell = 0; cell < 64; ++cell) {
      const btVector3 corner = narrow(glm::ivec3(cell % 8 - 4, 0, cell / 8 - 4));
      triangles.addTriangle(corner, corner + btVector3(0, 0, 1), corner + btVector3(1, 0, 1));
      triangles.addTriangle(corner, corner + btVector3(1, 0, 1), corner + btVector3(1, 0, 0));
    }
    shape.emplace(&triangles, true);
  }
};

TEST(Rays, NeverSlipBetweenTriangles) {
  const Floor floor;
  geometry::Random random(7);
  for (int trial = 0; trial < 2000; ++trial) {
    const dvec3 seam = glm::round(random.in_cube() * dvec3(6, 0, 6)) / 2.0;
    const dvec3 way = random.direction() * (trial % 2 == 0 ? 20.0 : 0.01);
    if (std::abs(way.y) < 1e-4) continue;
    const std::optional<RayHit> hit = cast_ray(*floor.shape, seam - way, seam + way);
    ASSERT_TRUE(hit) << trial;
    EXPECT_NEAR(hit->fraction, 0.5, 1e-9);
    EXPECT_EQ(hit->back_face, way.y > 0);
  }
}

TEST(Rays, StartingOnASurfaceHitOnlyInwards) {
  const Floor floor;
  const btStaticPlaneShape plane({0, 1, 0}, 0);
  btBoxShape box({10, 0.3F, 10});
  btCompoundShape lowered;
  lowered.addChildShape(btTransform(btQuaternion::getIdentity(), {0, -0.3F, 0}), &box);
  for (const btCollisionShape* shape :
       std::initializer_list<const btCollisionShape*>{&*floor.shape, &plane, &lowered}) {
    EXPECT_TRUE(cast_ray(*shape, {0.3, 0, 0.2}, {1, -0.1, 0}));
    EXPECT_FALSE(cast_ray(*shape, {0.3, 0, 0.2}, {1, 0.1, 0}));
  }
}

class RayWorld : public testing::Test {
 protected:
  void place(btCollisionShape& shape, const btTransform& pose = btTransform::getIdentity()) {
    object_.setCollisionShape(&shape);
    object_.setWorldTransform(pose);
    world_.addCollisionObject(&object_);
  }

  btCollisionObject object_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broadphase_;
  btCollisionWorld world_{&dispatcher_, &broadphase_, &configuration_};
};

TEST_F(RayWorld, FindsABoxFromMillimetresAwayWhereBulletDoesNot) {
  btBoxShape box({2, 2, 2});
  place(box);
  geometry::Random random(9);
  int missed_by_bullet = 0;
  for (int trial = 0; trial < 500; ++trial) {
    const btVector3 from = narrow({random.uniform(-1, 1), 2.0035, random.uniform(-1, 1)});
    const btVector3 to =
        from + narrow({random.uniform(-3, 3), -random.uniform(0.5, 3), random.uniform(-3, 3)});
    btCollisionWorld::ClosestRayResultCallback exact(from, to);
    ray_test(world_, from, to, exact);
    ASSERT_TRUE(exact.hasHit());
    EXPECT_NEAR(exact.m_hitPointWorld.y(), 2, 1e-6);
    EXPECT_EQ(exact.m_hitNormalWorld, btVector3(0, 1, 0));
    btCollisionWorld::ClosestRayResultCallback stock(from, to);
    world_.rayTest(from, to, stock);
    missed_by_bullet += stock.hasHit() ? 0 : 1;
  }
  // In double precision, Bullet's search has a finer tolerance.
  if (sizeof(btScalar) == sizeof(float)) {
    EXPECT_GT(missed_by_bullet, 0);
  }
}

TEST_F(RayWorld, ReportsEveryChildOfATurnedCompound) {
  btSphereShape ball(0.25F);
  btCompoundShape row;
  for (const btScalar x : {-2.F, -1.F, 0.F, 1.F})
    row.addChildShape(btTransform(btQuaternion::getIdentity(), {x, 0, 0}), &ball);
  place(row, btTransform(btQuaternion({0, 0, 1}, SIMD_HALF_PI), {5, 0, 0}));
  const btVector3 from(5, 4, 0);
  const btVector3 to(5, -4, 0);
  btCollisionWorld::AllHitsRayResultCallback all(from, to);
  ray_test(world_, from, to, all);
  EXPECT_EQ(all.m_hitFractions.size(), 4);
  btCollisionWorld::ClosestRayResultCallback nearest(from, to);
  ray_test(world_, from, to, nearest);
  EXPECT_NEAR(nearest.m_hitPointWorld.y(), 1.25, 1e-5);
  EXPECT_NEAR(nearest.m_hitNormalWorld.y(), 1, 1e-5);
}

TEST_F(RayWorld, HonoursFiltersAndFlags) {
  Floor floor;
  place(*floor.shape);
  const btVector3 from(0.2F, -1, 0.4F);
  const btVector3 to(0.2F, 1, 0.4F);
  const auto normal_with = [&](unsigned flags, int mask) -> std::optional<btScalar> {
    btCollisionWorld::ClosestRayResultCallback result(from, to);
    result.m_flags = flags;
    result.m_collisionFilterMask = mask;
    ray_test(world_, from, to, result);
    return result.hasHit() ? std::optional(result.m_hitNormalWorld.y()) : std::nullopt;
  };
  EXPECT_EQ(normal_with(0, -1), -1);
  EXPECT_EQ(normal_with(btTriangleRaycastCallback::kF_KeepUnflippedNormal, -1), 1);
  EXPECT_FALSE(normal_with(btTriangleRaycastCallback::kF_FilterBackfaces, -1));
  EXPECT_FALSE(normal_with(0, 0));
}

}  // namespace
}  // namespace impactlab::robust
