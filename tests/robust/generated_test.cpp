// Laws that must hold for any content, on scenes that nobody chose.

#include <gtest/gtest.h>

#include <algorithm>

#include "robust/audit.hpp"
#include "robust/content.hpp"
#include "robust/generator.hpp"
#include "support/environment.hpp"

namespace impactlab::test {
namespace {

constexpr int groups = 8;
constexpr btScalar first_seconds = 1;

/// Far away, but with some of everything that has a budget.
void add_strangers(Rig& rig, btScalar distance) {
  btCollisionShape* ball = rig.sphere(0.03F);
  for (int i = 0; i < 8; ++i) {
    const auto place = static_cast<btScalar>(i);
    rig.add(ball, {.position = {place * 0.06F, 0, distance},
                   .velocity = {i == 0 ? 100.0F : 0, 0, 0},
                   .restitution = 0.9F});
  }
  rig.fixed(rig.box(4, 1, 4), {0, 4, distance});
  for (const btScalar y : {4.75F, 5.25F}) rig.add(rig.box(0.5F, 0.5F, 0.5F), {{0, y, distance}});
  build_rope(rig, {.anchor = {0, 20, distance}, .links = 2});
}

std::vector<btScalar> state_among_strangers(GeneratedScene scene) {
  Rig rig(scene.rate, {}, 2);
  add_strangers(rig, 500);
  std::vector<robust::Body*> strangers = std::exchange(rig.bodies, {});
  scene.build(rig);
  const std::vector<robust::Body*> own = rig.bodies;
  add_strangers(rig, -500);
  rig.run(first_seconds);
  return state_of(own);
}

void check(int seed) {
  GeneratedScene scene(seed);
  Rig rig(scene.rate);
  scene.build(rig);
  SCOPED_TRACE(scene.description);
  Audit audit(rig);
  bool stays_in = true;
  btScalar widest_ring = 0;
  const auto watch = [&] {
    for (const robust::Body* body : rig.bodies) stays_in &= scene.is_in_room(position(*body));
    for (std::size_t i = 1; i < scene.chain.size(); ++i) {
      widest_ring =
          std::max(widest_ring, position(*scene.chain[i]).distance(position(*scene.chain[i - 1])));
    }
  };
  audit.run(first_seconds, watch);
  EXPECT_TRUE(state_of(rig.bodies) == state_among_strangers(scene)) << "strangers changed it";
  audit.run(2, watch);
  if (scene.comes_to_rest) {
    audit.run(7 * std::max<btScalar>(1.0F, std::sqrt(scene.scale)), watch);
    EXPECT_EQ(rig.awake_count(), 0);
  }
  EXPECT_TRUE(audit.is_finite());
  EXPECT_TRUE(stays_in);
  EXPECT_LT(audit.energy_gain(), 0.01);
  EXPECT_LT(audit.widest_joint(), scene.is_crash ? 0.01 : 0.005);
  // Taut rings are 0.096 apart, and their bars have passed through each other at 0.12.
  EXPECT_LT(widest_ring, 0.11 * scene.scale);
}

class Generated : public testing::TestWithParam<int> {};

TEST_P(Generated, ScenesKeepTheLaws) {
  const int each = trials(40, 2000) / groups;
  for (int i = 0; i < each; ++i) check(GetParam() * each + i);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Generated, testing::Range(0, groups));

/// Scenes that once broke a law, by what was wrong.
class Found : public testing::TestWithParam<std::pair<const char*, int>> {};

TEST_P(Found, KeepsTheLaws) {
  check(GetParam().second);
}

INSTANTIATE_TEST_SUITE_P(Faults, Found,
                         testing::Values(std::pair("ActiveSetCycledInAPile", 198),
                                         std::pair("ActiveSetCycledOnWheels", 117),
                                         std::pair("ProjectionFoldedATautBridge", 192),
                                         std::pair("ProjectionTwistedLoadedRings", 106),
                                         std::pair("ShortChainWasIterated", 626),
                                         std::pair("TinyRingsAllCountedAsTouching", 906),
                                         std::pair("HeadNoddedForEver", 64),
                                         std::pair("LimbCreptUnderViscousFriction", 194),
                                         std::pair("LimbSankIntoAHeap", 834),
                                         std::pair("ContactsAndJointsDisagreed", 359),
                                         std::pair("ContactsAndJointsDisagreedAgain", 981),
                                         std::pair("ToppledTooEarly", 1243),
                                         std::pair("ToppledTooEarlyAgain", 1564)),
                         [](const auto& test) { return std::string(test.param.first); });

}  // namespace
}  // namespace impactlab::test
