// From the example game's bug to its cure, in the real window.
#include <gtest/gtest.h>

#include "ui/desktop.hpp"

namespace impactlab::test {
namespace {

TEST(CapturePage, LeadsFromAFindingToItsBranchAndBack) {
  Desktop desktop;
  const std::string capture = desktop.folder / "bug.capture";
  Process({(build_folder() / "tests/game/game/game_stock").string(), "--bug", "--capture", capture})
      .wait();
  desktop.open({capture, "--paused"});
  const std::string finding = "Tunnelling: grenade_3";
  desktop.until("the finding",
                [&](const Json& state) { return state["controls"].contains(finding); });
  desktop.click(finding);
  const double found = desktop.settled()["time"];
  EXPECT_NEAR(found, 7 + 6.2 / 30, 0.04);

  desktop.click("Branch just before it");
  const Json branch =
      desktop.until("the branch", [](const Json& state) { return state["capture"] == false; });
  EXPECT_EQ(branch["runs"].size(), 2);
  EXPECT_TRUE(branch["bodies"].contains("grenade_3"));

  desktop.click("Back to the capture");
  desktop.until("the same moment", [&](const Json& state) {
    return state["capture"] == true && state["time"] == found;
  });
}

}  // namespace
}  // namespace impactlab::test
