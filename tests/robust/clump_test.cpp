// Many balls, each joined to all that it touches, dropped on the ground.

#include <gtest/gtest.h>

#include <algorithm>

#include "robust/rig.hpp"
#include "support/environment.hpp"

namespace impactlab::test {
namespace {

struct Clump {
  static constexpr btScalar spacing = 0.1F;

  Rig rig;
  btCollisionShape* ball = rig.sphere(spacing / 2);
  bool is_floppy = false;

  Clump() { rig.ground(); }

  void add_if_free(const btVector3& place) {
    const auto within = [&](btScalar reach) {
      return [=](const btRigidBody* other) { return position(*other).distance(place) < reach; };
    };
    if (std::ranges::any_of(rig.bodies, within(0.99F * spacing))) return;
    auto& added = rig.add(ball, {place, 0.2F});
    for (robust::Body* other : rig.bodies) {
      if (other == &added || !within(1.04F * spacing)(other)) continue;
      const btVector3 arm = (position(*other) - place) / 2;
      if (is_floppy) {
        rig.join<btPoint2PointConstraint>(added, *other, arm, -arm);
      } else {
        rig.weld(added, *other, place + arm);
      }
    }
  }

  void grow(std::size_t count, int seed) {
    geometry::Random random(seed);
    add_if_free({0, 1, 0});
    while (rig.bodies.size() < count) {
      const btVector3 parent = position(*rig.bodies[random.next() % rig.bodies.size()]);
      add_if_free(parent + vector(random.direction()) * spacing);
    }
  }

  /// The greatest rise in one step, as a share of the energy at the start.
  double energy_gain_in(btScalar seconds) {
    const double start = rig.energy();
    double last = start;
    double gain = 0;
    rig.run(seconds, [&] {
      const double now = rig.energy();
      gain = std::max(gain, now - std::exchange(last, now));
    });
    return gain / start;
  }

  btScalar span() const {
    return position(*rig.bodies.front()).distance(position(*rig.bodies.back()));
  }
};

TEST(Clumps, OneOf200TumblesCalmlyAndSleeps) {
  for (int seed = 1; seed <= trials(3, 24); ++seed) {
    SCOPED_TRACE(seed);
    Clump clump;
    clump.grow(200, seed);
    const btScalar span = clump.span();
    EXPECT_LT(clump.energy_gain_in(15), 1e-4);
    EXPECT_EQ(clump.rig.awake_count(), 0);
    EXPECT_NEAR(clump.span(), span, 1e-3);
  }
}

TEST(Clumps, TheDensestPackingLandsWithoutSpringingBack) {
  Clump clump;
  const btQuaternion tilt(btVector3(1, 0, 2).normalized(), 0.5F);
  for (int i = 0; i < 7 * 7 * 7; ++i) {
    const glm::ivec3 cell(i % 7, i / 7 % 7, i / 49);
    if ((cell.x + cell.y + cell.z) % 2 != 0) continue;
    clump.add_if_free(btVector3(0, 0.5F, 0) +
                      quatRotate(tilt, vector(cell)) * (0.7072F * Clump::spacing));
  }
  EXPECT_LT(clump.energy_gain_in(0.6F), 1e-4);
}

TEST(Clumps, AFloppyOneCollapsesWithoutGainingEnergy) {
  for (int seed = 1; seed <= trials(1, 6); ++seed) {
    Clump clump;
    clump.is_floppy = true;
    clump.grow(60, seed);
    EXPECT_LT(clump.energy_gain_in(2), 1e-4) << seed;
  }
}

}  // namespace
}  // namespace impactlab::test
