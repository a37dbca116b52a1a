#include "impactlab/analysis/check.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "impactlab/analysis/run.hpp"
#include "impactlab/scene/catalog.hpp"

namespace impactlab::analysis {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

scene::Scene on_ground(const std::string& bodies,
                       const std::vector<scene::Override>& overrides = {}) {
  return scene::parse(R"(
    duration = 2
    world.profile = "stock"
    body.ground = { type = "static", size = [60, 2, 60], position = [0, -1, 0] }
  )" + bodies,
                      "scene", overrides);
}

frame::Frame last_frame(const scene::Scene& scene) {
  sim::Simulation simulation(scene, 1);
  run(simulation);
  return simulation.frame();
}

/// The scene's one finding, which must be of this kind and must go when its remedy is applied.
Finding only_finding(const scene::Scene& scene, Pitfall kind) {
  const std::vector<Finding> findings = check(scene);
  EXPECT_EQ(findings.size(), 1U);
  const Finding& finding = findings.at(0);
  EXPECT_EQ(finding.kind, kind) << finding.message;
  EXPECT_THAT(finding.fix, HasSubstr(finding.remedy.at(0).key + "=" + finding.remedy.at(0).value));
  EXPECT_THAT(check(scene::with(scene, finding.remedy)), IsEmpty());
  return finding;
}

const std::string shot_at_wall = R"(
  body.wall = { type = "static", size = [0.04, 4, 4], position = [3, 2, 0] }
  body.ball = { shape = "sphere", radius = 0.03, position = [0, 2, 0], velocity = [60, 0, 0] }
)";

TEST(Check, AFastBodyTunnelsThroughANamedThinOne) {
  const Finding finding = only_finding(on_ground(shot_at_wall), Pitfall::tunnelling);
  EXPECT_THAT(finding.bodies, ElementsAre("ball", "wall"));
  EXPECT_THAT(finding.message,
              HasSubstr("40 mm thick, at 60 m/s. That is 1 m a step at 60 Hz, and from 50 mm"));
}

TEST(Check, NoTunnellingWhereTheBodyMissesOrIsStopped) {
  for (const scene::Override& change :
       std::vector<scene::Override>{{"world.profile", "robust"},
                                    {"world.profile", "recipe"},
                                    {"world.step_hz", "2000"},
                                    {"body.ball.velocity", "[-60, 0, 0]"},
                                    {"body.wall.position", "[3, 2, 9]"},
                                    {"body.wall.size", "[3, 4, 4]"}}) {
    EXPECT_THAT(check(on_ground(shot_at_wall, {change})), IsEmpty()) << change.key << change.value;
  }
}

TEST(Check, TunnellingIsFoundAfterAFallASlideAThrowAndAPush) {
  const std::string plate =
      R"(body.plate = { type = "static", size = [4, 0.02, 4], position = [0, 0.5, 0] }
    body.ball = { shape = "sphere", radius = 0.03, position = [0, 10, 0] })";
  EXPECT_THAT(only_finding(on_ground(plate), Pitfall::tunnelling).message, HasSubstr("13.6 m/s"));
  only_finding(on_ground(shot_at_wall, {{"body.ball.position", "[-9, 0.03, 0]"}}),
               Pitfall::tunnelling);
  only_finding(on_ground(shot_at_wall + R"(action.go = { at = 1, do = "throw", body = "ball" })",
                         {{"body.ball.placed", "false"}}),
               Pitfall::tunnelling);
  only_finding(
      on_ground(
          shot_at_wall + R"(action.go = { do = "impulse", body = "ball", impulse = [9, 0, 0] })",
          {{"body.ball.speed", "0"}}),
      Pitfall::tunnelling);
}

TEST(Check, TheRecipeDoesNotSaveACompound) {
  const auto scene = on_ground(R"(
    body.wall = { type = "static", size = [0.04, 4, 4], position = [3, 2, 0] }
    body.ball = { shape = "compound", parts = [{ shape = "sphere", radius = 0.03 }], position = [0, 2, 0], velocity = [50, 0, 0] })",
                               {{"world.profile", "recipe"}});
  EXPECT_THAT(only_finding(scene, Pitfall::tunnelling).message, HasSubstr("compounds"));
  EXPECT_GT(last_frame(scene).find("ball")->pose.position.x, 3);
}

TEST(Check, TunnellingIsPredictedWhereSomeShotsReallyPass) {
  for (const double speed : {2.0, 2.8, 4.5, 9.0, 40.0}) {
    bool passed = false;
    scene::Scene scene;
    for (int shot = 0; shot < 12; ++shot) {
      scene = on_ground(shot_at_wall,
                        {{"world.gravity", "[0, 0, 0]"},
                         {"duration", "0.4"},
                         {"body.ball.speed", std::to_string(speed)},
                         {"body.ball.position.0", std::to_string(2.8 - speed / 60 * shot / 12)}});
      passed |= last_frame(scene).find("ball")->pose.position.x > 3;
    }
    EXPECT_EQ(!check(scene).empty(), passed) << speed << " m/s";
  }
}

std::string cube_hull(double low, double high, double height) {
  return fmt::format(
      "body.cube = {{ shape = 'hull', position = [0, {2}, 0], points = [[{0},{0},{0}], "
      "[{0},{0},{1}], [{0},{1},{0}], [{0},{1},{1}], [{1},{0},{0}], [{1},{0},{1}], [{1},{1},{0}], "
      "[{1},{1},{1}]] }}\n",
      low, high, height);
}

TEST(Check, ASmallHullFloatsOnItsMargin) {
  const auto scene = on_ground(cube_hull(-0.05, 0.05, 0.05));
  const Finding finding = only_finding(scene, Pitfall::margin);
  EXPECT_THAT(finding.message, HasSubstr("100 mm across with a margin of 40 mm"));
  EXPECT_NEAR(last_frame(scene).find("cube")->pose.position.y, 0.09, 0.003);
  EXPECT_NEAR(last_frame(scene::with(scene, finding.remedy)).find("cube")->pose.position.y, 0.05,
              0.003);
  EXPECT_THAT(check(scene::with(scene, {{"world.profile", "robust"}})), IsEmpty());
  EXPECT_THAT(check(on_ground(cube_hull(-1, 1, 1))), IsEmpty());
}

TEST(Check, AnOriginAtACornerIsOffCentre) {
  const auto scene = on_ground(cube_hull(0, 1, 0.1));
  EXPECT_THAT(only_finding(scene, Pitfall::off_center).message, HasSubstr("866 mm"));
  EXPECT_THAT(check(scene::with(scene, {{"world.profile", "recipe"}})), IsEmpty());
}

TEST(Check, AMassRatioCountsOnlyWhereTheLightBodyBearsTheHeavy) {
  const std::string pair = R"(body.light = { mass = 1, position = [0, 0.5, 0] }
                              body.heavy = { mass = 1000, position = [0, 1.5, 0] })";
  const Finding finding = only_finding(on_ground(pair), Pitfall::mass_ratio);
  EXPECT_THAT(finding.bodies, ElementsAre("heavy", "light"));
  EXPECT_THAT(finding.message, HasSubstr("1000 to 1"));
  only_finding(on_ground(pair, {{"body.heavy.position.1", "2"}}), Pitfall::mass_ratio);
  EXPECT_THAT(check(on_ground(pair, {{"body.heavy.position", "[3, 0.5, 0]"}})), IsEmpty());
  EXPECT_THAT(
      check(on_ground(pair, {{"body.light.position.1", "1.5"}, {"body.heavy.position.1", "0.5"}})),
      IsEmpty());
  const std::string chain = pair + R"(
    joint.top = { type = "point", a = "light", anchor = [0, 6, 0] }
    joint.link = { type = "point", a = "light", b = "heavy", anchor = [0, 4, 0] })";
  only_finding(on_ground(chain, {{"body.light.position.1", "5"}, {"body.heavy.position.1", "3"}}),
               Pitfall::mass_ratio);
}

TEST(Check, OverlapIsMeasuredBetweenTheDrawnSurfaces) {
  for (const std::string_view profile : scene::profile_names) {
    const auto scene = on_ground("body.crate = { position = [0, 0.4, 0] }",
                                 {{"world.profile", std::string(profile)}});
    const Finding finding = only_finding(scene, Pitfall::overlap);
    EXPECT_THAT(finding.message, HasSubstr("'crate' starts 100 mm deep in 'ground'"));
    EXPECT_EQ(finding.remedy[0].value, "[0,0.5,0]");
  }
  const auto heap =
      check(on_ground("body.crate = { position = [0, 0.5, 0], repeat = { count = [4, 1, 1], "
                      "spacing = [0.9, 1, 1] } }"));
  ASSERT_EQ(heap.size(), 1U);
  EXPECT_THAT(heap[0].message, HasSubstr("2 more"));
}

TEST(Check, TheWayOutOfAnOverlapLeadsIntoNoOtherAndNotUnderTheFloor) {
  for (const char* bodies :
       {// Nearer to the underside of the floor; pressed down by a beam; in a slot that is too
        // narrow.
        "body.crate = { position = [0, -1.7, 0] }",
        R"(body.beam = { type = "static", size = [4, 1, 2], position = [0, 1.3, 0] }
       body.crate = { position = [0, 0.5, 0] })",
        R"(body.wall = { type = "static", size = [1, 3, 9], position = [0.9, 1.5, 0] }
       body.post = { type = "static", size = [1, 3, 9], position = [-1.02, 1.5, 0] }
       body.crate = { position = [0, 0.5, 0] })"}) {
    const scene::Scene scene = on_ground(bodies);
    const scene::Scene mended = scene::with(scene, only_finding(scene, Pitfall::overlap).remedy);
    EXPECT_GT(last_frame(mended).find("crate")->pose.position.y, 0.49) << bodies;
  }
}

TEST(Check, EachFixForABuiltInSceneRemovesItsFindingAndBringsNoOther) {
  const auto findings_of = [](const scene::Scene& scene) {
    std::set<std::pair<std::string_view, std::vector<std::string>>> all;
    for (const Finding& finding : check(scene)) all.emplace(name(finding.kind), finding.bodies);
    return all;
  };
  std::set<Pitfall> kinds;
  for (const std::string& builtin : scene::builtin_names()) {
    if (builtin.starts_with("bench/")) continue;
    for (const char* profile : {"stock", "recipe"}) {
      const scene::Scene scene = scene::load(builtin, {{"world.profile", profile}});
      for (const Finding& finding : check(scene)) {
        if (finding.remedy.empty()) continue;
        kinds.insert(finding.kind);
        auto others = findings_of(scene);
        others.erase({name(finding.kind), finding.bodies});
        EXPECT_THAT(findings_of(scene::with(scene, finding.remedy)), testing::IsSubsetOf(others))
            << builtin << ": " << finding.fix;
      }
    }
  }
  EXPECT_GE(kinds.size(), 4U);
}

TEST(Check, AFloorWithNoRestitutionKillsABounce) {
  const auto scene = on_ground(
      R"(body.ball = { shape = "sphere", radius = 0.1, position = [0, 1.1, 0], restitution = 0.8 })",
      {{"world.profile", "robust"}});
  const Finding finding = only_finding(scene, Pitfall::lost_bounce);
  EXPECT_THAT(finding.bodies, ElementsAre("ball", "ground"));
  EXPECT_THAT(finding.message, HasSubstr("4.4"));  // the square root of 2 g h
  EXPECT_THAT(check(scene::with(scene, {{"body.ball.position.1", "0.1"}})), IsEmpty());
}

TEST(Check, ASoundSceneGetsNoFinding) {
  const std::string yard = R"(
    body.shelf = { type = "static", size = [6, 0.02, 6], position = [0, 0.99, 0] }
    body.post = { type = "static", size = [0.2, 2, 0.2], position = [2.9, 0.5, 2.9] }
    body.pile = { size = [0.5, 0.5, 0.5], position = [0, 1.25, 0], restitution = 0.5, repeat = { count = [5, 5, 5], layout = "pyramid" } }
    body.pillar = { size = [0.2, 3, 0.2], position = [8, 1.5, 0], restitution = 0.5 }
    body.door = { size = [1, 2, 0.1], position = [8.5, 1.5, 0] }
    joint.hinge = { type = "hinge", a = "door", b = "pillar", anchor = [8, 1.5, 0] }
    body.ball = { shape = "sphere", radius = 0.3, position = [-8, 0.3, 0], velocity = [0, 0, 4], restitution = 0.6 })";
  for (const std::string_view profile : scene::profile_names) {
    for (const Finding& finding : check(on_ground(yard, {{"world.profile", std::string(profile)}})))
      ADD_FAILURE() << finding.message;
  }
}

TEST(Check, HeedsFiltersFactorsDragAndHeightFields) {
  const auto findings = [](const std::string& ball) {
    return check(scene::parse(R"(world.profile = "stock"
body.land = { type = "static", shape = "heightfield", heights = [[0, 0], [0, 0]], spacing = 9, group = 4 }
[body.ball]
shape = "sphere"
radius = 0.1
mass = 1
)" + ball));
  };
  const std::string high = "position = [1, 60, 2]\n";
  EXPECT_EQ(findings(high).at(0).kind, Pitfall::tunnelling);
  for (const char* cure : {"mask = 3", "linear_factor = [1, 0, 1]", "drag = { area = 2 }"})
    EXPECT_TRUE(findings(high + cure).empty()) << cure;
  const std::string sunk = "position = [1, 0.05, 2]\n";
  EXPECT_EQ(findings(sunk).at(0).kind, Pitfall::overlap);
  EXPECT_TRUE(findings(sunk + "mask = 3").empty());
}

}  // namespace
}  // namespace impactlab::analysis
