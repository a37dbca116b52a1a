// From the example game's bug to its cure, with the commands that the manual gives.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace impactlab::test {
namespace {

Outcome play_game(const std::string& world, const Arguments& arguments) {
  Arguments command{(build_folder() / "tests/game/game" / ("game_" + world)).string()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return Process(command).wait();
}

nlohmann::json report_of(const Arguments& arguments) {
  const Outcome outcome = run_impactlab(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  return nlohmann::json::parse(outcome.output);
}

TEST(CaptureCommands, TheHealthyGameIsUnchangedByTheRecorderAndHasNoFindings) {
  const ScratchFolder folder;
  for (const std::string world : {"stock", "robust"}) {
    const Outcome recorded = play_game(world, {"--capture", folder / "a.capture"});
    EXPECT_EQ(recorded.status, 0) << recorded.output;
    EXPECT_EQ(recorded.output, play_game(world, {}).output);
    EXPECT_EQ(report_of({"check", folder / "a.capture", "--json"})["findings"].dump(), "[]");
  }
}

TEST(CaptureCommands, ThePlantedBugIsFoundAndItsBranchIsCuredOnRobust) {
  const ScratchFolder folder;
  const std::string capture = folder / "bug.capture";
  EXPECT_EQ(play_game("stock", {"--bug", "--capture", capture}).status, 1);
  const nlohmann::json findings = report_of({"check", capture, "--json"})["findings"];
  ASSERT_EQ(findings.size(), 1) << findings.dump(2);
  EXPECT_EQ(findings[0]["kind"], "tunnelling");
  EXPECT_EQ(findings[0]["bodies"], nlohmann::json({"grenade_3", "fence"}));
  EXPECT_NEAR(findings[0]["time"], 7 + 6.2 / 30, 0.04);

  const std::string scene = folder / "bug.toml";
  const Outcome imported =
      run_impactlab({"import", capture, "--at", findings[0]["branch_at"].dump(), "--near",
                     "grenade_3", "-o", scene});
  EXPECT_THAT(imported.output, testing::HasSubstr("the game's own forces")) << imported.errors;
  for (const std::string profile : {"stock", "robust"}) {
    const nlohmann::json report =
        report_of({"run", scene, "--profile", profile, "--duration", "0.5", "--json"});
    EXPECT_EQ(report["bodies"]["grenade_3"]["position"][0] < 10, profile == "robust");
  }

  const Outcome picture =
      run_impactlab({"record", capture, "--at", "7.2", "--size", "160x90", "--quality", "low",
                     "--plot", "bodies.grenade_3.speed", "-o", folder / "bug.png"});
  EXPECT_EQ(picture.status, 0) << picture.errors;
  for (const Arguments& wrong :
       std::vector<Arguments>{{"import", capture, "-o", scene},
                              {"import", capture, "--at", "99", "-o", scene},
                              {"import", capture, "--at", "1", "-o", capture},
                              {"check", capture, "--profile", "robust"},
                              {"run", capture},
                              {"record", capture, "--profile", "robust", "-o", folder / "a.mp4"},
                              {"record", capture, "--plot", "bodies.nobody.speed", "--at", "1",
                               "-o", folder / "a.png"},
                              {"record", capture, "--plot", "breakables.fence.standing", "--at",
                               "1", "-o", folder / "a.png"}}) {
    EXPECT_EQ(run_impactlab(wrong).status, 2) << wrong[0] << " " << wrong.back();
  }
}

TEST(CaptureCommands, AGameThatRunsOutOfRoomPlaysOnAndItsCaptureOpens) {
  const ScratchFolder folder;
  const Outcome outcome =
      Process({"/bin/sh", "-c", R"(ulimit -f 400 && exec "$0" --capture "$1")",
               (build_folder() / "tests/game/game/game_stock").string(), folder / "a.capture"})
          .wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.errors, testing::HasSubstr("the recording has stopped"));
  const nlohmann::json report = report_of({"check", folder / "a.capture", "--json"});
  EXPECT_GT(report["capture"]["steps"], 10);
  EXPECT_EQ(report["capture"]["closed"], false);
}

}  // namespace
}  // namespace impactlab::test
