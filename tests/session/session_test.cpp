#include "impactlab/session/session.hpp"

#include <gtest/gtest.h>

#include "impactlab/files/errors.hpp"
#include "impactlab/scene/catalog.hpp"
#include "support/environment.hpp"

namespace impactlab::session {
namespace {

constexpr std::string_view yard = R"(
duration = 2
[body.ground]
type = "static"
size = [40, 1, 40]
position = [0, -0.5, 0]
restitution = 1
[body.ball]
shape = "sphere"
radius = 0.1
position = [0, 2, 0]
restitution = 0.5
[body.crate]
size = [0.4, 0.4, 0.4]
position = [1, 1, 0]
rotation = [20, 30, 0]
[expect.height]
measure = "bodies.ball.height"
take = "max"
value = 2
tolerance = 0.01
)";

const sim::Throw toss{"ball", {-2, 1, 0}, {5, 1, 0}};
const Deadline expired{};

Session open(const std::vector<scene::Override>& overrides = {}, SessionOptions options = {1}) {
  return {scene::parse(yard), scene::parse(yard, "yard", overrides), {}, options};
}

void play_until(Session& session, double time, double frame_time = 1.0 / 47) {
  session.paused = false;
  for (int frame = 0; session.time() < time; ++frame) {
    ASSERT_LT(frame, 100'000);
    session.update(frame_time);
  }
}

/// Leaves the run with exactly this many steps done.
void run_to_step(Session& session, std::int64_t step) {
  session.seek(session.end_time());
  while (session.track().timeline().last().step < step || session.track().is_rebuilding()) {
    if (session.track().timeline().last().step < step) session.step_forward();
    session.update(0);
  }
}

/// The hash of a recording, from a plain simulation that knows nothing of sessions.
std::uint64_t plain_hash(const replay::Recording& recording) {
  sim::Simulation simulation(recording.scene, 1);
  auto next = recording.commands.begin();
  for (;; simulation.step()) {
    for (; next != recording.commands.end() && next->step == simulation.steps(); ++next) {
      simulation.apply(next->command);
    }
    if (simulation.steps() == recording.steps) return simulation.hash();
  }
}

double restitution(const scene::Scene& scene) {
  return scene.find_body("ball")->restitution;
}

TEST(Session, KeepsPaceWithWallTimeAtAnyFrameRateAndSpeed) {
  for (const double frame_time : {1.0 / 23, 1.0 / 60, 1.0 / 144}) {
    for (const double speed : {0.01, 1.0, 4.0}) {
      Session session = open();
      session.set_speed(speed);
      for (int frame = 1; frame <= 30; ++frame) {
        session.update(frame_time);
        ASSERT_NEAR(session.frame().time, frame * frame_time * speed, 1e-6);
      }
      replay::Recording alone{scene::parse(yard), {}, session.track().simulation().steps()};
      EXPECT_EQ(session.track().simulation().hash(), plain_hash(alone));
    }
  }
}

TEST(Session, DropsTimeRatherThanFallingBehind) {
  Session session = open({{"world.step_hz", "1000"}});
  session.update(0.05, expired);
  EXPECT_EQ(session.clocks().last_steps, 1);
  EXPECT_NEAR(session.clocks().dropped, 0.049, 1e-6);
  session.update(1.1);
  EXPECT_NEAR(session.clocks().dropped, 1.049, 1e-6);
}

TEST(Session, StepsBackAndForthByWholeSteps) {
  Session session = open();
  run_to_step(session, 10);
  session.step_back();
  session.step_back();
  EXPECT_EQ(session.frame().step, 8);
  EXPECT_TRUE(session.in_past());
  for (int i = 0; i < 3; ++i) session.step_forward();
  session.update(0.1);
  EXPECT_EQ(session.frame().step, 11);
  EXPECT_DOUBLE_EQ(session.time(), 11.0 / 60);
}

TEST(Session, ABranchThatChangesNothingContinuesBitForBit) {
  for (const std::string_view profile : scene::profile_names) {
    Session session = open({{"world.profile", std::string(profile)}});
    play_until(session, 0.3);
    session.apply(sim::Grab{"crate", {0.1, 0, 0}});
    session.apply(sim::Drag{{1, 2, 0}});
    play_until(session, 0.9);
    session.apply(sim::Release{});
    session.apply(toss);
    run_to_step(session, 120);
    const std::uint64_t hash = session.track().simulation().hash();

    session.seek(0.61);
    session.set({{"body.ball.restitution", "0.5"}});
    ASSERT_TRUE(session.track().is_rebuilding());
    run_to_step(session, 120);
    EXPECT_EQ(session.track().simulation().hash(), hash) << profile;
  }
}

TEST(Session, EveryMainSceneRebuildsBitForBit) {
  const int steps = test::trials(12, 150);
  for (const std::string& name : scene::builtin_names()) {
    if (name.find('/') != std::string::npos) continue;
    for (const std::string_view profile : scene::profile_names) {
      const scene::Scene scene = scene::load(name, {{"world.profile", std::string(profile)}});
      Track trunk(scene, {}, 1, 0);
      for (int step = 0; step < steps; ++step) trunk.step();
      const std::unique_ptr<Track> branch = trunk.branch(trunk.end_time() * 0.7);
      branch->rebuild(no_deadline);
      branch->advance_to(trunk.end_time());
      EXPECT_EQ(branch->simulation().hash(), trunk.simulation().hash()) << name << " " << profile;
    }
  }
}

TEST(Session, AChangeInThePastKeepsLaterThrowsAndLeavesTheOldRun) {
  Session session = open();
  play_until(session, 1.2);
  session.apply(toss);
  run_to_step(session, 100);
  session.seek(0.25);
  session.set({{"body.ball.restitution", "0.9"}});

  session.update(0.01, expired);
  ASSERT_TRUE(session.work());
  EXPECT_NEAR(session.work()->done, 1.0 / 15, 1e-6);
  EXPECT_DOUBLE_EQ(session.time(), 0.25);

  run_to_step(session, 100);
  EXPECT_EQ(session.frame().bodies.size(), 4U);
  ASSERT_NE(session.previous(), nullptr);
  EXPECT_GT(session.track().timeline().at(1.1).find("ball")->pose.position.y,
            session.previous()->timeline().at(1.1).find("ball")->pose.position.y + 0.5);
  EXPECT_EQ(plain_hash(session.recording()), session.recording().final_hash);

  EXPECT_EQ(restitution(session.scene()), 0.9);
  session.seek(0.1);
  EXPECT_EQ(restitution(session.scene()), 0.5);
}

TEST(Session, AThrowInThePastDiscardsWhatCameLaterAndLetsGo) {
  Session session = open();
  session.apply(sim::Grab{"crate", {0, 0, 0}});
  session.apply(sim::Drag{{1, 3, 0}});
  play_until(session, 1);
  session.apply(sim::Release{});
  session.apply(toss);
  session.apply(toss);
  session.seek(0.5);
  session.apply(toss);
  run_to_step(session, 180);
  EXPECT_EQ(session.frame().bodies.size(), 4U);
  EXPECT_LT(session.frame().find("crate")->pose.position.y, 0.5);
}

TEST(Session, SimulatesThinnedSpansAgainOnDemand) {
  constexpr std::size_t budget = 60'000;
  Session full = open();
  Session thin = open({}, {1, budget});
  for (Session* session : {&full, &thin}) {
    run_to_step(*session, 30);
    session->apply(toss);
    run_to_step(*session, 600);
    session->seek(0.755);
  }
  ASSERT_TRUE(thin.track().needs_refill(0.755));
  thin.update(0, expired);
  ASSERT_FALSE(thin.work()) << "scrubbing must not wait";
  thin.update(0.3, expired);
  ASSERT_TRUE(thin.work());
  EXPECT_EQ(thin.work()->kind, Session::Work::Kind::refilling);
  for (Session* session : {&full, &thin}) session->update(0);
  for (int step = 0; step < 30; ++step) {
    ASSERT_EQ(thin.frame().bodies.back().pose, full.frame().bodies.back().pose) << step;
    for (Session* session : {&full, &thin}) {
      session->step_back();
      session->update(0);
    }
    ASSERT_LE(thin.stored_bytes(), budget);
  }
}

TEST(Session, UndoesASliderGestureAsOneLiveChange) {
  Session session = open();
  run_to_step(session, 5);
  session.set({{"body.ball.restitution", "0.6"}});
  session.set({{"body.ball.restitution", "0.7"}}, true);
  session.undo();
  EXPECT_EQ(restitution(session.track().simulation().scene()), 0.5);
  EXPECT_EQ(session.frame().step, 5);
  EXPECT_EQ(session.history().next_undo(), nullptr);
  session.redo();
  EXPECT_EQ(restitution(session.scene()), 0.7);
  EXPECT_EQ(restitution(session.track().simulation().scene()), 0.7);
}

TEST(Session, RestartsForAChangeThatCannotBeLiveAndKeepsTheTuning) {
  Session session = open();
  run_to_step(session, 5);
  session.set({{"body.ball.restitution", "0.6"}});
  session.set({{"body.ball.radius", "0.3"}});
  EXPECT_EQ(session.frame().step, 0);
  EXPECT_EQ(restitution(session.track().scene()), 0.6);
  session.undo();
  EXPECT_EQ(session.scene().find_body("ball")->shape.radius, 0.1);
  EXPECT_EQ(restitution(session.scene()), 0.6);
}

TEST(Session, RefusesABadValueAndStaysAsItWas) {
  Session session = open();
  run_to_step(session, 9);
  session.seek(0.05);
  EXPECT_THROW(session.set({{"body.ball.restitution", "-4"}}), files::InputError);
  EXPECT_THROW(session.compare(analysis::parse_variants("world.step_hz=60,nope")),
               files::InputError);
  EXPECT_EQ(session.track().timeline().last().step, 9);
  EXPECT_EQ(session.history().next_undo(), nullptr);
  EXPECT_TRUE(session.variants().empty());
}

TEST(Session, ChangesOfPacingDoNotBranch) {
  Session session = open();
  run_to_step(session, 9);
  session.seek(0.05);
  session.set({{"stepping.max_frame_time", "0.2"}});
  session.set_speed(2);
  EXPECT_EQ(session.track().timeline().last().step, 9);
  session.undo();
  EXPECT_EQ(session.scene().stepping.max_frame_time, 0.1);
  EXPECT_EQ(session.scene().stepping.speed, 2);
}

TEST(Session, RerunsOnChangeBesideTheRunBeforeTheGesture) {
  Session session = open();
  session.rerun_on_change = true;
  play_until(session, 0.5);
  session.apply(toss);
  session.set({{"body.ball.restitution", "0.6"}});
  session.set({{"body.ball.restitution", "0.7"}}, true);
  EXPECT_EQ(session.time(), 0);
  EXPECT_EQ(restitution(session.previous()->scene()), 0.5);
  play_until(session, 1);
  EXPECT_EQ(session.frame().bodies.size(), 4U);
  EXPECT_GE(session.previous()->end_time(), 1);
}

TEST(Session, RecordsTheStepLengthsOfEveryPolicy) {
  Session session = open({{"world.step_hz", "90"}});
  for (const char* policy : {"frame_time", "round_up", "bullet_default", "accumulator"}) {
    session.set({{"stepping.policy", policy}});
    for (int frame = 0; frame < 20; ++frame) session.update(0.01 + 0.001 * frame);
  }
  EXPECT_DOUBLE_EQ(session.track().simulation().step_length(), 1.0 / 90);
  EXPECT_EQ(plain_hash(session.recording()), session.recording().final_hash);

  const double end = session.end_time();
  const std::unique_ptr<Track> again =
      Track(session.track().scene(), session.track().script(), 1, 0).branch(end);
  again->rebuild(no_deadline);
  EXPECT_EQ(again->simulation().hash(), session.recording().final_hash);
}

TEST(Session, LoopsOverItsStoredFramesWithExpectationsMeasured) {
  Session session = open();
  session.loop = true;
  for (int frame = 0; frame < 70; ++frame) session.update(0.05);
  EXPECT_TRUE(session.in_past());
  EXPECT_LT(session.time(), 1);
  EXPECT_TRUE(session.track().expectations()[0].met());
}

TEST(Comparison, EachVariantHasTheHashThatItHasAlone) {
  for (const char* list : {"world.profile=stock,recipe,robust", "world.step_hz=60,30,240,100"}) {
    Session session = open();
    session.compare(analysis::parse_variants(list));
    play_until(session, 0.4);
    session.apply(toss);
    play_until(session, 1);
    session.seek(0.72);
    session.set({{"body.ball.restitution", "0.8"}});
    play_until(session, 1.5);
    for (std::size_t i = 0; i < session.runs().size(); ++i) {
      const replay::Recording recording = session.recording(i);
      EXPECT_EQ(recording.commands.size(), 2U);
      EXPECT_EQ(plain_hash(recording), recording.final_hash) << list << " " << i;
      EXPECT_NEAR(session.frame(i).time, session.time(), 1e-9);
    }
    const scene::Override compared = session.variants()[0].overrides[0];
    EXPECT_THROW(session.set({compared}), files::InputError);
  }
}

TEST(Session, ShowsAReplayAndBranchesFromIt) {
  const test::ScratchFolder folder;
  Session original = open();
  play_until(original, 0.5);
  original.note_camera({1, 2, 3}, {0, 0, 0}, 40);
  original.apply(toss);
  run_to_step(original, 300);
  ASSERT_TRUE(replay::save_replay(folder / "run.replay", original.recording(), 1));

  Session session(std::make_shared<const replay::Replay>(folder / "run.replay"), {1, 60'000});
  EXPECT_EQ(session.camera_path().size(), 1U);
  play_until(session, 5);
  EXPECT_TRUE(session.paused);
  EXPECT_EQ(session.track().simulation().steps(), 0);
  session.seek(0.75);
  session.update(0);
  EXPECT_NEAR(session.frame().bodies.back().pose.position.x,
              original.track().timeline().at(0.75).bodies.back().pose.position.x, 1e-3);

  session.set({{"body.ball.restitution", "0.5"}});
  run_to_step(session, 300);
  EXPECT_EQ(session.track().simulation().hash(), original.track().simulation().hash());
}

TEST(Session, GoesAheadToTheSameStateAsPlayingThere) {
  Session played = open();
  play_until(played, 1.4);
  Session jumped = open();
  jumped.paused = true;
  jumped.go_to(played.end_time());
  EXPECT_EQ(jumped.destination(), played.end_time());
  do {
    jumped.update(0.01, expired);
  } while (jumped.work());
  EXPECT_EQ(jumped.time(), played.end_time());
  EXPECT_EQ(jumped.track().simulation().hash(), played.track().simulation().hash());
}

TEST(Session, ABranchInALongRunStartsFromACheckpointAndHasTheSameBits) {
  const auto branch = [](double longest_rebuild) {
    Session session = open({}, {.threads = 1, .longest_rebuild = longest_rebuild});
    session.apply(toss);
    play_until(session, 30);
    session.paused = true;
    session.seek(20);
    do {
      session.update(0.3);
    } while (session.is_preparing());
    session.apply(toss);
    int frames = 0;
    do {
      session.update(0.01, expired);
      ++frames;
    } while (session.work());
    return std::pair(frames, session.track().simulation().hash());
  };
  const auto [few, hash] = branch(0);
  const auto [many, from_the_start] = branch(HUGE_VAL);
  EXPECT_LT(few, 30);
  EXPECT_GT(many, 1000);
  EXPECT_EQ(hash, from_the_start);
}

}  // namespace
}  // namespace impactlab::session
