#include "impactlab/exchange/import.hpp"

#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <gmock/gmock.h>

#include "fixtures/game_world.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/geometry/random.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/simulation.hpp"
#include "support/process.hpp"

namespace impactlab::exchange {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Import : public testing::Test {
 protected:
  Imported read(std::string_view bytes) {
    return import_bullet(folder.write("world.bullet", bytes));
  }

  /// Steps the game and the scene file that was imported from it, and compares where bodies end.
  void expect_same_motion(std::string_view bytes, int steps, double tolerance,
                          const glm::dquat& turn = {1, 0, 0, 0}) {
    const Imported imported = read(bytes);
    sim::Simulation simulation(scene::parse(imported.text), 1);
    for (int step = 0; step < steps; ++step) simulation.step();
    game.step(steps);
    const frame::Frame frame = simulation.frame();
    ASSERT_EQ(frame.bodies.size(), game.bodies.size()) << imported.text;
    for (const auto& [name, body] : game.bodies) {
      const glm::dvec3 position = frame.find(name)->pose.position;
      EXPECT_LT(glm::distance(position, turn * sim::to_glm(body->getCenterOfMassPosition())),
                tolerance)
          << name << " in\n"
          << imported.text;
    }
  }

  /// A bar that sticks out sideways from the returned frame, which is turned by `rotation`.
  std::pair<btRigidBody&, btTransform> bar(const std::string& name, const btQuaternion& rotation) {
    const btVector3 position(0, 0, 5 * static_cast<float>(game.bodies.size()));
    btRigidBody& body = game.add(name, new btBoxShape({0.5F, 0.1F, 0.2F}), 1, position);
    body.setActivationState(DISABLE_DEACTIVATION);
    return {body, btTransform(rotation, {-0.5F, 0, 0.3F})};
  }

  test::ScratchFolder folder;
  test::Game game;
};

TEST_F(Import, ASceneReadsLikeTheGamesOwnNumbers) {
  game.add_shapes();
  const Imported imported = read(game.save());
  EXPECT_THAT(imported.left_out, testing::IsEmpty());
  for (const char* line :
       {"gravity = [0, -9, 0]", "profile = \"stock\"", "radius = 0.25", "size = [1, 0.5, 0.25]",
        "rotation = [0, 30, 0]", "friction = 0.75", "angular_damping = 0.25",
        "velocity = [0, 0, 2]", "margin = 0.0625", "[body.\"on shelf\"]"}) {
    EXPECT_THAT(imported.text, HasSubstr(line));
  }
}

TEST_F(Import, EveryShapeMovesAsInTheGame) {
  game.add_shapes();
  expect_same_motion(game.save(), 60, 0.005);
}

TEST_F(Import, AWorldInDoublePrecisionGivesTheSameMotion) {
  const auto program = test::build_folder() / "tests/exchange/save_in_double";
  if (!std::filesystem::exists(program))
    GTEST_SKIP() << "Bullet in double precision is not installed";
  const std::string bytes = test::Process({program.string()}).wait().output;
  ASSERT_TRUE(bytes.starts_with("BULLETd"));
  game.add_shapes();
  game.add_joints();
  EXPECT_EQ(read(bytes).scene.joints.at(1).motor.value().max_force, 2 * 60);
  expect_same_motion(bytes, 60, 0.005);
}

TEST_F(Import, JointsSavedInMidSwingKeepTheirLimitsAndMotors) {
  const btQuaternion tilt(btVector3(1, 2, 3).normalized(), 0.5F);
  btRigidBody& post = game.add("post", new btSphereShape(0.1F), 0, {9, 9, 9}, tilt);
  const auto on_post = [&](const btRigidBody& body, const btTransform& frame) {
    return post.getWorldTransform().inverseTimes(body.getWorldTransform() * frame);
  };
  for (const bool flag : {false, true}) {
    const std::string suffix = flag ? " 1" : " 0";
    const auto [flap, flap_frame] = bar("flap" + suffix, tilt);
    game.join(new btHingeConstraint(post, flap, on_post(flap, flap_frame), flap_frame, flag))
        .setLimit(-0.5F, 0.9F);
    const auto [fan, fan_frame] = bar("fan" + suffix, tilt);
    game.join(new btHingeConstraint(fan, post, fan_frame, on_post(fan, fan_frame), flag))
        .enableAngularMotor(true, 1.5F, 2);
    const auto [sled, sled_frame] =
        bar("sled" + suffix, btQuaternion({0, 0, 1}, flag ? 1.0F : -1.0F));
    auto& slider = game.join(
        flag ? new btSliderConstraint(post, sled, on_post(sled, sled_frame), sled_frame, true)
             : new btSliderConstraint(sled, post, sled_frame, on_post(sled, sled_frame), true));
    slider.setLowerLinLimit(-0.4F);
    slider.setUpperLinLimit(0.7F);
  }
  const auto [pendulum, pivot] = bar("pendulum", tilt);
  game.join(new btPoint2PointConstraint(pendulum, pivot.getOrigin()));
  const auto [bracket, weld] = bar("bracket", tilt);
  game.join(new btFixedConstraint(post, bracket, on_post(bracket, weld), weld));
  for (int axis = 0; axis < 3; ++axis) {
    const auto [lever, frame] =
        bar("lever " + std::to_string(axis), btQuaternion(btVector3(1, 0, 1).normalized(), 0.9F));
    auto& six =
        game.join(new btGeneric6DofSpring2Constraint(post, lever, on_post(lever, frame), frame));
    for (int index = 0; index < 6; ++index) six.setLimit(index, 0, 0);
    six.setLimit(1, -0.3F, 0.1F);
    six.setLimit(3 + axis, -0.3F, 0.6F);
  }
  game.step(8);
  expect_same_motion(game.save(), 60, 0.02);
}

TEST_F(Import, ConesAndBreakingThresholdsCarryOver) {
  const auto [limb, frame] = bar("limb", btQuaternion::getIdentity());
  auto& cone = game.join(new btConeTwistConstraint(
      limb, game.add("trunk", new btSphereShape(0.1F), 0, {0, 0, 0}), frame, frame));
  cone.setLimit(SIMD_PI / 6, SIMD_PI / 6, SIMD_PI / 4);
  cone.setBreakingImpulseThreshold(10);
  const scene::Joint joint = read(game.save()).scene.joints.at(0);
  EXPECT_EQ(joint.limits, glm::dvec2(30, 45));
  EXPECT_EQ(joint.break_force, 600);
  expect_same_motion(game.save(), 40, 0.02);
}

TEST_F(Import, FiltersFactorsAndConveyorsCarryOver) {
  game.add("ground", new btBoxShape({40, 1, 40}), 0, {0, -1, 0});
  btRigidBody& belt = game.add("belt", new btBoxShape({9, 0.1F, 1}), 0, {0, 1, 0});
  belt.setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
  belt.forceActivationState(DISABLE_DEACTIVATION);
  belt.getBroadphaseHandle()->m_collisionFilterGroup = 64;
  const auto run_belt = [](btDynamicsWorld* world, btScalar) {
    static_cast<btRigidBody*>(world->getWorldUserInfo())->setLinearVelocity({2, 0, 0});
  };
  game.world.setInternalTickCallback(run_belt, &belt, true);
  game.add("ghost", new btSphereShape(0.2F), 1, {3, 2, 0})
      .getBroadphaseHandle()
      ->m_collisionFilterMask = ~64;
  game.add("pawn", new btCapsuleShape(0.2F, 1), 1, {0, 2, 0}).setAngularFactor({0, 1, 0});
  game.add("puck", new btSphereShape(0.2F), 1, {0, 5, 5}).setLinearFactor({1, 0.25F, 1});
  game.step(1);
  EXPECT_THAT(read(game.save()).left_out, testing::IsEmpty());
  expect_same_motion(game.save(), 90, 0.005);
  EXPECT_GT(game.bodies["pawn"]->getCenterOfMassPosition().x(), 1);
}

TEST_F(Import, AWorldWithZUpIsTurnedUpright) {
  game.world.setGravity({0, 0, -10});
  game.add("floor", new btBoxShape({9, 9, 1}), 0, {0, 0, -1});
  btRigidBody& ball = game.add("ball", new btSphereShape(0.2F), 1, {1, 2, 1});
  ball.setLinearVelocity({1, 2, 0});
  ball.setAngularVelocity({0, 9, 0});
  btRigidBody& pawn = game.add("pawn", new btCapsuleShapeZ(0.2F, 1), 1, {4, 0, 1});
  pawn.setLinearVelocity({0, 3, 0});
  pawn.setAngularFactor({0, 0, 1});
  btRigidBody& flap = game.add("flap", new btBoxShape({0.5F, 0.1F, 0.1F}), 1, {-4, 3, 5});
  game.join(new btHingeConstraint(flap, {-0.5F, 0, 0}, {0, 1, 0})).setLimit(-0.5F, 0.9F);
  const Imported imported = read(game.save());
  EXPECT_EQ(imported.scene.world.gravity, glm::dvec3(0, -10, 0));
  EXPECT_THAT(imported.left_out, Contains(HasSubstr("[x, y, z] is now [x, z, -y]")));
  expect_same_motion(game.save(), 60, 0.02, scene::from_degrees({-90, 0, 0}));
}

TEST_F(Import, AnOlderBulletsWeldHolds) {
  /// Up to 2.82, it saved no more than what every joint has.
  struct OldWeld : btTypedConstraint {
    OldWeld(btRigidBody& a, btRigidBody& b) : btTypedConstraint(FIXED_CONSTRAINT_TYPE, a, b) {}
    void getInfo1(btConstraintInfo1*) override {}
    void getInfo2(btConstraintInfo2*) override {}
    void setParam(int, btScalar, int) override {}
    btScalar getParam(int, int) const override { return 0; }
  };
  game.join(new OldWeld(game.add("post", new btSphereShape(0.4F), 0, {0, 0, 0}),
                        game.add("sign", new btSphereShape(0.4F), 1, {1, 0, 0})))
      .setBreakingImpulseThreshold(5);
  const scene::Joint joint = read(game.save()).scene.joints.at(0);
  EXPECT_EQ(joint.type, scene::JointType::fixed);
  EXPECT_EQ(joint.anchor, glm::dvec3(0.5, 0, 0));
  EXPECT_EQ(joint.break_force, 300);
}

TEST_F(Import, ListsWhatItLeavesOutOrChanges) {
  game.add("floor", new btStaticPlaneShape({0, 1, 0}, 2), 0, {0, 0, 0});
  btRigidBody& cone = game.add("cone", new btConeShape(0.5F, 1), 1, {0, 2.6F, 0});
  btRigidBody& player = game.add("player", new btCapsuleShape(0.3F, 1), 80, {3, 3, 0});
  player.setAngularFactor(0);
  player.setRestitution(3);
  game.join(new btGearConstraint(cone, player, {0, 1, 0}, {0, 1, 0}));
  game.add("goal", new btSphereShape(1), 0, {9, 0, 0})
      .setCollisionFlags(btCollisionObject::CF_NO_CONTACT_RESPONSE);
  const std::array<float, 4> heights{};
  game.add("hills", new btHeightfieldTerrainShape(2, 2, heights.data(), 0.0F, 1.0F, 1, false), 0,
           {0, 0, 0});

  const Imported imported = read(game.save());
  for (const char* line :
       {"'floor': its endless plane became a box", "'cone': its cone became a hull",

        "'player': its restitution was brought within 0 to 1", "no gear joints", "'goal': left out",
        "a height field"}) {
    EXPECT_THAT(imported.left_out, Contains(HasSubstr(line)));
    EXPECT_THAT(imported.text, HasSubstr(line));
  }
  sim::Simulation simulation(scene::parse(imported.text), 1);
  while (simulation.time() < 1) simulation.step();
  EXPECT_NEAR(simulation.frame().find("cone")->pose.position.y, 2 + 0.5 + 0.04, 0.005);
}

TEST_F(Import, AnyNameBecomesALegalOne) {
  for (const char* name : {"a.b", "a/b", "line\nbreak = 1", "\xff\xfe", "", "T\xc3\xbcr \"1\""}) {
    game.add(name, new btSphereShape(1), 0, {0, 0, 0});
  }
  std::vector<std::string> names;
  for (const scene::Body& body : scene::parse(read(game.save()).text).bodies)
    names.push_back(body.name);
  EXPECT_THAT(names, testing::ElementsAre("a_b", "a_b_1", "line_break _ 1", "__", "body_1",
                                          "T\xc3\xbcr \"1\""));
}

TEST_F(Import, SaysWhyAFileIsRefused) {
  const auto refused = [](const char* cause) {
    return ThrowsMessage<files::InputError>(HasSubstr(cause));
  };
  EXPECT_THAT([&] { read(game.save()); }, refused("holds no body"));
  EXPECT_THAT([&] { read("solid cube\nendsolid"); },
              refused("world.bullet: this is not a .bullet file"));
  EXPECT_THAT([&] { read(game.save().substr(0, 500)); }, refused("cut short"));
  EXPECT_THAT([&] { import_bullet(folder / "absent"); }, refused("No such file"));
}

TEST_F(Import, DamageGivesAnErrorOrAValidScene) {
  game.add_shapes();
  game.join(new btHingeConstraint(*game.bodies["crate"], {0, 0, 0}, {0, 1, 0}));
  game.join(new btGeneric6DofSpring2Constraint(*game.bodies["ball"], btTransform::getIdentity()))
      .setLimit(0, -1, 1);
  const std::string bytes = game.save();
  const std::size_t catalogue = bytes.rfind("DNA1");
  geometry::Random random(1, "damage");
  int refused = 0;
  const int trials = test::trials(400, 20000);
  for (int trial = 0; trial < trials; ++trial) {
    std::string damaged = bytes;
    for (int count = 0; count < 6; ++count) {
      const std::size_t at = random.next() % (trial % 4 == 0 ? bytes.size() : catalogue);
      // Copying a word from elsewhere makes pointers that lead to the wrong chunk.
      if (trial % 2 == 1)
        damaged.replace(at / 4 * 4, 4, bytes, random.next() % catalogue / 4 * 4, 4);
      if (trial % 2 == 0) damaged[at] = static_cast<char>(random.next());
    }
    std::string text;
    try {
      text = read(damaged).text;
    } catch (const files::InputError&) {
      ++refused;
    }
    EXPECT_NO_THROW(scene::parse(text)) << "trial " << trial;
  }
  EXPECT_GT(refused, trials / 10);
  EXPECT_LT(refused, trials);
}

}  // namespace
}  // namespace impactlab::exchange
