#include <gtest/gtest.h>

#include "impactlab/scene/loader.hpp"
#include "impactlab/sim/simulation.hpp"

namespace impactlab::sim {
namespace {

TEST(Bullet, GivesItsMomentumAndRidesWithWhatItStoppedIn) {
  for (const char* profile : {"stock", "robust"}) {
    Simulation simulation(scene::parse("world.gravity = [0, 0, 0]\nbody.crate = { mass = 2 }",
                                       "scene", {{"world.profile", profile}}),
                          1);
    simulation.apply(ShootBullet{{-2, 0.3, 0}, {300, 0, 0}, 0.01});
    for (int step = 0; step < 60; ++step) simulation.step();
    const frame::Frame frame = simulation.frame();
    const frame::Body& crate = *frame.find("crate");
    EXPECT_NEAR(crate.velocity.x, 0.01 * 300 / 2, 0.025) << profile;
    EXPECT_GT(glm::length(crate.angular_velocity), 1);
    EXPECT_LT(
        glm::distance(crate.pose.to_local(frame.projectiles.at(0).position), {-0.5F, 0.3F, 0}),
        0.01)
        << profile;
  }
}

TEST(Bullet, PassesToASplinterAndIsNotLeftInTheAir) {
  Simulation simulation(
      scene::parse("world.gravity = [0, 0, 0]\nbody.pot = { breakable = { pieces = 6 } }"), 1);
  simulation.apply(ShootBullet{{-2, 0.3, 0}, {100, 0, 0}, 1e-4});
  for (int step = 0; step < 5; ++step) simulation.step();
  simulation.apply(Shatter{"pot"});
  simulation.apply(SetParameter{"world.gravity", "[0, -10, 0]"});
  for (int step = 0; step < 60; ++step) simulation.step();
  EXPECT_NEAR(simulation.frame().projectiles.at(0).position.y, 0.3 - 5, 0.3);
}

}  // namespace
}  // namespace impactlab::sim
