// The parts of the window that need no window.

#include <gtest/gtest.h>

#include "impactlab/geometry/random.hpp"
#include "impactlab/ui/frame_clock.hpp"
#include "impactlab/ui/tools/throwing.hpp"

namespace impactlab::ui {
namespace {

TEST(QualityGovernor, RecoversFromAHiddenWindow) {
  QualityGovernor governor(render::Quality::high);
  for (int frame = 0; frame < 60; ++frame) governor.observe(1);
  EXPECT_EQ(governor.observe(1), render::Quality::low);
  for (int frame = 0; frame < 600; ++frame) governor.observe(1.0 / 60);
  EXPECT_EQ(governor.observe(1.0 / 60), render::Quality::high);
}

TEST(QualityGovernor, SeldomTriesWhatWasTooSlow) {
  QualityGovernor governor(render::Quality::high);
  render::Quality quality = render::Quality::high;
  int slow_frames = 0;
  for (int frame = 0; frame < 36'000; ++frame) {
    slow_frames += quality == render::Quality::high ? 1 : 0;
    quality = governor.observe(quality == render::Quality::high ? 0.05 : 1.0 / 60);
  }
  EXPECT_LT(slow_frames, 360);
}

TEST(Throwing, TheDefaultSpeedGetsThereBeforeTheFuseEnds) {
  geometry::Random random(3);
  const glm::dvec3 gravity(0, -9.81, 0);
  for (int trial = 0; trial < 200; ++trial) {
    const glm::dvec3 way(random.uniform(1, 30), random.uniform(-5, 5), 0);
    const double fuse = random.uniform(0.5, 4);
    const Lob aim = lob(way, speed_to_reach(way, gravity, fuse), gravity);
    const double time = way.x / aim.velocity.x;
    EXPECT_LT(time, fuse);
    EXPECT_NEAR(aim.velocity.y * time + gravity.y * time * time / 2, way.y, 1e-6);
  }
}

}  // namespace
}  // namespace impactlab::ui
