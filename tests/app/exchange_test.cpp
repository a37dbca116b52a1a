// The commands that take results out of the lab: replay, sweep, check, export and import.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <sstream>
#include <thread>

#include "support/process.hpp"

namespace impactlab::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

std::string fixture(const char* name) {
  return (source_folder() / "tests/fixtures" / name).string();
}

json json_of(const Arguments& arguments) {
  const Outcome outcome = run_impactlab(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  return json::parse(outcome.output);
}

void expect_bad_input(const Arguments& arguments, const char* cause) {
  const Outcome outcome = run_impactlab(arguments);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, HasSubstr(cause));
}

TEST(ReplayCommand, ANewProcessVerifiesARunOfVaryingSteps) {
  const ScratchFolder folder;
  const std::string scene = folder.write("scene.toml", read_file(fixture("every_record.toml")));
  const json run = json_of({"run", scene, "--profile", "robust", "--set",
                            "stepping.policy=frame_time", "--set", "stepping.jitter=0.3",
                            "--frame-rate", "47", "--json", "--save-replay", folder / "a"});
  std::filesystem::remove(scene);
  const json replay = json_of({"replay", folder / "a", "--json"});
  for (const char* key : {"hash", "time", "steps", "bodies", "events", "scene"})
    EXPECT_EQ(replay[key], run[key]) << key;
  EXPECT_EQ(replay["replay"]["verified"], true);

  expect_bad_input({"replay", folder.write("cut", read_file(folder / "a").substr(0, 900))},
                   "cut short");
  expect_bad_input({"replay", folder / "absent"}, "No such file");
}

TEST(SweepCommand, GivesTheFiguresOfSingleRuns) {
  const ScratchFolder folder;
  const std::string scene = fixture("every_record.toml");
  const Outcome outcome =
      run_impactlab({"sweep", scene, "--vary", "world.profile=stock,robust", "--vary",
                     "body.ball.velocity=[0,0,0],[1,-2,0]", "--measure", "bodies.ball.position.1",
                     "--measure", "steps", "--csv", folder / "table.csv"});
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.errors, HasSubstr("4/4 runs"));
  std::string expected = "world.profile,body.ball.velocity,bodies.ball.position.1,steps\n";
  for (const char* profile : {"stock", "robust"}) {
    for (const std::string velocity : {"[0,0,0]", "[1,-2,0]"}) {
      const json run = json_of({"run", scene, "--json", "--profile", profile, "--set",
                                "body.ball.velocity=" + velocity});
      expected += fmt::format("{},\"{}\",{},42\n", profile, velocity,
                              run["bodies"]["ball"]["position"][1].dump());
    }
  }
  EXPECT_EQ(read_file(folder / "table.csv"), expected);

  expect_bad_input({"sweep", scene, "--vary", "seed=1,2", "--measure", "bodies.bal.mass", "--csv",
                    folder / "table.csv"},
                   "ball");
  EXPECT_EQ(read_file(folder / "table.csv"), expected);
}

TEST(SweepCommand, CtrlCKeepsTheFinishedRows) {
  const ScratchFolder folder;
  Process sweep({program(), "sweep", fixture("every_record.toml"), "--set", "world.step_hz=5000",
                 "--vary", "duration=0.01,80000,80000", "--measure", "steps", "--csv",
                 folder / "table.csv"});
  for (int wait = 0; wait < 6000 && sweep.errors_so_far().empty(); ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  sweep.send(SIGINT);
  const Outcome outcome = sweep.wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("kept the 1 finished rows of 3"));
  EXPECT_EQ(read_file(folder / "table.csv"), "duration,steps\n0.01,50\n");
}

TEST(CheckCommand, ReportsFindingsAndStillSucceeds) {
  const Arguments command{"check", fixture("every_record.toml"), "--json"};
  EXPECT_EQ(json_of(command)["findings"], json::array());
  Arguments dead_floor = command;
  dead_floor.insert(dead_floor.end(), {"--set", "body.ground.restitution=0"});
  const json finding = json_of(dead_floor)["findings"].at(0);
  EXPECT_EQ(finding["kind"], "lost_bounce");
  EXPECT_EQ(finding["bodies"], json({"ball", "ground"}));
  EXPECT_THAT(finding["message"].get<std::string>(), HasSubstr("0.8"));
  EXPECT_THAT(finding["fix"].get<std::string>(), HasSubstr("body.ground.restitution=1"));
}

TEST(ImportCommand, ADamagedFileLeavesTheOutputAlone) {
  const ScratchFolder folder;
  expect_bad_input({"import", folder.write("a.bullet", "BULLETf-v324RBDY"), "-o",
                    folder.write("a.toml", "mine")},
                   "damaged");
  EXPECT_EQ(read_file(folder / "a.toml"), "mine");
}

/// Exports a scene, builds and runs the project, and compares each position with the lab's.
void expect_export_to_match(Arguments scene, std::size_t static_bodies = 5) {
  const ScratchFolder folder;
  const std::string project = folder / "my project";
  scene.insert(scene.begin(), "export");
  Arguments exporting = scene;
  exporting.insert(exporting.end(), {"-o", project});
  const Outcome exported = run_impactlab(exporting);
  ASSERT_EQ(exported.status, 0) << exported.errors;
  EXPECT_THAT(exported.output, Not(HasSubstr("Left out")));
  for (const Arguments& command : {Arguments{"cmake", "-S", project, "-B", folder / "build",
                                             "-DCMAKE_CXX_FLAGS=-Wall -Werror"},
                                   Arguments{"cmake", "--build", folder / "build"}}) {
    const Outcome outcome = Process(command).wait();
    ASSERT_EQ(outcome.status, 0) << outcome.output << outcome.errors;
  }
  const Outcome outcome = Process({folder / "build/scene"}).wait();
  ASSERT_EQ(outcome.status, 0) << outcome.errors;

  scene.front() = "run";
  scene.emplace_back("--json");
  const json run = json_of(scene);
  std::size_t count = 0;
  std::istringstream lines(outcome.output);
  for (std::string line; std::getline(lines, line); ++count) {
    std::array<double, 3> position{};
    for (std::size_t axis = 3; axis-- > 0; line.resize(line.rfind(' ')))
      position[axis] = std::stod(line.substr(line.rfind(' ')));
    for (std::size_t axis = 0; axis < 3; ++axis) {
      EXPECT_NEAR(position[axis], run["bodies"].at(line)["position"][axis].get<double>(), 1e-5)
          << line;
    }
  }
  EXPECT_EQ(count, run["bodies"].size() - static_bodies);
}

TEST(ExportCommand, TheRecipeNeedsBulletAloneAndMatchesTheLab) {
  expect_export_to_match({fixture("everything_exported.toml"), "--profile", "recipe"});
}

TEST(ExportCommand, RobustMatchesTheLab) {
  expect_export_to_match({fixture("everything_exported.toml")});
}

TEST(ExportCommand, StockAndMixedSwitchesMatchTheLab) {
  if (trials(0, 1) == 0) GTEST_SKIP() << "only in the full run";
  const std::string scene = fixture("everything_exported.toml");
  expect_export_to_match(
      {scene, "--profile", "stock", "--set", "body.lift.motion.method=teleport"});
  expect_export_to_match({scene, "--set", "world.fixes.exact_mass=false", "--set",
                          "world.step_hz=144", "--set", "world.sleeping=false"});
}

TEST(ExportCommand, ABreachedWallMatchesTheLab) {
  if (trials(0, 1) == 0) GTEST_SKIP() << "only in the full run";
  expect_export_to_match({"wall_breach", "--set", "duration=2.5"}, 2);
}

TEST(ExportCommand, ListsWhatItLeavesOutAndReplacesOnlyItsOwnFiles) {
  const ScratchFolder folder;
  const Arguments command{"export", fixture("every_record.toml"), "-o", folder.path().string()};
  run_impactlab(command);
  const Outcome again = run_impactlab(command);
  EXPECT_EQ(again.status, 0);
  for (const char* name : {"\"bomb\": it is explosive", "\"pane\": it is breakable",
                           "\"gum\": it is sticky", "projectile \"shot\""}) {
    EXPECT_THAT(again.output, HasSubstr(name));
    EXPECT_THAT(read_file(folder / "scene.cpp"), HasSubstr(name));
  }
  EXPECT_THAT(read_file(folder / "CMakeLists.txt"), Not(HasSubstr("impactlab::")));
  folder.write("CMakeLists.txt", "project(my_game)");
  expect_bad_input(command, "not replaced");
  EXPECT_EQ(read_file(folder / "CMakeLists.txt"), "project(my_game)");
}

}  // namespace
}  // namespace impactlab::test
