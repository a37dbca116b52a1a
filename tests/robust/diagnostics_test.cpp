#include <BulletCollision/CollisionDispatch/btEmptyCollisionAlgorithm.h>
#include <BulletCollision/CollisionShapes/btSdfCollisionShape.h>
#include <gmock/gmock.h>

#include "impactlab/robust/sticky_links.hpp"
#include "robust/rig.hpp"

namespace impactlab::test {
namespace {

using Names = std::vector<std::string_view>;

void listen(robust::World& world, Names& names) {
  world.set_diagnostics([&names](const robust::Diagnostic& found) { names.push_back(found.name); });
}

TEST(Diagnostics, NameEachThingThatIsNotSupportedOnce) {
  struct Stranger : btCollisionObject {
    explicit Stranger(int type) { m_internalType = type; }
  };
  Rig rig;
  Names names;
  listen(*rig.world, names);
  rig.ground();
  rig.add(rig.sphere(0.2F), {{0, 1, 0}});
  rig.run(0.1F);
  EXPECT_EQ(names, Names{});

  for (int twice = 0; twice < 2; ++twice) {
    for (const int type :
         {btCollisionObject::CO_SOFT_BODY, btCollisionObject::CO_FEATHERSTONE_LINK}) {
      auto* stranger = rig.shape<Stranger>(type);
      stranger->setCollisionShape(rig.sphere(0.1F));
      rig.world->addCollisionObject(stranger);
    }
    rig.add(rig.sphere(0.2F), {.position = {3, 1, 0}, .velocity = {NAN, 0, 0}});
    rig.add(rig.sphere(0.2F), {{6, 1, 0}})
        .setAnisotropicFriction({1, 0, 0}, btCollisionObject::CF_ANISOTROPIC_ROLLING_FRICTION);
    rig.world->getSolverInfo().m_globalCfm = 0.1F;
    rig.world->setConstraintSolver(rig.shape<btSequentialImpulseConstraintSolver>());
    rig.run(0.1F);
  }
  EXPECT_THAT(names,
              testing::UnorderedElementsAre("soft_body", "multibody", "not_finite",
                                            "rolling_direction", "global_cfm", "own_solver"));
}

TEST(Diagnostics, NameADistanceFieldAnAlgorithmAndAStageThatSkipsItsBase) {
  struct Field : btSdfCollisionShape {
    void getAabb(const btTransform&, btVector3& low, btVector3& high) const override {
      low = -(high = {1, 1, 1});
    }
  } shape;
  struct Skipping : robust::World {
    void solveConstraints(btContactSolverInfo&) override {}
  };
  btRigidBody field(0, nullptr, &shape);
  btSphereShape sphere(0.1F);
  btRigidBody ball(1, nullptr, &sphere);
  btEmptyAlgorithm::CreateFunc algorithm;
  Names names;
  Skipping world;
  listen(world, names);
  static_cast<btCollisionDispatcher*>(world.getDispatcher())
      ->registerCollisionCreateFunc(BOX_SHAPE_PROXYTYPE, SPHERE_SHAPE_PROXYTYPE, &algorithm);
  world.addRigidBody(&field);
  world.addRigidBody(&ball);
  world.stepSimulation(0.1F, 0);
  EXPECT_THAT(names,
              testing::UnorderedElementsAre("distance_field", "own_algorithm", "skipped_stage"));
  EXPECT_NEAR(ball.getLinearVelocity().y(), -1, 1e-6);
}

TEST(Switches, SayWhetherAJumpIsATeleportAndAMarginPartOfTheShape) {
  for (const bool guesses : {true, false}) {
    Rig rig;
    if (!guesses) rig.world->set_settings({.teleport_speed = HUGE_VAL, .ignored_margin = HUGE_VAL});
    rig.ground();
    btCollisionShape* rounded = rig.box_hull(1, 1, 1);
    rounded->setMargin(0.2F);
    static_cast<btConvexHullShape*>(rounded)->recalcLocalAabb();
    const auto& hull = rig.add(rounded, {{0, 1, 9}});
    auto& bat = rig.kinematic(rig.box(0.2F, 1, 1), {-1, 0.6F, 0});
    const auto& ball = rig.add(rig.sphere(0.2F), {{0, 0.2F, 0}});
    rig.run(1);
    bat.setWorldTransform(btTransform(btQuaternion::getIdentity(), {1, 0.6F, 0}));
    rig.step();
    EXPECT_NEAR(position(hull).y(), guesses ? 0.7 : 0.5, 1e-3);
    EXPECT_NEAR(ball.getLinearVelocity().x(), guesses ? 0 : 120, 10);
  }
}

TEST(StickyLinks, LeaveTheGamesMaterialRuleInForce) {
  Rig rig;
  rig.world->set_material_rule(
      [](const auto&, const auto&, robust::PairMaterial& material) { material.friction = 0; });
  rig.ground();
  const auto& puck =
      rig.add(rig.box(1, 0.2F, 1), {.position = {0, 0.1F, 0}, .velocity = {2, 0, 0}});
  {
    const robust::StickyLinks links(*rig.world,
                                    [](const auto&, const auto&) { return std::nullopt; });
    rig.run(0.5F);
  }
  rig.run(0.5F);
  EXPECT_NEAR(puck.getLinearVelocity().x(), 2, 1e-3);
}

}  // namespace
}  // namespace impactlab::test
