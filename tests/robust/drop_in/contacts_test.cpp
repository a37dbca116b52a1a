#include <BulletCollision/CollisionShapes/btTriangleShape.h>
#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "robust/drop_in/game.hpp"

namespace impactlab::test {
namespace {

using Wrapper = btCollisionObjectWrapper;

/// Bullet's callbacks are plain functions, so what they do is kept here.
std::function<void(btManifoldPoint&, const Wrapper&, const Wrapper&)> on_added;

void call_back_for(btCollisionObject& object, decltype(on_added) work) {
  on_added = std::move(work);
  object.setCollisionFlags(object.getCollisionFlags() |
                           btCollisionObject::CF_CUSTOM_MATERIAL_CALLBACK);
  gContactAddedCallback = [](btManifoldPoint& point, const Wrapper* first, int, int,
                             const Wrapper* second, int, int) {
    on_added(point, *first, *second);
    return true;
  };
}

TEST_P(DropIn, TheUsualLoopNoticesEachBounceWithItsWholeImpulse) {
  add_ground();
  btRigidBody& ball = add(sphere(0.2F), 2, {0, 0, 0});
  ball.setRestitution(0.5F);
  int noticed = 0;
  for (int drop = 0; drop < 100; ++drop) {
    ball.setWorldTransform(at({0, 1 + 0.013F * static_cast<btScalar>(drop), 0}));
    ball.setLinearVelocity({0, 0, 0});
    ball.activate();
    btScalar before = 0;
    while (ball.getLinearVelocity().y() <= 0) {
      before = ball.getLinearVelocity().y();
      run(step_length);
    }
    btScalar impulse = 0;
    for (const btManifoldPoint& point : points_of(ball)) {
      if (point.getDistance() < 0) impulse += point.getAppliedImpulse();
    }
    if (impulse == 0) continue;
    ++noticed;
    const btScalar change = 2 * (ball.getLinearVelocity().y() - before + 10 * step_length);
    EXPECT_NEAR(impulse, change, 0.02 * change) << drop;
  }
  EXPECT_GE(noticed, is_robust() ? 100 : 80);
}

TEST_P(DropIn, APointNamesItsTriangleAndChildAndCountsItsSteps) {
  add(make<btBvhTriangleMeshShape>(&strip(4), true), 0, {0, 0, 0});
  auto& pair = make<btCompoundShape>();
  pair.addChildShape(at({0, 0.3F, 0}), &sphere(0.1F));
  pair.addChildShape(at({0, 0, 0}), &sphere(0.2F));
  btRigidBody& body = add(pair, 1, {4.4F, 0.21F, 0.5F});
  body.setAngularFactor(0);
  run(0.3);
  const std::vector<btManifoldPoint> points = points_of(body);
  ASSERT_EQ(points.size(), 1);
  const btManifoldPoint& point = points[0];
  const bool is_first = point.m_normalWorldOnB.y() > 0;
  EXPECT_EQ(is_first ? point.m_index0 : point.m_index1, 1);
  EXPECT_EQ(is_first ? point.m_index1 : point.m_index0, 4);
  EXPECT_EQ(is_first ? point.m_partId1 : point.m_partId0, 0);
  EXPECT_GE(point.getLifeTime(), 12);
  run(0.1);
  EXPECT_GE(points_of(body).at(0).getLifeTime(), point.getLifeTime() + 6);
}

TEST_P(DropIn, TheAddedCallbackSeesTheTriangleAndTheChildOnTheSteppingThread) {
  btRigidBody& floor = add(make<btBvhTriangleMeshShape>(&strip(40), true), 0, {0, 0, 0});
  auto& compound = make<btCompoundShape>();
  btSphereShape& child = sphere(0.1F);
  compound.addChildShape(at({0, 0, 0}), &child);
  for (int i = 0; i < 300; ++i)
    add(compound, 1, {0.1F + 0.25F * static_cast<btScalar>(i), 0.2F, 0.3F});
  std::set<const btCollisionObject*> seen;
  const auto thread = std::this_thread::get_id();
  call_back_for(floor, [&](btManifoldPoint& point, const Wrapper& first, const Wrapper& second) {
    const bool is_first = first.getCollisionObject() == &floor;
    const Wrapper& mesh = is_first ? first : second;
    const Wrapper& ball = is_first ? second : first;
    ASSERT_EQ(mesh.getCollisionShape()->getShapeType(), TRIANGLE_SHAPE_PROXYTYPE);
    EXPECT_EQ(static_cast<const btTriangleShape*>(mesh.getCollisionShape())->m_vertices1[0].x(),
              mesh.m_index / 2 * 2);
    EXPECT_EQ(mesh.m_index, is_first ? point.m_index0 : point.m_index1);
    EXPECT_EQ(ball.getCollisionShape(), &child);
    EXPECT_EQ(std::this_thread::get_id(), thread);
    seen.insert(ball.getCollisionObject());
  });
  run(0.3);
  EXPECT_EQ(seen.size(), 300);
}

TEST_P(DropIn, TheAddedCallbackSetsFrictionAndRestitution) {
  btRigidBody& ground = add_ground();
  btRigidBody& crate = add(box(1, 0.4F, 1), 5, {0, 0.2F, 0});
  btRigidBody& ball = add(sphere(0.2F), 1, {0, 2.2F, 9});
  crate.setLinearVelocity({4, 0, 0});
  call_back_for(ground, [&](btManifoldPoint& point, const Wrapper& first, const Wrapper& second) {
    point.m_combinedFriction = 0.2F;
    if (first.getCollisionObject() == &ball || second.getCollisionObject() == &ball)
      point.m_combinedRestitution = 0.7F;
  });
  btScalar rebound = 0;
  run(3, [&] { rebound = std::max(rebound, ball.getLinearVelocity().y()); });
  EXPECT_NEAR(place_of(crate).x(), 4 * 4 / (2 * 0.2 * 10), 0.1);
  EXPECT_NEAR(rebound, 0.7 * std::sqrt(2 * 10 * 2), 0.25);
}

TEST_P(DropIn, TheAddedCallbackMakesAConveyor) {
  world->getSolverInfo().m_solverMode |=
      SOLVER_ENABLE_FRICTION_DIRECTION_CACHING | SOLVER_USE_2_FRICTION_DIRECTIONS;
  btRigidBody& belt = add_ground();
  btRigidBody& crate = add(box(1, 0.4F, 1), 5, {0, 0.2F, 0});
  call_back_for(belt, [&](btManifoldPoint& point, const Wrapper& first, const Wrapper&) {
    point.m_contactPointFlags |= BT_CONTACT_FLAG_LATERAL_FRICTION_INITIALIZED;
    point.m_lateralFrictionDir1 = {0, 0, 1};
    point.m_lateralFrictionDir2 = {1, 0, 0};
    point.m_contactMotion1 = first.getCollisionObject() == &belt ? -2 : 2;
  });
  run(2);
  // Over a second, since on stock the crate rattles.
  const btVector3 start = place_of(crate);
  run(1);
  EXPECT_LT((place_of(crate) - start).distance({0, 0, 2}), 0.02);
}

TEST_P(DropIn, TheAddedCallbackMakesAOneWayPlatformAndAJumpPad) {
  btRigidBody& pad = add_ground();
  btRigidBody& platform = add(box(4, 0.1F, 4), 0, {0, 2, 0});
  btRigidBody& ball = add(sphere(0.2F), 1, {0, 1, 0});
  pad.setCollisionFlags(pad.getCollisionFlags() | btCollisionObject::CF_CUSTOM_MATERIAL_CALLBACK);
  call_back_for(platform, [&](btManifoldPoint& point, const Wrapper& first, const Wrapper& second) {
    if (first.getCollisionObject() == &pad || second.getCollisionObject() == &pad) {
      ball.setLinearVelocity({0, 8, 0});
    } else if (ball.getLinearVelocity().y() > 1) {
      point.m_normalWorldOnB.setZero();
    }
  });
  btScalar highest = 0;
  run(3, [&] { highest = std::max(highest, place_of(ball).y()); });
  EXPECT_NEAR(highest, 0.2 + 8 * 8 / 20.0, 0.3);
  EXPECT_NEAR(place_of(ball).y(), 2.25, 0.02);
}

TEST_P(DropIn, ContactsStartAndEndInPairsAndKeepTheirUserData) {
  static int open;
  static int started;
  static int held;
  static btScalar hardest;
  open = started = held = 0;
  hardest = 0;
  gContactStartedCallback = [](btPersistentManifold* const&) { ++open, ++started; };
  gContactEndedCallback = [](btPersistentManifold* const&) { --open; };
  gContactProcessedCallback = [](btManifoldPoint& point, void*, void*) {
    if (std::exchange(point.m_userPersistentData, &held) == nullptr) ++held;
    hardest = std::max(hardest, point.getAppliedImpulse());
    return true;
  };
  gContactDestroyedCallback = [](void* data) {
    --*static_cast<int*>(data);
    return true;
  };
  add_ground();
  btRigidBody& ball = add(sphere(0.2F), 1, {0, 2, 0});
  btRigidBody& crate = add(box(1, 1, 1), 1, {5, 0.6F, 0});
  ball.setRestitution(0.5F);
  run(4);
  EXPECT_GE(started, 4);
  EXPECT_EQ(open, 2);
  EXPECT_EQ(held, 5);
  // Stock loses the impulse of a bounce that takes the ball out of reach.
  EXPECT_GT(hardest, is_robust() ? 0.98 * 1.5 * 6 : 0.1);
  world->removeRigidBody(&ball);
  world->removeCollisionObject(&crate);
  EXPECT_EQ(open, 0);
  EXPECT_EQ(held, 0);
}

TEST_P(DropIn, CallbacksThatChangeNothingChangeNoBit) {
  std::vector<btVector3> ends;
  for (const bool listens : {false, true}) {
    TearDown();
    SetUp();
    btRigidBody& ground = add_ground();
    if (listens) call_back_for(ground, [](btManifoldPoint&, const Wrapper&, const Wrapper&) {});
    btRigidBody* last = nullptr;
    for (btScalar y = 1; y < 9; ++y) {
      last = &add(box(0.6F, 0.4F, 0.5F), 1, {0.07F * y, y, 0});
      last->setRestitution(0.3F);
    }
    run(3);
    ends.push_back(place_of(*last));
  }
  EXPECT_EQ(ends[0].distance(ends[1]), 0);
}

TEST_P(DropIn, TheGamesFormulaCombinesFriction) {
  gCalculateCombinedFrictionCallback = [](const btCollisionObject* a, const btCollisionObject* b) {
    return std::min(a->getFriction(), b->getFriction());
  };
  add_ground().setFriction(0.4F);
  btRigidBody& crate = add(box(1, 0.4F, 1), 5, {0, 0.2F, 0});
  crate.setLinearVelocity({4, 0, 0});
  run(2);
  EXPECT_NEAR(place_of(crate).x(), 4 * 4 / (2 * 0.4 * 10), 0.1);
}

TEST_P(DropIn, ANearCallbackAFilterCallbackAndAnOverrideEachLetABodyThrough) {
  struct Filter : btOverlapFilterCallback {
    bool needBroadphaseCollision(btBroadphaseProxy* a, btBroadphaseProxy* b) const override {
      return a->m_clientObject != refused && b->m_clientObject != refused;
    }
    const void* refused = nullptr;
  };
  struct Phantom : btRigidBody {
    explicit Phantom(btCollisionShape* shape) : btRigidBody(1, nullptr, shape) {
      m_checkCollideWith = 1;
    }
    bool checkCollideWithOverride(const btCollisionObject*) const override { return false; }
  };
  auto& filter = make<Filter>();
  world->getPairCache()->setOverlapFilterCallback(&filter);
  add_ground();
  auto& phantom = make<Phantom>(&sphere(0.2F));
  phantom.setWorldTransform(at({6, 1, 0}));
  world->addRigidBody(&phantom);
  auto& filtered = make<btRigidBody>(btScalar{1}, nullptr, &sphere(0.2F));
  filter.refused = &filtered;
  filtered.setWorldTransform(at({2, 1, 0}));
  world->addRigidBody(&filtered);
  const btRigidBody& plain = add(sphere(0.2F), 1, {0, 1, 0});
  run(1);
  EXPECT_NEAR(place_of(phantom).y(), -4, 0.1);
  EXPECT_NEAR(place_of(filtered).y(), -4, 0.1);

  static_cast<btCollisionDispatcher*>(world->getDispatcher())
      ->setNearCallback([](btBroadphasePair& pair, btCollisionDispatcher& dispatcher,
                           const btDispatcherInfo& info) {
        for (const btBroadphaseProxy* proxy : {pair.m_pProxy0, pair.m_pProxy1}) {
          if (static_cast<btCollisionObject*>(proxy->m_clientObject)->getUserIndex() == 7) return;
        }
        btCollisionDispatcher::defaultNearCallback(pair, dispatcher, info);
      });
  btRigidBody& skipped = add(sphere(0.2F), 1, {4, 1, 0});
  skipped.setUserIndex(7);
  run(1);
  EXPECT_NEAR(place_of(skipped).y(), -4, 0.1);
  EXPECT_NEAR(place_of(plain).y(), 0.2, 0.01);
}

std::vector<std::string> stages;

template <class World>
struct Logged : World {
  using World::World;
  void updateAabbs() override { World::updateAabbs(), stages.emplace_back("boxes"); }
  void computeOverlappingPairs() override {
    World::computeOverlappingPairs(), stages.emplace_back("pairs");
  }
  void performDiscreteCollisionDetection() override {
    World::performDiscreteCollisionDetection(), stages.emplace_back("contacts");
  }
  void predictUnconstraintMotion(btScalar step) override {
    World::predictUnconstraintMotion(step), stages.emplace_back("predict");
  }
  void calculateSimulationIslands() override {
    World::calculateSimulationIslands(), stages.emplace_back("islands");
  }
  void updateActivationState(btScalar step) override {
    World::updateActivationState(step), stages.emplace_back("sleep");
  }
  void solveConstraints(btContactSolverInfo& info) override {
    World::solveConstraints(info);
    stages.emplace_back(last().getLinearVelocity().y() < 0 && place_of(last()).y() == 5 ? "solve"
                                                                                        : "?");
  }
  void integrateTransforms(btScalar step) override {
    World::integrateTransforms(step);
    stages.emplace_back(place_of(last()).y() < 5 ? "move" : "?");
  }
  const btRigidBody& last() const { return *this->m_nonStaticRigidBodies[0]; }
};

TEST_P(DropIn, EachOverriddenStageRunsOnceAndItsBaseCallDoesTheWork) {
  derive_world<Logged>();
  stages.clear();
  add(sphere(0.2F), 1, {0, 5, 0});
  run(step_length);
  EXPECT_THAT(stages, testing::ElementsAre("predict", "boxes", "pairs", "contacts", "islands",
                                           "solve", "move", "sleep"));
}

}  // namespace
}  // namespace impactlab::test
