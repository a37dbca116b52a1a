// Shots at bodies that do not keep their velocity, and the action that fires them.
#include <gmock/gmock.h>

#include "impactlab/scene/editing.hpp"
#include "impactlab/scene/removal.hpp"
#include "sim/trial.hpp"

namespace impactlab::sim {
namespace {

const std::string gun_and_clay = R"(
body.ground = { type = "static", size = [200, 1, 200], position = [0, -0.5, 0], restitution = 1 }
action.go = { at = 0.3, do = "fire", projectile = "shot" }
[projectile.shot]
position = [0, 2, 25]
at_start = false
aim = { body = "clay", speed = 30 }
[body.clay]
shape = "sphere"
radius = 0.1
)";

bool hits_clay(Trial& trial) {
  return std::ranges::any_of(trial.until(2).events(), [](const frame::Event& event) {
    return event.type == frame::EventType::hit && event.b == "clay";
  });
}

TEST(Leading, HitsWhatAStraightLeadMisses) {
  const std::vector<std::pair<const char*, const char*>> motions{
      {"falling", "position = [0, 20, 0]"},
      {"thrown", "position = [0, 1, 0]\nvelocity = [6, 12, -2]"},
      {"bouncing", "position = [0, 2, 0]\nvelocity = [2, 0, 0]\nrestitution = 0.8"},
      {"blown", "position = [0, 9, 0]\ndrag = { area = 2 }\n[world]\nwind = [8, 0, 0]"},
      {"skidding", "position = [0, 0.1, 0]\nvelocity = [9, 0, 0]\nangular_factor = 0"},
      {"swinging",
       "position = [2, 5, 0]\n[joint.rope]\ntype = 'point'\na = 'clay'\nanchor = [0, 5, 0]"},
      {"orbiting",
       "type = 'kinematic'\nposition = [2, 3, 0]\npivot = [0, 3, 0]\nangular_velocity = [0, 0, 2]"},
      {"eased",
       "type = 'kinematic'\nposition = [0, 3, 0]\nmotion.keyframes = [{ at = 0 }, { at = 1, move = "
       "[5, 0, 0] }]"}};
  for (const std::string& profile : profiles) {
    for (const auto& [name, keys] : motions) {
      Trial foreseen(gun_and_clay + keys, profile);
      EXPECT_TRUE(hits_clay(foreseen)) << name << " in " << profile;
      Trial straight(gun_and_clay + keys, profile, {{"projectile.shot.aim.lead", "velocity"}});
      EXPECT_FALSE(hits_clay(straight)) << name << " in " << profile;
    }
  }
}

TEST(Leading, TheHunterAimsStraightAtTheMonkey) {
  Trial trial(gun_and_clay + "position = [0, 20, 0]", "robust", {{"action.go.at", "0"}});
  const glm::dvec3 velocity = trial.frame().projectiles.at(0).velocity;
  EXPECT_LT(glm::distance(glm::normalize(velocity), glm::normalize(glm::dvec3(0, 18, -25))), 1e-4);
}

TEST(Leading, LookingAheadLeavesTheWorldAlone) {
  const std::string text = gun_and_clay + R"(position = [0, 3, 0]
[body.crate]
position = [0, 0.6, 0]
repeat = { count = [2, 2, 1], tumble = true }
)";
  for (const std::string& profile : profiles) {
    Trial fired(text, profile);
    Trial quiet(text, profile, {{"action.go.at", "9"}});
    for (const char* name : {"clay", "crate/0", "crate/3"})
      EXPECT_EQ(fired.until(0.9).body(name).pose.position,
                quiet.until(0.9).body(name).pose.position);
  }
}

TEST(FireAction, FiresOnTimeAndFollowsEdits) {
  Trial trial(gun_and_clay, "robust", {{"action.go.count", "3"}, {"action.go.interval", "0.2"}});
  EXPECT_EQ(trial.until(0.25).frame().projectiles.size(), 0U);
  EXPECT_EQ(trial.until(0.35).frame().projectiles.size(), 1U);
  EXPECT_EQ(trial.until(1).frame().projectiles.size(), 3U);

  const scene::Scene scene = scene::parse(gun_and_clay);
  const scene::Item gun{scene::Item::projectile, "shot"};
  EXPECT_EQ(scene::renamed(scene, gun, "rifle").actions.at(0).projectile, "rifle");
  EXPECT_THAT(scene::without(scene, {gun}).scene.actions, testing::IsEmpty());
}

}  // namespace
}  // namespace impactlab::sim
