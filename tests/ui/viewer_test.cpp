#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "ui/desktop.hpp"

namespace impactlab::test {
namespace {

using testing::HasSubstr;

const std::string playground = R"(# Written by hand.
extends = "_yard"
duration = 60
body.crate = { size = [0.8, 0.8, 0.8], mass = 5, position = [-1, 0.4, 0] }
body.ball = { shape = "sphere", radius = 0.2, mass = 1, position = [1.5, 2, 0], restitution = 0.3 }
camera = { position = [0, 3, 7], target = [0, 0.8, 0] }
panel = { throwables = ["ball"], parameters = { Bounce = "body.ball.restitution" } }
)";

double coordinate(const Json& state, const std::string& body, int axis) {
  return state.at("bodies").at(body).at("position").at(axis);
}

class Viewer : public testing::Test {
 protected:
  void open_playground(bool paused) {
    Arguments arguments{desktop.folder.write("playground.toml", playground)};
    if (paused) arguments.emplace_back("--paused");
    desktop.open(arguments);
  }

  Json until_time(double time) {
    return desktop.until("the run to go on",
                         [=](const Json& state) { return state["time"] > time; });
  }

  Json until_notice(const std::string& words) {
    return desktop.until(words, [&](const Json& state) {
      return state["notices"].dump().find(words) != std::string::npos;
    });
  }

  Desktop desktop;
};

TEST(NoDisplay, NamesTheCommandsThatNeedNone) {
  const Outcome outcome = run_impactlab({});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.errors,
              testing::AllOf(HasSubstr("display"), HasSubstr("run"), HasSubstr("record")));
}

TEST_F(Viewer, OpensOnTheDoorAndPicksAnotherSceneWhoseSliderAndPauseWork) {
  desktop.open({});
  desktop.until("the grenade to go",
                [](const Json& state) { return !state["bodies"].contains("grenade"); });
  desktop.click("Scenes");
  desktop.click("scene grenade_bounce");
  EXPECT_EQ(desktop.settled()["scene"], "grenade_bounce");

  desktop.drag("body.sphere,capsule,hull.restitution", 20, 0);
  const Json changes = desktop.settled()["changes"];
  EXPECT_EQ(changes.size(), 3U) << changes;
  EXPECT_TRUE(changes.contains("body.hull.restitution"));

  desktop.click("Play");
  const Json paused = desktop.settled();
  EXPECT_EQ(paused["paused"], true);
  EXPECT_EQ(desktop.settled()["time"], paused["time"]);
  desktop.key("ctrl+z");
  EXPECT_TRUE(desktop.settled()["changes"].empty());
}

TEST_F(Viewer, ARunIsThrownDraggedRewoundChangedComparedSavedAndVerified) {
  open_playground(false);
  desktop.drag_body("crate", -120, 0);
  desktop.until("the crate to follow",
                [](const Json& state) { return coordinate(state, "crate", 0) < -1.5; });
  desktop.click("tool Throw");
  desktop.click_at("view", 0.6, 0.6);
  const Json thrown = desktop.until(
      "a throw", [](const Json& state) { return state["bodies"].contains("ball/0"); });
  const double end = until_time(thrown["time"].get<double>() + 0.5)["time"];

  desktop.key("space");
  desktop.key("Home");
  EXPECT_EQ(coordinate(desktop.settled(), "ball", 1), 2);
  desktop.click("body.ball.restitution");
  desktop.enter("0.9");
  const Json branched = desktop.settled();
  EXPECT_EQ(branched["changes"]["body.ball.restitution"], "0.9");
  EXPECT_GE(branched.at("earlier_run")["steps"], 60 * end);

  desktop.key("space");
  EXPECT_TRUE(until_time(end)["bodies"].contains("ball/0"));
  desktop.key("space");
  const Json played = desktop.settled();
  EXPECT_NE(played["runs"][0]["hash"], played["earlier_run"]["hash"]);

  desktop.key("ctrl+shift+r");
  desktop.enter("run.replay");
  until_notice("run.replay");
  const Outcome verified = run_impactlab({"replay", desktop.folder / "run.replay", "--json"});
  ASSERT_EQ(verified.status, 0) << verified.errors;
  EXPECT_EQ(Json::parse(verified.output)["hash"], played["runs"][0]["hash"]);
}

TEST_F(Viewer, AComparedVariantHasTheHashThatItHasAlone) {
  open_playground(false);
  desktop.click("Compare profiles");
  desktop.until("three runs",
                [](const Json& state) { return state["runs"].size() == 3 && state["time"] > 1; });
  desktop.key("space");
  for (const Json& run : Json(desktop.settled()["runs"])) {
    const Outcome alone = run_impactlab({"run", desktop.folder / "playground.toml", "--json",
                                         "--profile", run["label"], "--duration",
                                         std::to_string(run["steps"].get<double>() / 60)});
    EXPECT_EQ(Json::parse(alone.output)["hash"], run["hash"]) << run;
  }
}

TEST_F(Viewer, EditsAreUndoneAndSavedBesideTheOriginalAndQuittingAsks) {
  open_playground(true);
  desktop.click("page Edit");
  desktop.click("Cylinder");
  const double height = coordinate(desktop.settled(), "cylinder", 1);
  desktop.drag_body("cylinder", 0, -90, "shift");
  EXPECT_GT(coordinate(desktop.settled(), "cylinder", 1), height + 0.5);
  desktop.drag_body("crate", 40, 0, "ctrl");
  EXPECT_TRUE(desktop.settled()["changes"].contains("body.crate.rotation"));
  desktop.click("body cylinder");
  desktop.click("Duplicate");
  EXPECT_TRUE(desktop.settled()["bodies"].contains("cylinder_2"));
  desktop.key("Delete");
  EXPECT_FALSE(desktop.settled()["bodies"].contains("cylinder_2"));
  desktop.key("ctrl+z");
  EXPECT_TRUE(desktop.settled()["bodies"].contains("cylinder_2"));

  desktop.key("ctrl+q");
  desktop.click("Save and quit");
  desktop.enter("tuned");
  EXPECT_EQ(desktop.wait_for_exit().status, 0);
  EXPECT_EQ(read_file(desktop.folder / "playground.toml"), playground);
  const std::string saved = read_file(desktop.folder / "tuned.toml");
  EXPECT_THAT(saved,
              testing::AllOf(HasSubstr("extends = \"playground.toml\""),
                             HasSubstr("[body.cylinder_2]"), testing::Not(HasSubstr("ball"))));
  EXPECT_EQ(run_impactlab({"run", desktop.folder / "tuned.toml", "--duration", "1"}).status, 0);
}

TEST_F(Viewer, ASavedFileOrMeshIsReadAgainAndABrokenOneLeavesTheLastGoodScene) {
  const std::string with_mesh = playground + "body.rock = { shape = 'mesh', file = 'rock.obj' }\n";
  const std::string faces = "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
  desktop.folder.write("rock.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n" + faces);
  open_playground(true);
  desktop.drag("view", 60, 0);
  const Json camera = desktop.settled()["camera"];

  desktop.folder.write("playground.toml", playground + "body.ball2 = { shap = 'box' }\n");
  EXPECT_THAT(until_notice("shap")["notices"].dump(), HasSubstr("playground.toml:8"));
  EXPECT_TRUE(desktop.settled()["bodies"].contains("ball"));

  desktop.folder.write("playground.toml", with_mesh);
  const Json pixel = desktop.until("the rock", [](const Json& state) {
    return state["bodies"].contains("rock");
  })["bodies"]["rock"]["pixel"];
  desktop.folder.write("rock.obj", "v 0 0 0\nv 1 0 0\nv 0 4.0 0\nv 0 0 1\n" + faces);
  desktop.until("a taller rock",
                [&](const Json& state) { return state["bodies"]["rock"]["pixel"] != pixel; });
  EXPECT_EQ(desktop.settled()["camera"], camera);
}

TEST_F(Viewer, TheTargetIsDraggedAndTheGunFires) {
  desktop.open({"ballistics", "--paused"});
  const double start = coordinate(desktop.settled(), "target", 0);
  desktop.drag_body("target", -100, 0);
  EXPECT_LT(coordinate(desktop.settled(), "target", 0), start - 1);
  desktop.click("page Ballistics");
  const int commands = desktop.settled()["runs"][0]["commands"];
  desktop.click("Fire");
  EXPECT_EQ(desktop.settled()["runs"][0]["commands"], commands + 1);
}

TEST_F(Viewer, ASweepFillsInAndAClickOpensThatRun) {
  desktop.open(
      {desktop.folder.write("playground.toml", playground), "--paused", "--duration", "1"});
  desktop.click("page Sweep");
  desktop.click("Run sweep");
  desktop.until("the sweep's end", [](const Json& state) {
    return state["controls"].contains("Save table") && state["controls"].contains("Run sweep");
  });
  desktop.click("plot metrics.energy");
  EXPECT_TRUE(desktop.settled()["changes"].contains("body.ball.restitution"));
}

TEST_F(Viewer, AClickOnALandingPointOpensThatTrialUntilItIsLeft) {
  desktop.open({"grenade_window", "--paused", "--duration", "1"});
  desktop.click("page Trials");
  desktop.click("Run trials");
  desktop.until("the trials' end", [](const Json& state) {
    return state["controls"].contains("histogram") && state["controls"].contains("Run trials");
  });
  desktop.click("first trial");
  const auto has_noise = [](const Json& state) {
    return state["changes"].contains("body.grenade.velocity");
  };
  desktop.until("the trial's noise", has_noise);
  desktop.click("Leave trial 0");
  desktop.until("the scene without it", std::not_fn(has_noise));
}

TEST_F(Viewer, TuningToADraggedMarkerIsOneStepOfUndo) {
  desktop.open({"grenade_window", "--paused"});
  desktop.click("page Tune");
  const Json before = desktop.settled()["controls"]["marker"];
  desktop.drag("marker", -120, 0);
  const Json marker = desktop.settled()["controls"]["marker"];
  EXPECT_NEAR(marker[0].get<double>(), before[0].get<double>() - 120, 3);
  desktop.click("Search");
  desktop.until("an answer", [](const Json& state) { return state["controls"].contains("Apply"); });
  desktop.click("Apply");
  const Json stopped =
      desktop.until("the run's end", [](const Json& state) { return state["time"] >= 5; });
  EXPECT_NEAR(stopped["bodies"]["grenade"]["pixel"][0].get<double>(), marker[0].get<double>(), 30);
  desktop.key("ctrl+z");
  desktop.until("the undoing", [](const Json& state) { return state["changes"].empty(); });
}

TEST_F(Viewer, TakesAScreenshotACaptureAndARenderedRange) {
  desktop.open({desktop.folder.write("playground.toml", playground), "--duration", "0.1", "--set",
                "video.quality=low"});
  const auto until_files = [&](const std::string& extension, int count) {
    desktop.until("a file of " + extension, [&](const Json&) {
      return std::ranges::count_if(
                 std::filesystem::directory_iterator(desktop.folder.path()), [&](const auto& file) {
                   return file.path().extension() == extension &&
                          file.path().filename().string().starts_with("playground");
                 }) == count;
    });
  };
  desktop.key("F12");
  until_files(".png", 1);
  desktop.key("F9");
  until_time(desktop.settled()["time"].get<double>() + 0.5);
  desktop.key("F9");
  until_files(".mp4", 1);
  desktop.key("space");
  desktop.click("page Record");
  desktop.click("Render");
  until_files(".mp4", 2);
  EXPECT_THAT(until_notice(".mp4")["notices"].dump(),
              HasSubstr(desktop.folder.path().filename().string()));
}

TEST_F(Viewer, EveryPageOpensWithoutComplaintAndAClosedSideBarIsRemembered) {
  desktop.open({"sticky_grenade", "--paused"});
  for (const std::string page :
       {"Parameters", "Inspect", "Time", "View", "Compare", "Sweep", "Trials", "Tune", "Ballistics",
        "Edit", "Advice", "Replay", "Record"}) {
    desktop.click("page " + page);
    const Json state = desktop.settled();
    EXPECT_EQ(state["page"], page);
    EXPECT_TRUE(state["notices"].empty()) << state["notices"];
  }
  desktop.click("page Record");
  desktop.settled();
  desktop.key("ctrl+q");
  EXPECT_EQ(desktop.wait_for_exit().status, 0);
  desktop.open({"--paused"});
  EXPECT_EQ(desktop.settled()["page"], "");
}

}  // namespace
}  // namespace impactlab::test
