// Faults are planted in games, and what games do on purpose must not look like them.
#include "impactlab/debugger/findings.hpp"

#include <gmock/gmock.h>

#include "capture/game.hpp"
#include "impactlab/robust/world.hpp"

namespace impactlab::test {
namespace {

using debugger::Fault;
using debugger::Finding;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<Finding> findings_of(const Game& game) {
  debugger::Inspector inspector(game.path);
  inspector.catch_up();
  return inspector.findings().all;
}

std::string listed(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& finding : findings)
    text += std::to_string(finding.time) + " " + finding.message + " " + finding.cause + "\n";
  return text;
}

/// The first of its kind.
Finding finding_of(const Game& game, Fault kind, bool alone = true) {
  const std::vector<Finding> all = findings_of(game);
  const auto found = std::ranges::find(all, kind, &Finding::kind);
  EXPECT_TRUE(found != all.end() && (!alone || all.size() == 1)) << listed(all);
  return found != all.end() ? *found : Finding{};
}

void teleport(btRigidBody& body, const btTransform& pose) {
  body.setCenterOfMassTransform(pose);
  body.activate();
}

TEST(Findings, AFastBallThroughAWallAMeshAndACrate) {
  for (const int steps : {1, 3}) {
    for (const std::string obstacle : {"wall", "sheet", "crate"}) {
      Game game;
      game.world.setGravity({0, 0, 0});
      auto& mesh = game.make<btTriangleMesh>();
      mesh.addTriangle({0, -1, -1}, {0, 1, -1}, {0, 1, 1});
      mesh.addTriangle({0, -1, -1}, {0, 1, 1}, {0, -1, 1});
      btCollisionShape* shape = &game.box(0.1F, 2, 2);
      if (obstacle == "sheet") shape = &game.make<btBvhTriangleMeshShape>(&mesh, true);
      game.add(obstacle, *shape, obstacle == "crate" ? 9 : 0, place(30.5F, 0, 0));
      game.add("ball", game.ball(0.05F), 1, place(0, 0, 0)).setLinearVelocity({60, 0, 0});
      game.start();
      game.play(1, {}, steps);
      const Finding finding = finding_of(game, Fault::tunnelling);
      EXPECT_THAT(finding.bodies, ElementsAre("ball", obstacle));
      EXPECT_NEAR(finding.time, 30.5 / 60, steps / 60.0);
      EXPECT_LT(finding.branch_at, 30.5 / 60);
      EXPECT_THAT(finding.cause, HasSubstr("no continuous collision"));
    }
  }
}

TEST(Findings, AShotThatTunnelsInItsFirstStepButNotOneThatHasYetToFly) {
  Game game;
  game.add("wall", game.box(0.1F, 4, 4), 0, place(1, 0, 0));
  game.start();
  game.play(0.1);
  game.add("shot", game.ball(0.02F), 1, place(0, 0, 0)).setLinearVelocity({200, 0, 0});
  game.play(0.1);
  game.world.stepSimulation(Game::step);
  game.add("late", game.ball(0.02F), 1, place(2, 1, 0)).setLinearVelocity({200, 0, 0});
  game.recorder->record(Game::step);
  game.play(0.1);
  EXPECT_THAT(finding_of(game, Fault::tunnelling).bodies, ElementsAre("shot", "wall"));
}

TEST(Findings, APaddleThatSweepsPastASleepingBall) {
  Game game;
  game.add_ground();
  game.add("ball", game.ball(0.1F), 1, place(0, 0.1F, 0));
  btRigidBody& paddle =
      game.add_kinematic("paddle", game.box(0.05F, 1, 1), place(-200.5F, 0.5F, 0));
  game.start();
  game.play(4, [&] {
    paddle.getMotionState()->setWorldTransform(
        place(static_cast<btScalar>(60 * game.time - 200.5), 0.5F, 0));
  });
  EXPECT_THAT(finding_of(game, Fault::tunnelling).bodies, ElementsAre("ball", "paddle"));
}

TEST(Findings, EnergyFromAnOverlapFromRestitutionAndFromAJoint) {
  for (const std::string cause : {"split impulse is off", "over 1", "snapped shut"}) {
    Game game;
    game.add_ground().setRestitution(1);
    btRigidBody& crate = game.add("crate", game.box(1, 1, 1), 1, place(0, 0.5F, 0));
    if (cause == "snapped shut") game.join<btPoint2PointConstraint>(crate, btVector3(0, 0, 0));
    game.world.getSolverInfo().m_splitImpulse = 0;
    game.start();
    game.play(1);
    if (cause == "split impulse is off") teleport(crate, place(0, 0.1F, 0));
    if (cause == "snapped shut") teleport(crate, place(0, 5, 0));
    if (cause == "over 1") {
      teleport(crate, place(0, 1.75F, 0));
      crate.setRestitution(1.6F);
    }
    game.play(1);
    const Finding finding = finding_of(game, Fault::exploded, false);
    EXPECT_THAT(finding.cause, HasSubstr(cause));
    // The fall of 1.25 m takes half a second.
    EXPECT_NEAR(finding.time, cause == "over 1" ? 1.5 : 1, 0.04) << cause;
  }
}

TEST(Findings, AnOvershootingControllerJitters) {
  Game game;
  game.world.setGravity({0, 0, 0});
  btRigidBody& held = game.add("held", game.box(1, 1, 1), 1, place(0.01F, 0, 0));
  held.setActivationState(DISABLE_DEACTIVATION);
  game.start();
  game.play(2);
  game.play(9, [&] { held.setLinearVelocity(-120 * held.getCenterOfMassPosition()); });
  const Finding finding = finding_of(game, Fault::jitter);
  EXPECT_NEAR(finding.time, 2, 0.05);
  EXPECT_THAT(finding.message, HasSubstr("by 2 cm"));
}

TEST(Findings, ARattleIsJitterOnlyIfTheBodyGetsNowhere) {
  for (const btScalar speed : {0.F, 3.F}) {
    Game game;
    game.world.setGravity({0, 0, 0});
    btRigidBody& cart = game.add("cart", game.box(1, 1, 1), 1, place(0, 0, 0));
    cart.setLinearVelocity({speed, 0, 0});
    cart.setAngularVelocity({0, 0, 2});
    game.start();
    game.play(3, [&] { cart.setAngularVelocity(-cart.getAngularVelocity()); });
    EXPECT_EQ(findings_of(game).size(), speed == 0 ? 1 : 0);
  }
}

TEST(Findings, ACrateThatHasNoRoomIsEmbedded) {
  Game game;
  game.add_ground();
  game.add("shelf", game.box(9, 1, 9), 0, place(0, 1.2F, 0));
  game.start();
  game.play(1);
  game.add("crate", game.box(1, 1, 1), 1, place(0, 0.35F, 0));
  game.play(1.5);
  const Finding finding = finding_of(game, Fault::embedded);
  EXPECT_EQ(finding.bodies.at(0), "crate");
  EXPECT_NEAR(finding.time, 1, 0.05);
}

TEST(Findings, ASpinningTileThatSinksIntoAPlane) {
  Game game;
  game.add("floor", game.make<btStaticPlaneShape>(btVector3(0, 1, 0), 0.F), 0, place(0, 0, 0));
  btRigidBody& tile = game.add("tile", game.box(1, 0.1F, 0.5F), 1, place(0, 0.05F, 0));
  game.start();
  game.play(2, [&] {
    tile.setAngularVelocity(tile.getAngularVelocity() * btVector3(1, 0, 1) + btVector3(0, 8, 0));
  });
  ASSERT_LT(tile.getCenterOfMassPosition().y(), 0.03);
  EXPECT_THAT(finding_of(game, Fault::embedded, false).cause, HasSubstr("one contact point"));
}

TEST(Findings, ACrateThatLagsBehindThePlayersHandIsNone) {
  Game game;
  btRigidBody& crate = game.add("crate", game.box(0.6F, 0.6F, 0.6F), 10, place(0, 0, 0));
  auto& hand = game.join<btPoint2PointConstraint>(crate, btVector3(0, 0, 0));
  game.start();
  game.play(2, [&] { hand.setPivotB({static_cast<btScalar>(5 * game.time), 0, 0}); });
  ASSERT_GT(hand.getPivotInB().x() - crate.getCenterOfMassPosition().x(), 0.1);
  EXPECT_EQ(listed(findings_of(game)), "");
}

TEST(Findings, AHeavyWeightStretchesALightChainOnStockAlone) {
  for (const bool cured : {false, true}) {
    Game game(cured ? std::make_unique<robust::World>() : nullptr);
    btRigidBody* above = &game.add("hook", game.ball(0.05F), 0, place(0, 0, 0));
    for (int i = 1; i <= 10; ++i) {
      btRigidBody& link =
          game.add(i < 10 ? "link" : "weight", game.ball(0.05F), i < 10 ? 0.1F : 200,
                   place(0, -0.2F * static_cast<btScalar>(i), 0));
      game.join<btPoint2PointConstraint>(*above, link, btVector3(0, -0.1F, 0),
                                         btVector3(0, 0.1F, 0));
      above = &link;
    }
    game.start();
    game.play(2);
    if (cured) {
      EXPECT_EQ(listed(findings_of(game)), "");
    } else {
      EXPECT_LT(finding_of(game, Fault::stretched, false).time, 0.5);
    }
  }
}

TEST(Findings, ANumberThatIsNone) {
  Game game;
  btRigidBody& ball = game.add("ball", game.ball(1), 1, place(0, 0, 0));
  game.start();
  game.play(0.5);
  ball.applyCentralImpulse({std::numeric_limits<btScalar>::quiet_NaN(), 0, 0});
  game.play(2);
  const Finding finding = finding_of(game, Fault::not_finite);
  EXPECT_THAT(finding.bodies, ElementsAre("ball"));
  EXPECT_NEAR(finding.time, 31.0 / 60, 1e-6);
}

void play_healthily(Game& game, int steps) {
  game.add_ground().setRestitution(1);
  game.add("wall", game.box(0.5F, 6, 20), 0, place(5, 3, 0)).setRestitution(1);
  btRigidBody& hero = game.add("hero", game.make<btCapsuleShape>(0.3F, 1.F), 70, place(0, 0.8F, 0));
  hero.setAngularFactor(0);
  btRigidBody& lift = game.add_kinematic("lift", game.box(2, 0.4F, 2), place(-9, 0.2F, 0));
  game.add("cargo", game.box(1, 1, 1), 9, place(-9, 0.9F, 0));
  btRigidBody& portal = game.add_kinematic("portal", game.box(0.2F, 2, 2), place(-2, 1, 9));
  game.add("bystander", game.ball(0.3F), 1, place(0, 0.3F, 9));
  btRigidBody& ball = game.add("ball", game.ball(0.4F), 1, place(4.3F, 0.4F, 4));
  ball.setRestitution(0.9F);
  btRigidBody& curtain = game.add("curtain", game.box(0.1F, 9, 9), 0, place(0, 0, -30));
  curtain.setCollisionFlags(curtain.getCollisionFlags() |
                            btCollisionObject::CF_NO_CONTACT_RESPONSE);
  std::vector<btRigidBody*> crates;
  for (const btScalar y : {0.5F, 1.5F, 2.5F})
    crates.push_back(&game.add("crate", game.box(1, 1, 1), 5, place(-4, y, -5)));
  game.start();
  const auto play = [&](double seconds) {
    game.play(
        seconds,
        [&] {
          const auto height = static_cast<btScalar>(1.2 - std::cos(game.time));
          lift.getMotionState()->setWorldTransform(place(-9, height, 0));
        },
        steps);
  };
  for (int round = 0; round < 4; ++round) {
    const auto n = static_cast<btScalar>(round);
    hero.activate();
    hero.setLinearVelocity({1, 9, 0});
    play(0.5);
    teleport(hero, place(round % 2 == 0 ? 6.5F : 1, 2, 0));
    portal.getMotionState()->setWorldTransform(place(round % 2 == 0 ? 2 : -2, 1, 9));
    teleport(ball, place(4.3F, 0.4F, 4));
    ball.setLinearVelocity({15, 0, 0});
    btRigidBody& ghost = game.add("ghost", game.ball(0.05F), 1, place(0, 4, n));
    ghost.getBroadphaseHandle()->m_collisionFilterMask = 0;
    ghost.setLinearVelocity({100, 0, 0});
    game.add("arrow", game.ball(0.2F), 1, place(-1, 2, n - 31)).setLinearVelocity({6, 0, 0});
    for (btRigidBody* crate : crates) {
      crate->activate();
      crate->applyImpulse({-4, 30, -5}, {0.1F, 0, 0.1F});
    }
    play(2);
  }
}

TEST(Findings, JumpsTeleportsSpawnsBlastsLiftsAndFiltersAreNone) {
  for (const bool cured : {false, true}) {
    for (const int steps : {1, 2, 3}) {
      Game game(cured ? std::make_unique<robust::World>() : nullptr);
      play_healthily(game, steps);
      EXPECT_EQ(listed(findings_of(game)), "") << cured << " " << steps;
    }
  }
}

}  // namespace
}  // namespace impactlab::test
