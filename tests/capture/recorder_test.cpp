// What the recorder keeps of a world, judged against the world itself.
#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <gmock/gmock.h>

#include "capture/game.hpp"
#include "impactlab/capture/reader.hpp"

namespace impactlab::test {
namespace {

using capture::Properties;
using capture::Reader;
using testing::HasSubstr;

capture::Vector floats(const btVector3& vector) {
  return {static_cast<float>(vector.x()), static_cast<float>(vector.y()),
          static_cast<float>(vector.z())};
}

std::vector<btRigidBody*> add_pile(Game& game, int count) {
  game.add_ground();
  std::vector<btRigidBody*> bodies;
  bodies.reserve(count);
  for (int i = 0; i < count; ++i) {
    const auto n = static_cast<btScalar>(i);
    bodies.push_back(&game.add("crate", game.box(1, 1, 1), 2,
                               place(btSin(n), 1 + 1.3F * n, btCos(n), {n, 0, n})));
  }
  return bodies;
}

TEST(Recorder, EveryStepReadsBackInAnyOrderAndTheWorldIsAsWithoutIt) {
  Game game;
  Game unrecorded;
  const auto bodies = add_pile(game, 12);
  const auto twins = add_pile(unrecorded, 12);
  game.start();
  std::vector<std::vector<capture::Vector>> seen;
  const auto look = [&] {
    seen.emplace_back();
    for (const btRigidBody* body : bodies) {
      seen.back().push_back(floats(body->getCenterOfMassPosition()));
      seen.back().push_back(floats(body->getAngularVelocity()));
    }
    // Enough changes for the reader to need its checkpoints.
    for (btRigidBody* body : bodies)
      body->setCcdSweptSphereRadius(static_cast<btScalar>(seen.size()));
  };
  game.play(8, look);
  unrecorded.play(8);
  for (std::size_t i = 0; i < bodies.size(); ++i)
    EXPECT_TRUE(bodies[i]->getWorldTransform() == twins[i]->getWorldTransform());

  Reader reader(game.path);
  ASSERT_EQ(reader.size(), 481);
  for (std::size_t turn = 0; turn < 480; ++turn) {
    const std::size_t index = turn * 197 % 480;
    const capture::State& state = reader.state(index);
    EXPECT_NEAR(reader.step(index).time, static_cast<double>(index) / 60, 1e-9);
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const capture::Body& body = state.bodies.at(i + 1);
      ASSERT_EQ(body.motion.pose.position, seen[index][2 * i]) << index;
      ASSERT_EQ(body.motion.angular_velocity, seen[index][2 * i + 1]) << index;
      ASSERT_EQ(body.properties.ccd_radius, static_cast<float>(index));
    }
  }
  EXPECT_EQ(reader.state(0).shapes.size(), 2) << "the twelve boxes are alike";
}

TEST(Recorder, BodiesAtRestTakeNoSpaceAndKeepTheirContacts) {
  Game game;
  game.add_ground();
  for (int i = 0; i < 50; ++i)
    game.add("crate", game.box(1, 1, 1), 3, place(1.5F * static_cast<btScalar>(i - 25), 0.5F, 0));
  game.add_kinematic("lift", game.box(1, 1, 1), place(0, 9, 0));
  game.start();
  game.play(4);
  const std::uintmax_t settled = std::filesystem::file_size(game.path);
  game.play(1);
  EXPECT_EQ(std::filesystem::file_size(game.path) - settled,
            60 * sizeof(capture::detail::BlockHead));

  Reader reader(game.path);
  const capture::State& state = reader.state(reader.size() - 1);
  EXPECT_TRUE(state.bodies[1].properties.has(Properties::asleep));
  double impulse = 0;
  for (const capture::Contact& contact : state.resting_contacts) impulse += contact.impulse;
  EXPECT_NEAR(impulse * 60, 50 * 3 * 10, 15) << "the ground bears their weight";
}

TEST(Recorder, UnevenFramesKeepTheGamesClock) {
  Game game;
  btRigidBody& ball = game.add("ball", game.ball(1), 1, place(0, 0, 0));
  ball.setGravity({0, 0, 0});
  ball.setLinearVelocity({1, 0, 0});
  game.start();
  for (int frame = 0; frame < 300; ++frame) {
    const btScalar length = std::array{0.004F, 0.05F, 0.0F, 0.013F}.at(frame % 4);
    game.world.stepSimulation(length, frame < 200 ? 10 : 0);
    game.recorder->record(length);
  }
  Reader reader(game.path);
  EXPECT_NEAR(reader.step(reader.size() - 1).time, 75 * 0.067, 1.0 / 60);
  for (std::size_t i = 0; i < reader.size(); ++i)
    EXPECT_NEAR(reader.state(i).bodies[0].motion.pose.position[0], reader.step(i).time, 1e-4);
}

TEST(Recorder, ANewBodyAtAnOldAddressIsAStrangerAndAReturningOneKeepsItsName) {
  Game game;
  btRigidBody& pooled = game.add("pooled", game.ball(1), 1, place(9, 0, 0));
  game.start();
  std::optional<btSphereShape> shape(std::in_place, btScalar{1});
  std::optional<btRigidBody> slot(std::in_place, btScalar{1}, nullptr, &*shape);
  game.world.addRigidBody(&*slot);
  game.recorder->name(*slot, "first");
  game.play(0.1);
  game.world.removeRigidBody(&*slot);
  shape.emplace(btScalar{2});
  game.world.addRigidBody(&slot.emplace(btScalar{1}, nullptr, &*shape));
  game.world.removeRigidBody(&pooled);
  game.play(0.1);
  game.world.addRigidBody(&pooled);
  game.play(0.1);
  game.recorder->name(pooled, "reused");
  game.play(0.1);
  game.world.removeRigidBody(&*slot);

  Reader reader(game.path);
  std::vector<std::string> names;
  for (const capture::Life& life : reader.lives()) names.push_back(life.name);
  EXPECT_THAT(names, testing::ElementsAre("pooled", "first", "", "pooled", "reused"));
  EXPECT_EQ(reader.lives()[1].gone, 7);
  const capture::State& state = reader.state(7);
  EXPECT_EQ(state.shape(state.find(2)->properties.shape).head.size[0], 2);
}

TEST(Recorder, ChangesOfShapeFilterAndJointsAreSeenInTheGamesUnits) {
  Game game;
  btBoxShape& shape = game.box(100, 200, 300);
  btRigidBody& crate = game.add("crate", shape, 1, place(0, 500, 0));
  std::array<float, 6> heights{0, 100, 200, 300, 400, 500};
  auto& terrain = game.make<btHeightfieldTerrainShape>(3, 2, heights.data(), 1.F, 0.F, 500.F, 1,
                                                       PHY_FLOAT, false);
  game.add("terrain", terrain, 0, place(9000, 0, 0));
  game.start({.length_unit = 0.01});
  game.play(0.1);
  shape.setLocalScaling({2, 1, 1});
  crate.getBroadphaseHandle()->m_collisionFilterMask = 5;
  auto& joint = game.join<btPoint2PointConstraint>(crate, btVector3(0, 100, 0));
  game.recorder->name(joint, "hook");
  game.play(0.1);
  game.world.removeConstraint(&joint);
  game.recorder->reshaped(terrain);
  game.play(0.1);

  Reader reader(game.path);
  const auto width = [&](std::size_t index) {
    const capture::State& state = reader.state(index);
    return state.shape(state.bodies[0].properties.shape).head.size[0];
  };
  EXPECT_NEAR(width(6), 1, 1e-5);
  EXPECT_NEAR(width(7), 2, 1e-5);
  const capture::State& state = reader.state(7);
  EXPECT_EQ(state.bodies[0].properties.mask, 5);
  EXPECT_EQ(state.joints.at(0).name, "hook");
  EXPECT_NEAR(state.joints.at(0).constraint.frame_b.position[1], 6, 0.01);
  EXPECT_EQ(state.shape(state.bodies[1].properties.shape).heights.size(), 6);
  EXPECT_TRUE(reader.state(13).joints.empty());
  EXPECT_EQ(reader.state(13).shapes.size(), 3);
}

TEST(Recorder, ShapesThatAreLongGoneAreForgotten) {
  Game game;
  btSphereShape& shape = game.ball(1);
  game.add("balloon", shape, 1, place(0, 0, 0));
  game.start();
  game.play(200, [&] { shape.setUnscaledRadius(static_cast<btScalar>(1 + game.time)); });
  Reader reader(game.path);
  const capture::State& state = reader.state(reader.size() - 1);
  EXPECT_LT(state.shapes.size(), 9000);
  EXPECT_NEAR(state.shape(state.bodies[0].properties.shape).head.size[0], 201, 0.1);
}

TEST(FlightRecorder, ItHoldsTheSameLastSecondsAsAWholeCapture) {
  Game game;
  const auto bodies = add_pile(game, 6);
  game.join<btPoint2PointConstraint>(*bodies[5], btVector3(0, 2, 0));
  game.start();
  const std::string path = game.folder / "flight.capture";
  capture::Recorder flight(game.world, path, {.keep_seconds = 2});
  flight.name(*bodies[0], "first");
  flight.note("forgotten");
  for (int step = 0; step < 600; ++step) {
    if (step == 100) game.world.removeRigidBody(bodies[3]);
    if (step == 570) flight.note(*bodies[0], "kept");
    game.play(Game::step);
    flight.record(Game::step);
  }
  EXPECT_FALSE(std::filesystem::exists(path));
  ASSERT_TRUE(flight.save());

  Reader whole(game.path);
  Reader last(path);
  EXPECT_NEAR(last.origin(), 8, 0.02);
  EXPECT_EQ(last.life(1)->name, "first");
  ASSERT_EQ(last.notes().size(), 1);
  EXPECT_NEAR(last.notes()[0].time + last.origin(), 9.5, 1e-6);
  for (std::size_t i = 0; i < last.size(); ++i) {
    const capture::State& ours = last.state(i);
    const capture::State& theirs = whole.state(whole.size() - last.size() + i);
    ASSERT_EQ(ours.bodies.size(), 6);
    EXPECT_EQ(ours.joints.size(), 1);
    EXPECT_EQ(ours.resting_contacts.size(), theirs.resting_contacts.size());
    for (std::size_t k = 0; k < 6; ++k)
      EXPECT_EQ(ours.bodies[k].motion.pose.position, theirs.bodies[k].motion.pose.position);
  }
}

TEST(Recorder, AFailureIsReportedOnceAndTheGameGoesOn) {
  Game game;
  add_pile(game, 2);
  std::vector<std::pair<std::string, std::string>> cases{
      {game.folder / "missing/game.capture", "cannot write"}};
#ifdef __linux__
  cases.emplace_back("/dev/full", "No space left");
#endif
  for (const auto& [path, cause] : cases) {
    std::vector<std::string> errors;
    capture::Recorder recorder(
        game.world, path, {.on_error = [&](const std::string& text) { errors.push_back(text); }});
    game.play(0.2, [&] { recorder.record(Game::step); });
    recorder.note("unheard");
    EXPECT_THAT(errors, testing::ElementsAre(testing::AllOf(HasSubstr(path), HasSubstr(cause))));
    EXPECT_EQ(recorder.error(), errors.at(0));
  }
  capture::Recorder flight(game.world, cases[0].first,
                           {.keep_seconds = 1, .on_error = [](const std::string&) {}});
  EXPECT_FALSE(flight.save());
  EXPECT_TRUE(flight.save(game.path));
}

}  // namespace
}  // namespace impactlab::test
