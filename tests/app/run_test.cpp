#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <sstream>

#include "support/process.hpp"

namespace impactlab::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::StartsWith;

json run_json(Arguments arguments) {
  arguments.insert(arguments.begin(), {"run", "--json"});
  const Outcome outcome = run_impactlab(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  return json::parse(outcome.output);
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

TEST(List, NamesScenesThatAllRunTwiceAlike) {
  const std::vector<std::string> lines = split(run_impactlab({"list"}).output, '\n');
  ASSERT_THAT(lines.at(0), StartsWith("door_breach "));
  for (const std::string& line : lines) {
    const std::string name = line.substr(0, line.find(' '));
    const char* duration = name.starts_with("bench/") ? "0.05" : "1.5";
    EXPECT_EQ(run_json({name, "--duration", duration, "--threads", "1"})["hash"],
              run_json({name, "--duration", duration, "--threads", "3"})["hash"])
        << name;
  }
}

TEST(Run, ReportsWhatTheManualPromises) {
  const ScratchFolder folder;
  const json result =
      run_json({folder.write("ball.toml", "[body.ball]\nshape = 'sphere'\nradius = 0.5\nmass = 10"),
                "--duration", "1"});
  EXPECT_EQ(result["profile"], "robust");
  EXPECT_EQ(result["time"], 1.0);
  EXPECT_EQ(result["steps"], 60);
  const json& ball = result["bodies"]["ball"];
  EXPECT_NEAR(ball["position"][1], -4.905, 1e-4);
  EXPECT_NEAR(ball["velocity"][1], -9.81, 1e-4);
  EXPECT_NEAR(ball["inertia"][0], 1, 1e-6);
  EXPECT_EQ(ball["orientation"], json({0, 0, 0, 1}));
  EXPECT_EQ(ball["asleep"], false);
  for (const char* key : {"joints", "projectiles", "metrics"})
    EXPECT_TRUE(result.at(key).is_object()) << key;
  EXPECT_TRUE(result.at("events").is_array());
}

TEST(Run, HasOneHashAtEveryFrameRate) {
  for (const char* profile : {"stock", "robust"}) {
    const json plain = run_json({"grenade_bounce", "--profile", profile});
    for (const char* rate : {"3", "59.94", "1000"}) {
      EXPECT_EQ(run_json({"grenade_bounce", "--profile", profile, "--frame-rate", rate, "--set",
                          "stepping.jitter=0.5"})["hash"],
                plain["hash"]);
    }
  }
}

TEST(Run, TheFrameTimeAsTheStepGivesAnotherResultThatStillReplays) {
  const ScratchFolder folder;
  const Arguments scene{"stepping",      "--duration", "2", "--set", "stepping.policy=frame_time",
                        "--save-replay", folder / "r"};
  const auto at = [&](const char* rate) {
    Arguments arguments = scene;
    arguments.insert(arguments.end(), {"--frame-rate", rate});
    return run_json(arguments)["hash"];
  };
  const json at_sixty = at("60");
  const json at_fifty = at("50");
  EXPECT_NE(at_sixty, at_fifty);
  EXPECT_EQ(json::parse(run_impactlab({"replay", folder / "r", "--json"}).output)["hash"],
            at_fifty);
}

TEST(Run, TheTraceHasEveryStepAndEndsOnTheBitsOfTheReport) {
  const ScratchFolder folder;
  const std::string scene =
      folder.write("s.toml", "extends = '_yard'\n[body.'say \"hi\"']\nposition = [0.1, 3, 0]");
  const json body =
      run_json({scene, "--duration", "0.5", "--trace", folder / "t.csv"})["bodies"]["say \"hi\""];
  const std::vector<std::string> rows = split(read_file(folder / "t.csv"), '\n');
  ASSERT_EQ(rows.size(), 1U + 31U);
  EXPECT_THAT(rows[0], StartsWith("time,name,x,y,z,vx,vy,vz"));
  EXPECT_THAT(rows[1], StartsWith("0,\"say \"\"hi\"\"\","));
  const std::vector<std::string> last = split(rows.back(), ',');
  EXPECT_EQ(std::stod(last[3]), body["position"][1].get<double>());
  EXPECT_EQ(std::stod(last[6]), body["velocity"][1].get<double>());
}

TEST(Run, TheManualsFirstSceneBlowsUpItsPillar) {
  const ScratchFolder folder;
  const std::string scene = folder.write("pillar.toml", code_block("scenes.md", "toml"));
  for (const char* profile : {"stock", "recipe", "robust"}) {
    const json result = run_json({scene, "--profile", profile, "--duration", "2"});
    EXPECT_EQ(result["metrics"]["splinters"], 120) << profile;
    EXPECT_FALSE(result["bodies"].contains("pillar"));
    EXPECT_EQ(result["events"].at(0)["type"], "explode");
  }
}

TEST(Run, TheTutorialsDoorIsBreachedAndStands) {
  const std::string scene = source_folder() / "examples/door/door.toml";
  EXPECT_EQ(read_file(scene), code_block("tutorial.md", "toml"));
  const json result = run_json({scene, "--duration", "0.5"});
  EXPECT_GT(result["metrics"]["splinters"], 50);
  EXPECT_EQ(result["bodies"]["door"]["held"], true);
  EXPECT_GT(result["bodies"]["door"]["mass"], 0.5 * 520 * 0.9 * 2 * 0.05);
}

TEST(Run, BadInputIsStatusTwoAndAFailureStatusOne) {
  const ScratchFolder folder;
  const std::vector<std::tuple<Arguments, int, std::string>> cases{
      {{"run"}, 2, "required"},
      {{"--frobnicate"}, 2, "--frobnicate"},
      {{"run", "door_explsion"}, 2, "did you mean 'door_explosion'?"},
      {{"run", folder.write("bad.toml", "\nduraton = 1")}, 2, "bad.toml:2: unknown key"},
      {{"run", "stepping", "--profile", "best"}, 2, "stock, recipe, robust"},
      {{"run", "stepping", "--duration", "-1"}, 2, "range"},
      {{"run", "stepping", "--frame-rate", "0"}, 2, "--frame-rate"},
      {{"run", "stepping", "--set", "duration"}, 2, "KEY=VALUE"},
      {{"--profile", "stock", "run", "stepping"}, 2, "must come first"},
      {{"run", "stepping", "--trace", folder / "absent/t.csv"}, 1, "absent/t.csv"},
  };
  for (const auto& [arguments, status, message] : cases) {
    const Outcome outcome = run_impactlab(arguments);
    EXPECT_EQ(outcome.status, status) << message;
    EXPECT_THAT(outcome.errors, HasSubstr(message));
    EXPECT_EQ(outcome.output, "");
  }
}

}  // namespace
}  // namespace impactlab::test
