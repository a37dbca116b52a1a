#include "impactlab/replay/replay.hpp"

#include <gmock/gmock.h>

#include <set>

#include "impactlab/files/errors.hpp"
#include "impactlab/geometry/random.hpp"
#include "impactlab/replay/records.hpp"
#include "impactlab/scene/loader.hpp"
#include "support/environment.hpp"

namespace impactlab::replay {
namespace {

using testing::HasSubstr;

/// A scene with every kind of record, and a run of it with every command of the first format.
Recording busy_run(const std::vector<scene::Override>& overrides = {}) {
  const auto file = test::source_folder() / "tests/fixtures/every_record.toml";
  Recording run{.scene = scene::load(file.string(), overrides)};
  run.steps = run.scene.steps();
  const std::vector<sim::Command> commands{sim::SetParameter{"body.ball.restitution", "0.3"},
                                           sim::Throw{"ball", {1, 2, 3}, {0, -4, 0}},
                                           sim::Push{"ball", {0, 1, 0}, {0.1, 0, 0}},
                                           sim::Grab{"ball", {0, 0.01, 0}},
                                           sim::Drag{{0, 2, 0}},
                                           sim::MoveNow{},
                                           sim::Release{},
                                           sim::SetStepLength{0.7 / run.scene.world.step_hz},
                                           sim::SetStepLength{0},
                                           sim::Fire{"shot"},
                                           sim::Shoot{"", {5, 3, 5}, {0, -1, 0}},
                                           sim::Shatter{"pane"},
                                           sim::Detonate{"bomb"}};
  for (const sim::Command& command : commands)
    run.commands.push_back({2 * std::ssize(run.commands), 0, command});
  run.commands.push_back({run.steps, 0, sim::Remove{"ball"}});
  run.camera = {{0, {0, 2, 8}, {0, 1, 0}, 40}, {0.4, {4, 2, 8}, {0, 0, 0}, 60}};
  return run;
}

/// Each step's frame, simulated without any replay code. The last follows the last commands.
std::vector<frame::Frame> frames_of(const Recording& run) {
  sim::Simulation simulation(run.scene, 1);
  std::vector<frame::Frame> frames;
  for (;; simulation.step()) {
    frames.push_back(simulation.frame());
    for (const sim::TimedCommand& timed : run.commands) {
      if (timed.step == simulation.steps()) simulation.apply(timed.command);
    }
    if (simulation.steps() == run.steps) break;
  }
  frames.back() = simulation.frame();
  return frames;
}

auto fields(const frame::Body& b) {
  const frame::BodyInfo& i = *b.info;
  return std::tuple(b.id, b.pose, b.velocity, b.angular_velocity, b.low, b.high, b.kinetic_energy,
                    b.potential_energy, b.turn_rate, b.overlap, b.asleep, b.tunnelled, b.embedded,
                    i.name, i.source, i.type, i.mass, i.inertia, i.center_of_mass, i.margin,
                    i.outset, i.swept_radius, i.splinter, i.explosive, i.breakable, i.sticky,
                    i.look.material, i.look.color, i.look.pattern, i.look.trail, i.model->indices,
                    i.model->vertices.back().position, i.model->outline.size(), i.model->high);
}
auto fields(const frame::Joint& j) {
  return std::tuple(j.name, j.type, j.a, j.b, j.frame_a, j.frame_b, j.linear_low, j.linear_high,
                    j.angular_low, j.angular_high, j.coordinate, j.force, j.torque, j.load,
                    j.broken);
}
auto fields(const frame::Projectile& p) {
  return std::tuple(p.id, p.position, p.velocity, p.state, p.info->name, p.info->label,
                    p.info->color, p.info->radius, p.info->target);
}
auto fields(const frame::Contact& c) {
  return std::tuple(c.point, c.normal, c.depth, c.force, c.a, c.b);
}
auto fields(const frame::Impact& i) {
  return std::tuple(i.time, i.a, i.b, i.material_a, i.material_b, i.point, i.normal,
                    i.closing_speed, i.parting_speed, i.sliding_speed, i.impulse);
}
auto fields(const frame::Ray& r) {
  return std::tuple(r.name, r.from, r.to, r.body);
}
auto fields(const frame::Blast& b) {
  return std::tuple(b.time, b.position, b.radius, b.seed);
}

bool same(const auto& first, const auto& second) {
  return std::ranges::equal(first, second, [](auto& a, auto& b) { return fields(a) == fields(b); });
}

std::size_t below(geometry::Random& random, std::size_t limit) {
  return random.next() % limit;
}

class ReplayTest : public testing::Test {
 protected:
  std::string saved(const Recording& run) {
    EXPECT_TRUE(save_replay(path, run, 1));
    return test::read_file(path);
  }

  /// Why a file of these bytes is refused; empty if it opens and every frame reads.
  std::string refusal(std::string_view bytes) {
    try {
      const Replay replay(folder.write("other.replay", bytes));
      for (std::size_t index = 0; index < replay.frame_count(); ++index)
        replay.frame_at(replay.frame_time(index) - 1e-4);
      return {};
    } catch (const files::InputError& error) {
      return error.what();
    }
  }

  /// A copy of the saved file with one block changed, and with checksums that agree.
  std::string with_block(std::size_t changed, const std::function<void(std::string&)>& change) {
    replay_format::BlockReader in(path);
    replay_format::BlockWriter out(folder / "edited.replay");
    for (std::size_t index = 0; index < in.blocks().size(); ++index) {
      std::string bytes = in.unpack(in.blocks()[index]);
      if (index == changed % in.blocks().size()) change(bytes);
      out.write(in.blocks()[index].kind, bytes);
    }
    out.commit();
    return test::read_file(folder / "edited.replay");
  }

  test::ScratchFolder folder;
  std::string path = folder / "run.replay";
};

TEST_F(ReplayTest, HoldsEveryFrameAsItWasSimulated) {
  Recording run = busy_run();
  run.commands.insert(run.commands.end() - 1,
                      {run.steps - 2, 0, sim::ShootBullet{{5, 3, 5}, {0, -300, 0}, 0.01}});
  run.commands.insert(run.commands.end() - 1,
                      {{run.steps - 2, 0, sim::Explode{{6, 1, 5}, 0.1}},
                       {run.steps - 2, 0, sim::Hammer{"ball", {0, 1, 0}, {3, 0, 0}, 2}}});
  saved(run);
  const Replay replay(path);
  const std::vector<frame::Frame> live = frames_of(run);
  ASSERT_EQ(replay.frame_count(), live.size());
  for (std::size_t index = live.size(); index-- > 0;) {
    const frame::Frame& stored = *replay.frame(index);
    SCOPED_TRACE(index);
    EXPECT_EQ(stored.step, live[index].step);
    EXPECT_EQ(stored.time, live[index].time);
    EXPECT_TRUE(same(stored.bodies, live[index].bodies));
    EXPECT_TRUE(same(stored.joints, live[index].joints));
    EXPECT_TRUE(same(stored.projectiles, live[index].projectiles));
    EXPECT_TRUE(same(stored.contacts, live[index].contacts));
    EXPECT_TRUE(same(stored.rays, live[index].rays));
    EXPECT_TRUE(same(stored.blasts, live[index].blasts));
    EXPECT_EQ(stored.metrics.angular_momentum, live[index].metrics.angular_momentum);
    EXPECT_EQ(stored.metrics.links, live[index].metrics.links);
  }
  std::set<std::size_t> kinds;
  for (const sim::TimedCommand& timed : replay.commands()) kinds.insert(timed.command.index());
  EXPECT_EQ(kinds.size(), std::variant_size_v<sim::Command>);
  EXPECT_EQ(replay.camera_at(0.1)->eye, glm::vec3(1, 2, 8));
  EXPECT_EQ(replay.camera_at(9)->fov, 60);
}

TEST_F(ReplayTest, ItsFramesCanBeMeasuredLikeTheRuns) {
  Recording run{.scene = scene::load("grenade_window", {{"body.sill.breakable", "true"}}),
                .steps = 300};
  saved(run);
  const Replay replay(path);
  const std::vector<frame::Frame> live = frames_of(run);
  for (const char* each : {"bodies.grenade.bounces", "bodies.grenade.rest_time",
                           "bodies.grenade.first_hit_point.0", "bodies.grenade.passed.window",
                           "bodies.grenade.distance.room", "breakables.sill.standing"}) {
    const frame::Measure measure(each);
    EXPECT_GT(measure.read(live.back()).value_or(0), 0) << each;
    for (std::size_t index = 0; index < live.size(); ++index)
      ASSERT_EQ(measure.read(*replay.frame(index)), measure.read(live[index])) << each;
  }
}

TEST_F(ReplayTest, VerifiesInEveryProfile) {
  for (const std::string_view profile : scene::profile_names) {
    saved(busy_run({{"world.profile", std::string(profile)}}));
    const Replay replay(path);
    sim::Simulation again(replay.scene(), 2);
    EXPECT_FALSE(verify(replay, again).divergence) << profile;
    EXPECT_EQ(again.hash(), replay.final_hash());
  }
}

TEST_F(ReplayTest, FastStepsKeepSixtyFramesASecondAndEveryEvent) {
  for (const char* rate : {"100", "240", "1000"}) {
    saved(busy_run({{"world.step_hz", rate}}));
    const Replay replay(path);
    sim::Simulation again(replay.scene(), 1);
    verify(replay, again);
    std::size_t events = 0;
    for (std::size_t index = 0; index < replay.frame_count(); ++index) {
      events += replay.frame(index)->events.size();
      if (index > 0) {
        EXPECT_LE(replay.frame_time(index) - replay.frame_time(index - 1), 1.0 / 60 + 1e-9);
      }
    }
    EXPECT_GE(events, 4U);
    EXPECT_EQ(events, again.events().size());
    EXPECT_LE(replay.frame_count(), 120 * replay.duration() + static_cast<double>(events) + 2);
  }
}

TEST_F(ReplayTest, FramesThatAreLeftOutHandOnTheirImpacts) {
  const Recording run = busy_run({{"world.step_hz", "1000"}});
  saved(run);
  const Replay replay(path);
  std::vector<frame::Impact> live;
  for (const frame::Frame& frame : frames_of(run))
    live.insert(live.end(), frame.impacts.begin(), frame.impacts.end());
  std::vector<frame::Impact> stored;
  for (std::size_t index = 0; index < replay.frame_count(); ++index) {
    const auto frame = replay.frame(index);
    stored.insert(stored.end(), frame->impacts.begin(), frame->impacts.end());
  }
  EXPECT_GE(live.size(), 2U);
  EXPECT_TRUE(same(stored, live));
}

TEST_F(ReplayTest, AnyMomentOfALongRunLiesOnItsPath) {
  const auto scene = scene::parse(
      "duration = 20\n[world]\nprofile = 'stock'\ngravity = [0, 0, 0]\n[body.a]\nvelocity = [2, 0, "
      "0]");
  const std::string bytes = saved({.scene = scene, .steps = scene.steps()});
  EXPECT_LT(bytes.size(), 1200U * 60) << "a frame of one body has over 200 bytes before packing";
  const Replay replay(path);
  for (const double time : {19.99, 0.004, 4.0, 3.995, 12.3456, 0.0}) {
    EXPECT_NEAR(replay.frame_at(time).bodies[0].pose.position.x, 2 * time, 2e-3);
  }
  EXPECT_EQ(replay.frame_at(99).step, 1200);
}

TEST_F(ReplayTest, NamesTheFirstStepThatDiffers) {
  saved(busy_run());
  const Replay replay(path);
  scene::Scene nudged = replay.scene();
  nudged.actions.push_back({.name = "nudge",
                            .at = 0.45,
                            .verb = scene::Action::Verb::impulse,
                            .body = "ball",
                            .impulse = {0, 0, 0.001}});
  sim::Simulation other(nudged, 1);
  const auto divergence = verify(replay, other).divergence;
  ASSERT_TRUE(divergence);
  EXPECT_NEAR(divergence->time, 0.45, 0.5 / 60);
  EXPECT_EQ(divergence->recorded, replay.hash(divergence->step));
}

TEST_F(ReplayTest, ACancelledOrUnrepeatableSaveLeavesTheOldFile) {
  folder.write("run.replay", "old");
  Recording run = busy_run();
  EXPECT_FALSE(save_replay(path, run, 1, [](double done) { return done < 0.5; }));
  run.final_hash = 1;
  EXPECT_THROW(save_replay(path, run, 1), std::runtime_error);
  EXPECT_EQ(test::read_file(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

class StoredReplay : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Formats, StoredReplay, testing::Values("format1", "format2", "format3"),
                         [](const auto& test) { return test.param; });

// Each file is `busy_run` as the first release of its format saved it, and is never written again.
TEST_P(StoredReplay, OpensWhole) {
  const Replay replay(test::source_folder() / "tests/fixtures" / (GetParam() + ".replay"));
  const Recording run = busy_run();
  EXPECT_EQ(replay.scene().bodies.size(), 8U);
  EXPECT_EQ(replay.camera_path().at(1).fov, 60);
  ASSERT_EQ(replay.commands().size(), run.commands.size());
  for (std::size_t i = 0; i < run.commands.size(); ++i) {
    EXPECT_EQ(replay.commands()[i].command.index(), run.commands[i].command.index());
  }
  std::set<frame::EventType> kinds;
  for (const frame::Event& event : replay.events()) kinds.insert(event.type);
  EXPECT_EQ(kinds.size(), 5U);
  ASSERT_EQ(replay.frame_count(), 43U);
  // Stock Bullet falls by g h² n (n + 1) / 2 in n steps.
  EXPECT_NEAR(replay.frame(4)->find("ball")->pose.position.y, 1 - 9.81 * 10 / 3600, 1e-6);
  const auto last = replay.frame(42);
  EXPECT_EQ(last->metrics.splinters, 3);
  EXPECT_EQ(last->projectiles.size(), 3U);
  EXPECT_NEAR(last->rays.at(0).to.y, 0, 1e-3);
}

// The tutorial's door, in few pieces on stock.
TEST(StoredBreach, OfFormatThreeKeepsItsTexturesAndBonds) {
  const Replay replay(test::source_folder() / "tests/fixtures/format3_breach.replay");
  const auto last = replay.frame(replay.frame_count() - 1);
  const frame::BodyInfo& door = *last->find("door")->info;
  EXPECT_TRUE(door.held);
  EXPECT_FALSE(door.bonds.empty());
  EXPECT_TRUE(std::ranges::any_of(
      last->find("door/0")->info->model->sections, [](const frame::Section& section) {
        return section.material && frame::has_textures(*section.material);
      }));
  EXPECT_TRUE(std::ranges::any_of(replay.events(), [](const frame::Event& event) {
    return event.type == frame::EventType::fracture;
  }));
  double mass = 0;
  for (const frame::Body& body : last->bodies) mass += body.info->mass;
  EXPECT_NEAR(mass, replay.frame(0)->find("door")->info->mass, 1e-3);
}

// The first release's engine made it, so it no longer verifies.
TEST(StoredRobustReplay, OfFormatOneStillPlays) {
  const Replay replay(test::source_folder() / "tests/fixtures/format1_robust.replay");
  ASSERT_EQ(replay.frame_count(), 16U);
  const auto last = replay.frame(15);
  EXPECT_NEAR(last->find("ball")->pose.position.y, 2 - 9.81 * 0.25 * 0.25 / 2, 1e-6);
  EXPECT_EQ(last->joints.size(), 1U);
  EXPECT_EQ(last->metrics.over_budget, 0);
}

TEST_F(ReplayTest, StillBodiesAreStoredOnceInABlock) {
  const Recording run{
      .scene = scene::load("bench/level", {{"body.block.repeat.count", "[40, 1, 40]"},
                                           {"body.crate.repeat.count", "[3, 1, 3]"}}),
      .commands = {{100, 0, sim::Push{"crate/4", {0, 0.25, 1.25}, {0, 20, 0}}}},
      .steps = 260};
  saved(run);
  const Replay replay(path);
  const std::vector<frame::Frame> live = frames_of(run);
  for (const std::size_t index : {260, 0, 5, 99, 101, 239, 240}) {
    const auto stored = replay.frame(index);
    EXPECT_TRUE(same(stored->bodies, live[index].bodies)) << index;
    ASSERT_EQ(stored->resting_contacts == nullptr, index <= 5) << index;
    EXPECT_TRUE(index <= 5 || same(*stored->resting_contacts, *live[index].resting_contacts));
  }
  std::size_t bytes = 0;
  const replay_format::BlockReader file(path);
  for (const replay_format::Block& block : file.blocks()) bytes += block.size;
  EXPECT_LT(bytes, 260 * 1600 * 10);  // A body's record is about 100 bytes.
}

TEST_F(ReplayTest, KeepsHowOftenTheEngineRanOverBudget) {
  frame::Metrics metrics{.over_budget = 7};
  replay_format::Encoder out;
  replay_format::transfer(out, metrics);
  const std::string bytes = out.take();
  replay_format::Decoder in(bytes);
  replay_format::transfer(in, metrics = {});
  EXPECT_EQ(metrics.over_budget, 7);
}

TEST_F(ReplayTest, IsKnownByItsFirstBytes) {
  const std::string bytes = saved(busy_run());
  EXPECT_TRUE(is_replay(folder.write("renamed.bin", bytes.substr(0, 6))));
  EXPECT_FALSE(is_replay(folder.write("scene.toml", "duration = 1")));
  EXPECT_FALSE(is_replay("door_explosion"));
}

TEST_F(ReplayTest, SaysWhyAFileIsRefused) {
  const std::string bytes = saved(busy_run());
  EXPECT_THAT(refusal(""), HasSubstr("other.replay: the file is empty"));
  EXPECT_THAT(refusal("duration = 5 # a scene"), HasSubstr("not a replay"));
  EXPECT_THAT(refusal(bytes.substr(0, bytes.size() / 2)), HasSubstr("cut short"));
  EXPECT_THAT(refusal(std::string(bytes).replace(8, 1, "\x07")), HasSubstr("format 7"));
  EXPECT_THAT(refusal(std::string(bytes).replace(bytes.size() / 2, 4, "oops")),
              HasSubstr("checksum"));
  EXPECT_THAT(refusal(std::string(bytes).erase(100, 3)), HasSubstr("should have"));
}

TEST_F(ReplayTest, AnyCutOrFlippedBitIsRefused) {
  const std::string bytes = saved(busy_run());
  geometry::Random random(1, "damage");
  for (int trial = 0; trial < test::trials(200, 5000); ++trial) {
    // The ends hold the fields that no checksum covers, so they get every other trial.
    const std::size_t near_end = (bytes.size() + below(random, 64) - 24) % bytes.size();
    const std::size_t at = trial % 2 == 0 ? below(random, bytes.size()) : near_end;
    std::string flipped = bytes;
    flipped[at] = static_cast<char>(flipped[at] ^ 1 << below(random, 8));
    EXPECT_NE(refusal(flipped), "") << "byte " << at;
    EXPECT_NE(refusal(bytes.substr(0, at)), "") << "cut at " << at;
  }
}

TEST_F(ReplayTest, NonsenseBehindGoodChecksumsIsRefusedOrHarmless) {
  saved(busy_run({{"duration", "0.45"}}));
  geometry::Random random(2, "nonsense");
  int refused = 0;
  const int trials = test::trials(120, 3000);
  for (int trial = 0; trial < trials; ++trial) {
    const std::string bytes = with_block(trial, [&](std::string& block) {
      for (int count = 0; count < 8; ++count)
        block[below(random, block.size())] = static_cast<char>(below(random, 256));
      if (trial % 7 == 0) block.resize(below(random, block.size()));
    });
    refused += refusal(bytes).empty() ? 0 : 1;
  }
  EXPECT_GT(refused, trials / 4);
}

}  // namespace
}  // namespace impactlab::replay
