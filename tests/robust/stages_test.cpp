// Each stage that the robust world replaces, against Bullet's own on random input.

#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>
#include <gtest/gtest.h>

#include <deque>
#include <set>

#include "robust/rig.hpp"
#include "support/environment.hpp"

namespace impactlab::test {
namespace {

/// Bullet's own world, with a twin of each body of a rig.
struct Twin {
  explicit Twin(const Rig& rig) {
    world.setGravity({0, 0, 0});
    for (robust::Body* body : rig.bodies) {
      btRigidBody& twin = bodies.emplace_back(mass_of(*body), nullptr, body->getCollisionShape(),
                                              body->getLocalInertia());
      twin.setCenterOfMassTransform(body->getWorldTransform());
      twin.setLinearVelocity(body->getLinearVelocity());
      twin.setFriction(body->getFriction());
      twin.setUserIndex(static_cast<int>(bodies.size()));
      body->setUserIndex(twin.getUserIndex());
      world.addRigidBody(&twin);
    }
  }

  std::deque<btRigidBody> bodies;
  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher{&configuration};
  btDbvtBroadphase broadphase;
  btSequentialImpulseConstraintSolver solver;
  btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
};

/// With a margin so small that Bullet's surface is the drawn one.
btConvexShape* any_convex(Rig& rig, int kind, geometry::Random& random) {
  auto* shape = static_cast<btConvexShape*>(rig.any_shape(kind % 5, 0.5F, random));
  if (kind % 5 != 0 && kind % 5 != 2) shape->setMargin(1e-4F);
  return shape;
}

btPointCollector nearest_by_bullet(const btConvexShape* a, const btTransform& pose_a,
                                   const btConvexShape* b, const btTransform& pose_b) {
  btVoronoiSimplexSolver simplex;
  btGjkEpaPenetrationDepthSolver depth;
  btGjkPairDetector::ClosestPointInput input;
  input.m_transformA = pose_a;
  input.m_transformB = pose_b;
  btPointCollector result;
  btGjkPairDetector(a, b, &simplex, &depth).getClosestPoints(input, result, nullptr);
  return result;
}

/// The room between two bodies along an axis from the second to the first, by Bullet's shapes. Its
/// search stops a millimetre or so short on round ones, so axes are compared rather than distances.
btScalar room_along(const btVector3& axis, const robust::Body& first, const btConvexShape* a,
                    const robust::Body& second, const btConvexShape* b) {
  const auto farthest = [](const btVector3& way, const btTransform& pose,
                           const btConvexShape* shape) {
    return (pose * shape->localGetSupportingVertex(way * pose.getBasis())).dot(way);
  };
  return -farthest(-axis, first.shape_pose(), a) - farthest(axis, second.shape_pose(), b);
}

std::set<std::pair<int, int>> overlapping_pairs(btCollisionWorld& world) {
  world.performDiscreteCollisionDetection();
  std::set<std::pair<int, int>> pairs;
  btDispatcher& dispatcher = *world.getDispatcher();
  for (int i = 0; i < dispatcher.getNumManifolds(); ++i) {
    const btPersistentManifold& manifold = *dispatcher.getManifoldByIndexInternal(i);
    if (manifold.getNumContacts() == 0 || manifold.getContactPoint(0).getDistance() >= 0) continue;
    const int a = manifold.getBody0()->getUserIndex();
    const int b = manifold.getBody1()->getUserIndex();
    pairs.emplace(std::min(a, b), std::max(a, b));
  }
  return pairs;
}

TEST(Stages, TheBroadPhaseFindsThePairsThatBulletsDoesAsBodiesMove) {
  geometry::Random random(1);
  Rig rig;
  for (int i = 0; i < 400; ++i)
    rig.add(rig.sphere(uniform(random, 0.05, 0.6)), {vector(random.in_cube()) * 4});
  for (int round = 0; round < trials(6, 60); ++round) {
    Twin twin(rig);
    const auto expected = overlapping_pairs(twin.world);
    ASSERT_GT(expected.size(), 50U);
    ASSERT_EQ(overlapping_pairs(*rig.world), expected) << round;
    for (robust::Body* body : rig.bodies)
      body->translate(vector(random.in_ball()) * (round % 2 == 0 ? 0.02F : 0.4F));
  }
}

TEST(Stages, TheNarrowPhaseFindsTheDepthThatBulletsDoes) {
  geometry::Random random(2);
  for (int trial = 0; trial < trials(500, 10000); ++trial) {
    Rig rig;
    btConvexShape* first = any_convex(rig, trial, random);
    btConvexShape* second = any_convex(rig, trial / 5, random);
    const btTransform fixed(random_rotation(random));
    btTransform pose(random_rotation(random), vector(random.direction()) * 1.5F);
    const btPointCollector apart = nearest_by_bullet(second, pose, first, fixed);
    pose.getOrigin() -=
        apart.m_normalOnBInWorld * (apart.m_distance + uniform(random, 0.005, 0.02));
    const auto& wall = rig.fixed(first, fixed.getOrigin(), fixed.getRotation());
    const auto& body =
        rig.add(second, {.position = pose.getOrigin(), .rotation = pose.getRotation()});
    rig.world->performDiscreteCollisionDetection();
    const btPersistentManifold& found = *rig.world->getDispatcher()->getManifoldByIndexInternal(0);
    const btVector3 ours =
        found.getContactPoint(0).m_normalWorldOnB * (found.getBody0() == &body ? 1 : -1);
    const btVector3 bullets = nearest_by_bullet(second, pose, first, fixed).m_normalOnBInWorld;
    const auto depth_along = [&](const btVector3& axis) {
      return std::max<btScalar>(0.0F, -room_along(axis, body, second, wall, first));
    };
    ASSERT_NEAR(rig.deepest_overlap(), depth_along(ours), 5e-4) << trial;
    // The search is local, so a pair that starts deep may take a way out that is a little longer.
    ASSERT_LT(rig.deepest_overlap(), 1.2 * depth_along(bullets) + 5e-4) << trial;
  }
}

TEST(Stages, TheSolverStopsAClusterAsBulletsDoesGivenAThousandIterations) {
  geometry::Random random(3);
  for (int trial = 0; trial < trials(20, 400); ++trial) {
    Rig rig;
    rig.weightless();
    btCollisionShape* ball = rig.sphere(0.5F);
    for (int i = 0; i < 27; ++i) {
      rig.add(ball, {.position = vector(glm::ivec3(i % 3, i / 3 % 3, i / 9)) * 0.99999F,
                     .mass = uniform(random, 1, 3),
                     .velocity = vector(random.in_ball()) * 0.1F,
                     .friction = 0});
    }
    Twin twin(rig);
    twin.world.getSolverInfo().m_numIterations = 1000;
    twin.world.stepSimulation(rig.step_length, 0);
    rig.step();
    for (std::size_t i = 0; i < rig.bodies.size(); ++i) {
      ASSERT_LT(rig.bodies[i]->getLinearVelocity().distance(twin.bodies[i].getLinearVelocity()),
                2e-3)
          << trial;
    }
  }
}

TEST(Stages, ASweepStopsWhereBulletFindsTheSurfacesTouching) {
  geometry::Random random(4);
  for (int trial = 0; trial < trials(250, 5000); ++trial) {
    Rig rig;
    rig.weightless();
    rig.world->set_material_rule(
        [](auto&, auto&, robust::PairMaterial& material) { material.sticky = true; });
    btConvexShape* first = any_convex(rig, trial, random);
    btConvexShape* second = any_convex(rig, trial / 5, random);
    const btVector3 way = vector(random.direction());
    const robust::Body& wall = rig.fixed(first, {0, 0, 0}, random_rotation(random));
    const robust::Body& shot = rig.add(
        second, {.position = way * -2, .velocity = way * 300, .rotation = random_rotation(random)});
    rig.step();
    const btPointCollector nearest =
        nearest_by_bullet(second, shot.shape_pose(), first, wall.shape_pose());
    ASSERT_GT(nearest.m_distance, -1e-3) << trial;
    ASSERT_LT(room_along(nearest.m_normalOnBInWorld, shot, second, wall, first), 1e-3) << trial;
    ASSERT_LT(shot.shape_pose().getOrigin().dot(way), 0) << trial;
  }
}

}  // namespace
}  // namespace impactlab::test
