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
constexpr float first_seconds = 1;

/// Far away, but with some of everything that has a budget.
void add_strangers(Rig& rig, float distance) {
  btCollisionShape* ball = rig.sphere(0.03F);
  for (int i = 0; i < 8; ++i) {
    const auto place = static_cast<float>(i);
    rig.add(ball, {.position = {place * 0.06F, 0, distance},
                   .velocity = {i == 0 ? 100.0F : 0, 0, 0},
                   .restitution = 0.9F});
  }
  rig.fixed(rig.box(4, 1, 4), {0, 4, distance});
  for (const float y : {4.75F, 5.25F}) rig.add(rig.box(0.5F, 0.5F, 0.5F), {{0, y, distance}});
  build_rope(rig, {.anchor = {0, 20, distance}, .links = 2});
}

std::vector<float> state_among_strangers(GeneratedScene scene) {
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
  float widest_ring = 0;
  const auto watch = [&] {
    if (getenv("TRACE")) { float v=0; int k=0,n=0; for (auto* b: rig.bodies) { float s=b->getLinearVelocity().length()+b->getAngularVelocity().length()*0.1F*scene.scale; if (s>v) {v=s;k=n;} ++n; } printf("T %.4f E %.6g gap %.2g ring %.4f ob %ld fastest %d v %.3g w %.3g deep %.2g\n", rig.time, rig.energy(), audit.widest_joint(), widest_ring/scene.scale, rig.world->over_budget(), k, rig.bodies[k]->getLinearVelocity().length(), rig.bodies[k]->getAngularVelocity().length(), rig.deepest_overlap()); } //DBG
    for (const robust::Body* body : rig.bodies) stays_in &= scene.is_in_room(position(*body));
    for (std::size_t i = 1; i < scene.chain.size(); ++i) {
      widest_ring = std::max(widest_ring, position(*scene.chain[i]).distance(position(*scene.chain[i - 1])));
    }
  };
  audit.run(first_seconds, watch);
  EXPECT_TRUE(state_of(rig.bodies) == state_among_strangers(scene)) << "strangers changed it";
  audit.run(2, watch);
  if (scene.comes_to_rest) {
    audit.run(7 * std::max(1.0F, std::sqrt(scene.scale)), watch);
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

TEST(DEV, Seeds) {
  int a = 0, b = 0, c = 1;
  if (const char* s = std::getenv("SEEDS")) sscanf(s, "%d %d %d", &a, &b, &c);
  for (int i = a; i < b; i += c) {
    const clock_t t = clock();
    check(i);
    if (clock() - t > 3 * CLOCKS_PER_SEC) { GeneratedScene s(i); Rig r; s.build(r); printf("SLOW %ld s %s\n", (clock() - t) / CLOCKS_PER_SEC, s.description.c_str()); }
  }
}

}  // namespace
}  // namespace impactlab::test
