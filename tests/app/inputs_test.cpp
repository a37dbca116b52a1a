// No output replaces an input, and nothing that is asked for is ignored in silence.

#include <gmock/gmock.h>

#include <csignal>
#include <sstream>
#include <thread>

#include "support/process.hpp"

namespace impactlab::test {
namespace {

using testing::HasSubstr;

TEST(Inputs, NoCommandWritesOverOne) {
  const ScratchFolder folder;
  const std::string mesh = folder.write(
      "rock.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  const std::string base = folder.write(
      "base.toml", "duration = 0.05\nbody.rock = { shape = 'mesh', file = 'rock.obj' }");
  const std::string scene = folder.write("s.toml", "extends = 'base.toml'");
  const std::string replay = folder / "run.replay";
  ASSERT_EQ(run_impactlab({"run", scene, "--save-replay", replay}).status, 0);
  const auto expect_refusal = [](const Arguments& command, const std::string& input) {
    const std::string before = read_file(input);
    const Outcome outcome = run_impactlab(command);
    EXPECT_EQ(outcome.status, 2) << command[0] << " " << command.back();
    EXPECT_THAT(outcome.errors, HasSubstr("would replace the input"));
    EXPECT_EQ(read_file(input), before);
  };
  for (const std::string& input : {scene, base, mesh}) {
    std::filesystem::create_symlink(input, input + ".png");
    std::filesystem::create_hard_link(input, input + ".csv");
    expect_refusal({"run", scene, "--trace", input}, input);
    expect_refusal({"run", scene, "--save-replay", input + ".png"}, input);
    expect_refusal({"sweep", scene, "--vary", "seed=1,2", "--measure", "metrics.energy", "--csv",
                    input + ".csv"},
                   input);
    expect_refusal({"record", scene, "--at", "0", "-o", input + ".png"}, input);
    expect_refusal({scene, "--state-file", input}, input);
  }
  std::filesystem::create_symlink(replay, folder / "clip.mp4");
  expect_refusal({"record", replay, "-o", folder / "clip.mp4"}, replay);
  std::filesystem::create_directory(folder / "project");
  std::filesystem::create_symlink(scene, folder / "project/CMakeLists.txt");
  const std::string text = read_file(scene);
  EXPECT_NE(run_impactlab({"export", scene, "-o", folder / "project"}).status, 0);
  EXPECT_EQ(read_file(scene), text);
  EXPECT_EQ(run_impactlab({"run", scene, "--trace", replay, "--save-replay", replay}).status, 2);
}

TEST(Inputs, AnInterruptedSweepLeavesTheEarlierTable) {
  const ScratchFolder folder;
  const std::string table = folder.write("t.csv", "earlier");
  Process sweep({program(), "sweep", "grenade_bounce", "--set", "world.sleeping=false",
                 "--duration", "600", "--vary", "seed=1:900:900", "--measure", "metrics.energy",
                 "--csv", table});
  // The temporary file appears just before the sweep begins.
  while (std::distance(std::filesystem::directory_iterator(folder.path()), {}) < 2 &&
         sweep.errors_so_far().empty())
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  sweep.send(SIGINT);
  const Outcome outcome = sweep.wait();
  EXPECT_NE(outcome.status, 0);
  EXPECT_EQ(read_file(table), "earlier");
  EXPECT_THAT(read_file(folder / "t.partial.csv"), HasSubstr("metrics.energy")) << outcome.errors;
}

TEST(Warnings, NameTheKeysAndActionsThatDoNothing) {
  const ScratchFolder folder;
  const Outcome outcome = run_impactlab({"run", folder.write("s.toml", R"(duration = 0.2
body.wall = { type = "static", velocity = [1, 0, 0], position = [5, 0, 0] }
body.pot = { breakable = { pieces = 4 } }
action.first = { do = "shatter", body = "pot" }
action.second = { at = 0.1, do = "shatter", body = "pot/1" })")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.errors,
              HasSubstr(R"(s.toml:2: body.wall.velocity has no effect with type = "static")"));
  EXPECT_THAT(outcome.errors, HasSubstr("at 0.1 s: 'pot/1' is a splinter, so it cannot shatter"));
}

TEST(Warnings, NoBuiltInSceneGetsOne) {
  std::istringstream lines(run_impactlab({"list"}).output);
  for (std::string line; std::getline(lines, line);) {
    const std::string name = line.substr(0, line.find(' '));
    EXPECT_EQ(run_impactlab({"run", name, "--duration", "0.02"}).errors, "") << name;
  }
}

}  // namespace
}  // namespace impactlab::test
