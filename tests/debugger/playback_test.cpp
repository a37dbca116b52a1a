// A capture as frames, in a session, and as one body's history.
#include <gmock/gmock.h>

#include "capture/damage.hpp"
#include "capture/game.hpp"
#include "impactlab/debugger/branch.hpp"
#include "impactlab/debugger/capture_file.hpp"
#include "impactlab/debugger/history.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/session/session.hpp"

namespace impactlab::test {
namespace {

TEST(CaptureFrames, AFallHasItsEnergyItsImpactAndItsWeight) {
  Game game;
  game.add_ground();
  game.add("a.b/c", game.ball(0.5F), 2, place(0, 5.5F, 0));
  game.add("a.b/c", game.ball(0.5F), 2, place(9, 0.5F, 0));
  game.start();
  game.play(5);
  const debugger::CaptureFile capture(game.path);
  const auto falling = capture.frame(30);
  EXPECT_NEAR(falling->find("a_b_c")->kinetic_energy, 2 * 5 * 5 / 2.0, 1e-3);
  EXPECT_NE(falling->find("a_b_c_2"), nullptr);
  std::vector<frame::Impact> impacts;
  for (std::size_t i = 0; i < capture.frame_count(); ++i) {
    const auto frame = capture.frame(i);
    impacts.insert(impacts.end(), frame->impacts.begin(), frame->impacts.end());
  }
  ASSERT_FALSE(impacts.empty());
  EXPECT_NEAR(impacts[0].time, 1, 0.02);
  EXPECT_NEAR(impacts[0].closing_speed, 10, 0.2);
  const auto last = capture.frame(300);
  EXPECT_TRUE(last->bodies.own().empty());
  EXPECT_EQ(last->metrics.dynamic_bodies, 2);
  EXPECT_NEAR(last->resting_contacts->at(0).force, 20, 0.2);
}

TEST(CaptureSession, ItScrubsToEveryStepWithinItsBudgetGrowsAndCannotBeChanged) {
  Game game;
  game.world.setGravity({0, 0, 0});
  for (int i = 0; i < 50; ++i) {
    game.add("ball", game.ball(0.1F), 1, place(0, static_cast<btScalar>(i), 0))
        .setLinearVelocity({1, 0, 0});
  }
  game.start();
  game.play(30);
  const auto capture = std::make_shared<debugger::CaptureFile>(game.path);
  session::Session session(capture, {.frame_budget = 2'000'000});
  session.paused = true;
  for (const int step : {1234, 7, 1799}) {
    session.seek(step / 60.0);
    session.update(0.01);
    EXPECT_EQ(session.frame().step, step);
    EXPECT_NEAR(session.frame().find("ball")->pose.position.x, step / 60.0, 1e-3);
    EXPECT_LE(session.stored_bytes(), 2'000'000);
  }
  session.paused = false;
  for (int i = 0; i < 9; ++i) session.update(0.05);
  session.step_forward();
  session.update(0.01);
  EXPECT_TRUE(session.is_replay());
  EXPECT_DOUBLE_EQ(session.time(), 30);
  EXPECT_THROW(session.apply(sim::Remove{"ball"}), files::InputError);
  EXPECT_THROW(session.set({{"world.profile", "robust"}}), files::InputError);
  session.set({{"camera.follow", "ball"}});

  game.play(1);
  capture->refresh();
  session.read_capture();
  EXPECT_DOUBLE_EQ(session.end_time(), 31);
}

TEST(History, ItTellsWhatBecameOfABodyAndWhoTouchedIt) {
  Game game;
  game.add_ground();
  btRigidBody& crate = game.add("crate", game.box(1, 1, 1), 2, place(0, 0.5F, 0));
  game.start();
  game.play(3);
  btRigidBody& ball = game.add("ball", game.ball(0.2F), 1, place(0, 2.45F, 0));
  game.play(1);
  game.recorder->note(crate, "hit");
  game.world.removeRigidBody(&ball);
  crate.setCenterOfMassTransform(place(7, 0.5F, 0));
  crate.activate();
  game.play(0.5);
  game.world.removeRigidBody(&crate);
  game.play(0.5);

  debugger::Historian historian(game.path, 1);
  historian.catch_up();
  const debugger::History history = historian.history();
  std::vector<std::string> texts(history.entries.size());
  std::ranges::transform(history.entries, texts.begin(), &debugger::History::Entry::text);
  EXPECT_THAT(texts, testing::UnorderedElementsAre("There from the start", "Touched ground",
                                                   "Fell asleep", "Woke up", "Touched ball",
                                                   "Note: hit", "Teleported by 7.0 m", "Removed"));
  ASSERT_EQ(history.partners.size(), 2);
  EXPECT_NEAR(history.partners[1].first, 3.5, 0.04);
  EXPECT_NEAR(history.partners[1].hardest, 5, 0.6) << "1 kg, stopped from 5 m/s";
}

TEST(DamagedCapture, NothingThatPassesTheChecksumsHarmsFramesFindingsHistoryOrBranches) {
  Game game;
  play_a_bit_of_everything(game);
  const std::string bytes = read_file(game.path);
  int whole = 0;
  for (int seed = 0; seed < trials(150, 10'000); ++seed) {
    SCOPED_TRACE(seed);
    const std::string path = game.folder.write("damaged.capture", damaged(bytes, seed, true));
    try {
      const auto capture = debugger::open_playback(path, true);
      for (std::size_t i = 0; i < capture->frame_count(); ++i) capture->frame(i);
      debugger::Historian(path, 2).catch_up();
      debugger::branch(path, {.at = 0.15, .near = seed % 2 == 0 ? "" : "cart"});
      ++whole;
    } catch (const files::InputError& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr(path));
    }
  }
  EXPECT_GT(whole, 10);
}

}  // namespace
}  // namespace impactlab::test
