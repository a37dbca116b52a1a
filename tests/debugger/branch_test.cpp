// A branch on stock must go on as the game itself did.
#include "impactlab/debugger/branch.hpp"

#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <gmock/gmock.h>

#include "capture/game.hpp"
#include "impactlab/debugger/capture_file.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/scene/loader.hpp"

namespace impactlab::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

/// Runs the scene's own text for `span` seconds, and compares each dynamic body with the capture.
exchange::Imported expect_same_future(const Game& game, double at, double span, float tolerance) {
  exchange::Imported imported = debugger::branch(game.path, {.at = at});
  sim::Simulation simulation(scene::parse(imported.text), 1);
  while (simulation.time() < span - 1e-6) simulation.step();
  const frame::Frame ours = simulation.frame();
  const debugger::CaptureFile capture(game.path);
  const auto theirs = capture.frame(capture.frame_index(at + span - 1e-6));
  for (const frame::Body& body : theirs->bodies) {
    if (body.info->type == frame::BodyType::fixed) continue;
    const frame::Body* twin = ours.find(body.info->name);
    EXPECT_NE(twin, nullptr) << body.info->name << "\n" << imported.text;
    if (twin == nullptr) continue;
    EXPECT_LT(glm::distance(twin->pose.position, body.pose.position), tolerance) << body.info->name;
  }
  return imported;
}

TEST(Branch, ShapesFiltersFactorsAndAConveyorCarryOver) {
  Game game;
  game.add("floor", game.make<btStaticPlaneShape>(btVector3(0, 1, 0), 0.F), 0, place(0, 0, 0));
  const std::array<btScalar, 12> heights{0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
  auto& terrain = game.make<btHeightfieldTerrainShape>(4, 3, heights.data(), 1.F, 0.F, 3.F, 1,
                                                       PHY_FLOAT, false);
  terrain.setLocalScaling({4, 0.5F, 3});
  game.add("hill", terrain, 0, place(20, 2, 0));
  game.add("roller", game.ball(0.3F), 1, place(21, 3, 1));
  // A scene has a box for a plane, and Bullet rolls a cylinder differently on the two.
  game.add("deck", game.box(9, 1, 3), 0, place(0, 0.5F, 0));
  game.add("can", game.make<btCylinderShapeZ>(btVector3(0.3F, 0.3F, 1)), 2, place(0, 1.3F, 0))
      .setLinearVelocity({2, 0, 0});
  game.add("puck", game.ball(0.3F), 1, place(0, 0.3F, 12)).setLinearVelocity({2, 0, 0});
  btRigidBody& railed = game.add("railed", game.box(1, 1, 1), 1, place(0, 9, 4));
  railed.setLinearFactor({1, 0, 1});
  railed.setLinearVelocity({1, 0, 0});
  btRigidBody& ghost = game.add("ghost", game.ball(0.5F), 1, place(0, 2, 8));
  game.world.removeRigidBody(&ghost);
  game.world.addRigidBody(&ghost, 1, 0);
  btRigidBody& belt = game.add_kinematic("belt", game.box(9, 1, 2), place(0, 0.5F, -5));
  game.world.setInternalTickCallback(
      [](btDynamicsWorld* world, btScalar) {
        static_cast<btRigidBody*>(world->getWorldUserInfo())->setLinearVelocity({1, 0, 0});
      },
      &belt, true);
  game.add("parcel", game.box(0.5F, 0.5F, 0.5F), 1, place(-2, 1.25F, -5));
  game.start();
  game.play(2);
  const exchange::Imported imported = expect_same_future(game, 0.2, 1.5, 0.03F);
  EXPECT_EQ(imported.scene.find_body("hill")->shape.kind, scene::ShapeKind::heightfield);
  EXPECT_THAT(imported.left_out, Contains(HasSubstr("the game's own forces")));
}

TEST(Branch, JointsKeepTheirLimitsAndMotorsFromAnyPose) {
  Game game;
  const auto arm = [&](const std::string& name, btScalar z) -> btRigidBody& {
    btRigidBody& body = game.add(name, game.box(2, 0.2F, 0.2F), 1, place(1, 0, z));
    body.setActivationState(DISABLE_DEACTIVATION);
    return body;
  };
  const btTransform end = place(-1, 0, 0);
  for (const bool reference_a : {false, true}) {
    const btScalar z = reference_a ? 20 : 0;
    const std::string tail = reference_a ? "_a" : "_b";
    game.join<btHingeConstraint>(arm("flap" + tail, z), end, reference_a).setLimit(-0.5F, 0.9F);
    game.join<btHingeConstraint>(arm("crank" + tail, z + 2), end, reference_a)
        .enableAngularMotor(true, 1.5F, 9);
    btRigidBody& post = game.add("post" + tail, game.ball(0.05F), 0, place(0, 0, z + 4));
    game.join<btHingeConstraint>(post, arm("gate" + tail, z + 4), place(0, 0, 0), end, reference_a)
        .setLimit(-0.4F, 0.8F);
  }
  btRigidBody& rail = game.add("rail", game.ball(0.05F), 0, place(1, 0, 6));
  auto& slider =
      game.join<btSliderConstraint>(rail, arm("ram", 6), place(0, 0, 0), place(0, 0, 0), true);
  slider.setLowerLinLimit(-0.2F);
  slider.setUpperLinLimit(0.7F);
  slider.setPoweredLinMotor(true);
  slider.setTargetLinMotorVelocity(1);
  slider.setMaxLinMotorForce(900);
  auto& six = game.join<btGeneric6DofSpring2Constraint>(arm("six", 8), end);
  six.setLinearLowerLimit({0, -0.6F, 0});
  six.setLinearUpperLimit({0, 0.1F, 0});
  six.setAngularLowerLimit({0, 0, -0.3F});
  six.setAngularUpperLimit({0, 0, 0.7F});
  game.join<btPoint2PointConstraint>(arm("pendulum", 10), end.getOrigin());
  game.start();
  game.play(2);
  EXPECT_EQ(expect_same_future(game, 0.25, 1.5, 0.05F).scene.joints.size(), 9);
}

TEST(Branch, AKinematicBodyRepeatsItsPathThroughWholeTurns) {
  Game game;
  btRigidBody& blade = game.add_kinematic("blade", game.box(4, 0.2F, 0.4F), place(0, 0, 0));
  game.start();
  game.play(3, [&] {
    const auto time = static_cast<btScalar>(game.time);
    blade.getMotionState()->setWorldTransform(
        place(time * time, 0, 0, btQuaternion({0, 1, 0}, SIMD_2_PI * time)));
  });
  const exchange::Imported imported = expect_same_future(game, 0.5, 2, 1e-3F);
  const glm::dvec3 turn = imported.scene.bodies.at(0).motion->offset_at(2).turn;
  EXPECT_LT(glm::distance(turn, {0, 720, 0}), 0.1);
}

TEST(Branch, AZUpWorldIsTurnedAsItsFramesAre) {
  Game game;
  game.world.setGravity({0, 0, -10});
  game.add("floor", game.box(20, 20, 1), 0, place(0, 0, -0.5F));
  game.add("ball", game.ball(0.5F), 1, place(1, 2, 3)).setLinearVelocity({0, 1, 0});
  game.start();
  game.play(2);
  const scene::Scene scene = expect_same_future(game, 0, 1.5, 0.01F).scene;
  EXPECT_EQ(scene.world.gravity, glm::dvec3(0, -10, 0));
  EXPECT_LT(glm::distance(scene.find_body("ball")->placement.position, {1, 3, -2}), 1e-5);
}

TEST(Branch, AShotIsPutBackAtItsMuzzleAndOnlyItsSurroundingsAreTaken) {
  Game game;
  game.add_ground();
  game.add("wall", game.box(0.1F, 4, 4), 0, place(1, 2, 0));
  game.add("far", game.box(1, 1, 1), 1, place(0, 0.5F, 40));
  game.start();
  game.play(1);
  game.add("shot", game.ball(0.02F), 1, place(0, 1, 0)).setLinearVelocity({200, 0, 0});
  game.play(1);
  const exchange::Imported imported = debugger::branch(game.path, {.at = 1, .near = "shot"});
  EXPECT_EQ(imported.scene.find_body("far"), nullptr);
  EXPECT_THAT(imported.left_out, Contains(HasSubstr("not near 'shot'")));
  for (const bool cured : {false, true}) {
    sim::Simulation simulation(
        scene::with(imported.scene, {{"world.profile", cured ? "robust" : "stock"}}), 1);
    for (int step = 0; step < 10; ++step) simulation.step();
    EXPECT_EQ(simulation.frame().find("shot")->pose.position.x < 1, cured);
  }
  EXPECT_THROW(debugger::branch(game.path, {.at = 2.5}), files::InputError);
  EXPECT_THROW(debugger::branch(game.path, {.at = 0.5, .near = "shot"}), files::InputError);
}

}  // namespace
}  // namespace impactlab::test
