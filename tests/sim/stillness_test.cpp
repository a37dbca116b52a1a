#include <gmock/gmock.h>

#include "impactlab/files/errors.hpp"
#include "trial.hpp"

namespace impactlab::sim {
namespace {

/// Enough still bodies for frames to share them, and everything that can disturb one.
const std::string quiet_town = yard + R"(
[body.block]
type = "static"
position = [0, 0.5, -40]
repeat = { count = [20, 1, 20], spacing = [2, 0, 2] }
[body.crate]
position = [0, 0.5, 0]
mass = 2
repeat = { count = [6, 1, 1], spacing = [3, 0, 0] }
[body.wall]
type = "static"
position = [0, 0.5, 20]
[body.plough]
type = "kinematic"
position = [7.5, 0.5, 5]
velocity = [0, 0, -1]
[projectile.gun]
position = [-7.5, 0.5, 10]
velocity = [0, 0, -300]
mass = 0.01
at_start = false
interval = 3.5
[action]
kick = { at = 2.6, do = "impulse", body = "crate/1", impulse = [0, 4, 0] }
paint = { at = 2.7, do = "set", key = "body.block.color", value = [1, 0, 0] }
move = { at = 3.0, do = "set", key = "body.wall.position", value = [1.5, 0.5, 0.9] }
drop = { at = 3.1, do = "throw", body = "crate", position = [4.5, 2, 0] }
lose = { at = 3.3, do = "remove", body = "crate/2" }
tilt = { at = 4.8, do = "set", key = "world.gravity", value = [0, -5, 0] }
)";

auto fields_of(const frame::Body& b) {
  return std::tuple(b.id, b.info->look.color, b.pose, b.velocity, b.angular_velocity, b.low, b.high,
                    b.potential_energy, b.turn_rate, b.overlap, b.asleep, b.tunnelled, b.embedded);
}

/// The first frame and hash of a run are made from nothing, so they check those that were kept up.
TEST(Stillness, FramesAndHashesAreTheSameHoweverOftenTheyAreAskedFor) {
  for (const char* profile : {"stock", "robust"}) {
    Trial watched(quiet_town, profile);
    for (const int step : {3, 150, 156, 157, 163, 181, 184, 199, 212, 260, 290}) {
      while (watched.steps() < step) {
        watched.step();
        if (watched.steps() % 40 < 5) continue;
        watched.frame();
        watched.hash();
      }
      Trial fresh(quiet_town, profile);
      while (fresh.steps() < step) fresh.step();
      SCOPED_TRACE(testing::Message() << profile << " at step " << step);
      EXPECT_EQ(watched.hash(), fresh.hash());
      const frame::Frame kept = watched.frame();
      const frame::Frame made = fresh.frame();
      EXPECT_TRUE(std::ranges::equal(kept.bodies, made.bodies, {}, fields_of, fields_of));
      EXPECT_EQ(kept.metrics.potential_energy, made.metrics.potential_energy);
      EXPECT_EQ(kept.metrics.awake, made.metrics.awake);
    }
  }
}

TEST(Stillness, FramesShareTheStillBodiesAndTheirContacts) {
  for (const std::string& profile : profiles) {
    Trial town(quiet_town, profile, {{"action.kick.at", "9"}, {"action.paint.at", "9"}});
    while (town.time() < 2.9) {
      town.step();
      town.frame();
    }
    const frame::Frame before = town.frame();
    town.step();
    const frame::Frame after = town.frame();
    EXPECT_EQ(after.bodies.size(), 409U);
    EXPECT_LE(after.bodies.own().size(), 8U) << profile;
    EXPECT_EQ(after.bodies.backdrop(), before.bodies.backdrop());
    EXPECT_EQ(after.resting_contacts, before.resting_contacts);

    ASSERT_NE(after.resting_contacts, nullptr) << profile;
    double weight = 0;
    for (const frame::Contact& contact : *after.resting_contacts) weight += contact.force;
    EXPECT_NEAR(weight, 6 * 2 * 9.81, 1) << profile;
    EXPECT_NEAR(after.metrics.potential_energy, weight * 0.5, 1);
  }
}

TEST(Stillness, AShotFindsABodyWhereItCameToRestSinceTheLastShot) {
  Trial town(quiet_town, "robust", {{"projectile.gun.interval", "0"}});
  town.until(2);
  town.apply(Shoot{"gun", {0, 0.5, 30}, {0, 0, -1}});
  town.until(3.2);  // The wall has been moved by now.
  town.apply(Shoot{"gun", {0, 0.5, 30}, {0, 0, -1}});
  town.apply(Shoot{"gun", {1.5, 0.5, 30}, {0, 0, -1}});
  town.until(3.4);
  std::vector<std::string> struck;
  for (const frame::Event& event : town.events()) struck.push_back(event.b);
  EXPECT_THAT(struck, testing::ElementsAre("wall", "wall"));
  EXPECT_NEAR(town.events().back().point.z, 1.4, 1e-3);
}

TEST(Crowds, BulletsOwnWorldRefusesThousandsOfCopiesAtOnePoint) {
  const std::string heap = "body.a.repeat = { count = [5000, 1, 1], spacing = [0, 0, 0] }";
  const std::string hail =
      "body.a.placed = false\naction.hail = { do = 'throw', body = 'a', count = 5000, interval = 0 "
      "}";
  EXPECT_THROW(Trial(heap, "stock"), files::InputError);
  EXPECT_THROW(Trial(hail, "recipe"), files::InputError);
}

}  // namespace
}  // namespace impactlab::sim
