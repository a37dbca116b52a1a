#include <gmock/gmock.h>

#include <csignal>

#include "desktop.hpp"

namespace impactlab::test {
namespace {

using testing::HasSubstr;

const std::string two_crates = R"(extends = "_yard"
duration = 2
body.table = { type = "static", size = [0.3, 0.6, 0.3], position = [-1, 0.3, 0] }
body.crate = { size = [0.8, 0.4, 0.8], position = [-1, 2, 0] }
body.box = { size = [0.5, 0.5, 0.5], position = [1.5, 0.25, 0] }
camera = { position = [1, 3, 7], target = [0, 0.8, 0] }
)";

class Editing : public testing::Test {
 protected:
  void open_crates() {
    desktop.open({desktop.folder.write("crates.toml", two_crates), "--paused"});
  }
  double place(const std::string& body, int axis) {
    return desktop.settled()["bodies"].at(body)["position"][axis];
  }

  Desktop desktop;
};

TEST_F(Editing, AHingedDoorWithAGrenadeAndAGunIsBuiltByMouseAndRuns) {
  desktop.open({"_yard", "--paused"});
  const Json eye = desktop.settled()["camera"]["eye"];
  EXPECT_LT(std::hypot(eye[0].get<double>(), eye[1].get<double>(), eye[2].get<double>()), 15);
  desktop.click("page Edit");
  desktop.click("Box");
  desktop.click("Scale");
  desktop.drag("gizmo scale y", 0, -120);
  desktop.drag_towards("gizmo scale z", "gizmo scale", 0.8);
  desktop.click("Move");
  desktop.drag("gizmo move y", 0, -6);
  desktop.click("Joint");
  desktop.click("Hinge");
  desktop.click("body box");
  desktop.click("Gun");
  desktop.click("Grenade");
  desktop.click("Save");
  desktop.click("Save");
  desktop.until("the file", [](const Json& state) { return state["unsaved"] == false; });

  const Outcome outcome = run_impactlab({"run", desktop.folder / "scene.toml", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  const Json report = Json::parse(outcome.output);
  EXPECT_EQ(report["events"].at(0)["type"], "hit");
  EXPECT_EQ(report["events"].at(0)["body"], "box");
  EXPECT_EQ(report["events"].at(1)["type"], "explode");
  EXPECT_GT(std::abs(report["joints"]["hinge"]["coordinate"].get<double>()), 1);
  EXPECT_LT(read_file(desktop.folder / "scene.toml").size(), 900U);
}

TEST_F(Editing, SeveralMoveTogetherInStepsAndDropAndAllIsUndone) {
  open_crates();
  desktop.click("page Edit");
  desktop.click("tool Move");
  desktop.click("body crate");
  desktop.click("Drop");
  EXPECT_NEAR(place("crate", 1), 0.8, 1e-3);
  desktop.click("also body box");
  desktop.click("Snap");
  desktop.drag("gizmo move x", 77, 0);
  const double shift = place("box", 0) - 1.5;
  EXPECT_GT(shift, 0.25);
  EXPECT_NEAR(10 * shift, std::round(10 * shift), 1e-4);
  EXPECT_NEAR(place("crate", 0), -1 + shift, 1e-5);
  desktop.click("Turn");
  desktop.drag("gizmo turn y", 60, 0);
  EXPECT_EQ(desktop.settled()["changes"].at("body.box.rotation"),
            desktop.settled()["changes"].at("body.crate.rotation"));
  desktop.click("Delete");
  EXPECT_EQ(desktop.settled()["bodies"].size(), 2U);
  for (int step = 0; step < 4; ++step) desktop.click("Undo");
  EXPECT_EQ(desktop.settled()["unsaved"], false);
}

TEST_F(Editing, EditsOutlastAKillAndOpeningAnotherSceneAsks) {
  open_crates();
  desktop.click("page Edit");
  desktop.click("Sphere");
  desktop.click("New");
  desktop.click("Cancel");
  desktop.until("a draft", [&](const Json&) {
    return std::ranges::any_of(std::filesystem::recursive_directory_iterator(desktop.folder.path()),
                               [](const auto& file) {
                                 return file.path().extension() == ".toml" &&
                                        read_file(file.path()).find("sphere") != std::string::npos;
                               });
  });
  desktop.send(SIGKILL);
  desktop.wait_for_exit();
  desktop.open({"--paused"});
  desktop.click("Restore");
  EXPECT_EQ(desktop.until(
                "the sphere",
                [](const Json& state) { return state["bodies"].contains("sphere"); })["unsaved"],
            true);
}

TEST_F(Editing, AClickAheadSimulatesUpToThereAndTheEndOffersAnotherRun) {
  open_crates();
  desktop.click_at("Timeline", 0.5, 0.44);
  EXPECT_NEAR(desktop.settled()["time"], 1, 0.05);
  desktop.key("k");
  EXPECT_THAT(desktop.settled()["notices"].dump(), HasSubstr("Added shot"));
  desktop.click_at("Timeline", 0.999, 0.44);
  desktop.click("Run it again (R)");
  desktop.until("a new run", [](const Json& state) { return state["paused"] == false; });
}

}  // namespace
}  // namespace impactlab::test
