#include <BulletCollision/CollisionShapes/btBox2dShape.h>
#include <BulletCollision/CollisionShapes/btConvex2dShape.h>
#include <BulletCollision/CollisionShapes/btConvexPointCloudShape.h>
#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <BulletCollision/CollisionShapes/btMinkowskiSumShape.h>
#include <BulletCollision/Gimpact/btGImpactCollisionAlgorithm.h>
#include <BulletCollision/Gimpact/btGImpactShape.h>

#include "robust/drop_in/game.hpp"

namespace impactlab::test {
namespace {

/// Those of a cube of 1 m, with bit 0 for X.
std::vector<btVector3> cube_corners() {
  std::vector<btVector3> corners;
  for (int i = 0; i < 8; ++i) {
    const auto side = [&](int bit) { return (i & bit) != 0 ? 0.5F : -0.5F; };
    corners.emplace_back(side(1), side(2), side(4));
  }
  return corners;
}

/// That cube's surface, with each side cut into `cuts` by `cuts` squares.
btTriangleMesh& cube_mesh(DropIn& game, int cuts) {
  auto& mesh = game.make<btTriangleMesh>();
  for (int side = 0; side < 6; ++side) {
    const auto corner = [&](int u, int v) {
      btVector3 point;
      point[side / 2] = side % 2 == 0 ? -0.5F : 0.5F;
      point[(side / 2 + 1 + side % 2) % 3] =
          static_cast<btScalar>(v) / static_cast<btScalar>(cuts) - 0.5F;
      point[(side / 2 + 2 - side % 2) % 3] =
          static_cast<btScalar>(u) / static_cast<btScalar>(cuts) - 0.5F;
      return point;
    };
    for (int cell = 0; cell < cuts * cuts; ++cell) {
      const int u = cell % cuts;
      const int v = cell / cuts;
      mesh.addTriangle(corner(u, v), corner(u + 1, v), corner(u + 1, v + 1));
      mesh.addTriangle(corner(u, v), corner(u + 1, v + 1), corner(u, v + 1));
    }
  }
  return mesh;
}

TEST_P(DropIn, EveryKindOfMovingShapeRestsAtItsOwnHeightAndIsHitByARay) {
  btGImpactCollisionAlgorithm::registerAlgorithm(
      static_cast<btCollisionDispatcher*>(world->getDispatcher()));
  auto& corners = make<std::vector<btVector3>>(cube_corners());
  const auto hull = [&](btScalar margin) {
    auto* shape = &make<btConvexHullShape>(corners[0].m_floats, 8);
    shape->setMargin(margin);
    shape->recalcLocalAabb();
    return shape;
  };
  const std::array<btScalar, 4> radii{0.3F, 0.3F, 0.2F, 0.3F};
  const std::array<btVector3, 4> centers{{{-1, 0, -1}, {1, 0, -1}, {0, 0.1F, 0}, {0, 0, 1}}};
  auto& impact_mesh = make<btGImpactMeshShape>(&cube_mesh(*this, 1));
  auto& impact_compound = make<btGImpactCompoundShape>();
  impact_compound.addChildShape(btTransform::getIdentity(), &box(1, 1, 1));
  impact_mesh.updateBound();
  impact_compound.updateBound();
  auto& cloud = make<btConvexPointCloudShape>(corners.data(), 8, btVector3(1, 1, 1));
  struct Case {
    const char* name;
    btCollisionShape* shape;
    double height;
    double margin = 0;  ///< That stock adds.
  };
  const std::vector<Case> cases{
      {"capsule", &make<btCapsuleShapeX>(btScalar{0.3F}, btScalar{1}), 0.3},
      {"cylinder", &make<btCylinderShape>(btVector3(0.5F, 0.2F, 0.5F)), 0.2},
      {"cone", &make<btConeShape>(btScalar{0.5F}, btScalar{1}), 0.5, 0.04},
      {"hull", hull(0.04F), 0.5, 0.04},
      {"rounded hull", hull(0.25F), 0.75},
      {"point cloud", &cloud, 0.5, 0.04},
      {"convex mesh", &make<btConvexTriangleMeshShape>(&cube_mesh(*this, 2)), 0.5, 0.04},
      {"scaled sphere", &make<btUniformScalingShape>(&sphere(0.2F), btScalar{3}), 0.6},
      {"scaled capsule",
       &make<btUniformScalingShape>(&make<btCapsuleShapeZ>(btScalar{0.2F}, btScalar{1}),
                                    btScalar{2}),
       0.4},
      {"multi-sphere", &make<btMultiSphereShape>(centers.data(), radii.data(), 4), 0.3},
      {"Minkowski sum", &make<btMinkowskiSumShape>(&box(1, 1, 1), &sphere(0.2F)), 0.7},
      {"2D box", &make<btBox2dShape>(btVector3(0.5F, 0.5F, 0.04F)), 0.5},
      {"2D hull", &make<btConvex2dShape>(hull(0.04F)), 0.54},
      {"GImpact mesh", &impact_mesh, 0.5, 0.04},
      {"GImpact compound", &impact_compound, 0.5},
  };
  add(box(200, 1, 20), 0, {0, -0.5F, 0});
  std::vector<btRigidBody*> bodies;
  for (const Case& each : cases) {
    const auto x = 4 * static_cast<btScalar>(bodies.size());
    bodies.push_back(&make<btRigidBody>(btScalar{1}, nullptr, each.shape));
    bodies.back()->setWorldTransform(at({x - 30, 1, 0}));
    world->addRigidBody(bodies.back());
  }
  run(1.5);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto& [name, shape, height, margin] = cases[i];
    const btVector3& place = place_of(*bodies[i]);
    if (shape == &impact_compound && !is_robust()) continue;  // It falls through a box.
    EXPECT_NEAR(place.y(), height, is_robust() ? 2e-3 : margin + 0.025) << name;
    btCollisionWorld::ClosestRayResultCallback ray(place + btVector3(0, 5, 0), place);
    world->rayTest(ray.m_rayFromWorld, ray.m_rayToWorld, ray);
    if (shape == &impact_compound) continue;  // It has no triangles for a ray to hit.
    // These ignore a direction shorter than 0.01, so Bullet's finer search in double precision
    // fails.
    const bool is_coarse =
        shape == &cloud || shape->getShapeType() == CONVEX_TRIANGLEMESH_SHAPE_PROXYTYPE;
    if (is_coarse && !is_robust() && sizeof(btScalar) > sizeof(float)) continue;
    ASSERT_TRUE(ray.hasHit()) << name;
    EXPECT_NEAR(ray.m_hitPointWorld.y() - place.y(), height, 0.045) << name;
  }
}

TEST_P(DropIn, EveryKindOfStaticShapeCarriesABox) {
  auto& heights = make<std::vector<btScalar>>(25);
  auto& mesh = make<btBvhTriangleMeshShape>(&strip(2), true);
  auto& compound = make<btCompoundShape>();
  compound.addChildShape(btTransform::getIdentity(), &mesh);
  const std::vector<btCollisionShape*> floors{
      &mesh, &compound, &make<btScaledBvhTriangleMeshShape>(&mesh, btVector3(2, 2, 2)),
      &make<btHeightfieldTerrainShape>(5, 5, heights.data(), btScalar{1}, btScalar{-1}, btScalar{1},
                                       1, PHY_FLOAT, false)};
  for (std::size_t i = 0; i < floors.size(); ++i) {
    const btVector3 place(0, 0, 10 * static_cast<btScalar>(i));
    add(*floors[i], 0, place);
    const btRigidBody& crate = add(box(0.4F, 0.4F, 0.4F), 1, place + btVector3(0.7F, 0.5F, 0.1F));
    run(1);
    EXPECT_NEAR(place_of(crate).y(), 0.2, 0.01) << floors[i]->getName();
  }
}

TEST_P(DropIn, APlaneHoldsFarOut) {
  add(make<btStaticPlaneShape>(btVector3(0, 1, 0), btScalar{0}), 0, {0, 0, 0});
  for (const btScalar x : {0.0F, 12e3F, 1e5F}) {
    const btRigidBody& crate = add(box(1, 1, 1), 1, {x, 1, 0});
    const btRigidBody& ball = add(sphere(0.5F), 1, {x, 1, 4});
    run(1.5);
    EXPECT_NEAR(place_of(crate).y(), 0.5, 0.01) << x;
    EXPECT_NEAR(place_of(ball).y(), 0.5, 0.01) << x;
  }
}

TEST_P(DropIn, GImpactMeshesStack) {
  btGImpactCollisionAlgorithm::registerAlgorithm(
      static_cast<btCollisionDispatcher*>(world->getDispatcher()));
  auto& shape = make<btGImpactMeshShape>(&cube_mesh(*this, 6));
  shape.updateBound();
  add(shape, 0, {0, 0, 0});
  const btRigidBody& top = add(shape, 1, {0.11F, 1.2F, 0.07F});
  run(1);
  EXPECT_NEAR(place_of(top).y(), 1, is_robust() ? 2e-3 : 0.05);
}

TEST_P(DropIn, AChildMovedWithinTheOldBoundsCounts) {
  auto& frame = make<btCompoundShape>();
  for (const btScalar y : {-3.0F, 3.0F}) frame.addChildShape(at({0, y, 0}), &box(9, 0.2F, 2));
  frame.addChildShape(at({0, 0, 0}), &box(2, 0.2F, 2));
  add(frame, 0, {0, 0, 0});
  btRigidBody& ball = add(sphere(0.2F), 1, {0, 0.3F, 0});
  run(0.5);
  frame.updateChildTransform(2, at({0, -1, 0}));
  ball.activate();
  run(1);
  EXPECT_NEAR(place_of(ball).y(), -0.7, 0.01);
}

TEST_P(DropIn, AnEditedHeightFieldAndARefittedMeshCount) {
  auto& heights = make<std::vector<btScalar>>(25);
  btRigidBody& field =
      add(make<btHeightfieldTerrainShape>(5, 5, heights.data(), btScalar{1}, btScalar{-2},
                                          btScalar{2}, 1, PHY_FLOAT, false),
          0, {0, 0, 10});
  auto& corners =
      make<std::vector<btVector3>>(std::vector<btVector3>{{-2, 0, -2}, {0, 0, 2}, {2, 0, -2}});
  auto& indices = make<std::vector<int>>(std::vector{0, 1, 2});
  auto& array =
      make<btTriangleIndexVertexArray>(1, indices.data(), static_cast<int>(3 * sizeof(int)), 3,
                                       corners[0].m_floats, static_cast<int>(sizeof(btVector3)));
  auto& mesh =
      make<btBvhTriangleMeshShape>(&array, true, btVector3(-9, -9, -9), btVector3(9, 9, 9));
  btRigidBody& floor = add(mesh, 0, {0, 0, 0});
  const std::array balls{&add(sphere(0.2F), 1, {0.3F, 0.2F, 10.1F}),
                         &add(sphere(0.2F), 1, {0, 0.2F, 0})};
  run(1);
  std::ranges::fill(heights, -1);
  for (btVector3& corner : corners) corner.setY(-1);
  mesh.partialRefitTree({-3, -2, -3}, {3, 1, 3});
  // Stock keeps its old points until it is told.
  for (btRigidBody* edited : {&field, &floor}) {
    if (!is_robust())
      world->getPairCache()->cleanProxyFromPairs(edited->getBroadphaseHandle(),
                                                 world->getDispatcher());
  }
  for (btRigidBody* ball : balls) ball->activate();
  run(1.5);
  for (const btRigidBody* ball : balls) EXPECT_NEAR(place_of(*ball).y(), -0.8, 0.01);
}

}  // namespace
}  // namespace impactlab::test
