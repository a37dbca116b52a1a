#include "fracture/site.hpp"
#include "support/environment.hpp"

namespace impactlab::fracture {
namespace {

/// Whether a block that is anchored by one face keeps over 90% of its mass, with a tensile strength
/// of which the closed-form stress is `share`.
bool holds(const Substance& substance, bool hangs, int pieces, double share, std::uint64_t seed) {
  constexpr double length = 3;
  constexpr double depth = 0.3;
  const double weight = substance.density * gravity;
  const double stress = hangs ? weight * length : 3 * weight * length * length / depth;
  Site site;
  btRigidBody& rock = site.box(vec(1, 1, 1), 0, hangs ? at(0, 2, 0) : at(-2, 0, 0));
  const Asset asset =
      block(hangs ? vec(depth, length, depth) : vec(length, depth, depth),
            {.substance = substance.with({stress / share, unbreakable, unbreakable}),
             .pieces = pieces,
             .seed = seed});
  Part& part = site.destruction.add(asset, at(0, 0, 0));
  EXPECT_NEAR(site.destruction.anchor(part, rock), depth * depth, 1e-4);
  site.run(0.1);
  if (share < 1) return site.parts() == 1 && part.held();
  return part.held() && part.mass() > 0.9 * asset.mass();
}

TEST(Support, AColumnAndACantileverBreakAtTheirClosedFormLoads) {
  for (int seed = 0; seed < test::trials(1, 10); ++seed) {
    for (const Substance& substance : {concrete, wood, glass, masonry}) {
      for (const int pieces : {50, 160, 500}) {
        for (const bool hangs : {true, false}) {
          SCOPED_TRACE(testing::Message() << substance.density << " kg/m³, " << pieces
                                          << (hangs ? " hanging" : " level") << ", seed " << seed);
          EXPECT_TRUE(holds(substance, hangs, pieces, 0.6, seed));
          EXPECT_FALSE(holds(substance, hangs, pieces, 1.5, seed));
        }
      }
    }
  }
}

TEST(Support, ALoadOnACantileverCountsAtEveryStepRate) {
  // σ = 6 F L / (b h²) at the root, for a beam whose own weight is next to nothing.
  constexpr double breaking_mass = 3.5e6 * 0.2 * 0.2 * 0.2 / (6 * gravity * 1.8);
  for (const int rate : {30, 240}) {
    for (const bool by_joint : {false, true}) {
      for (const double share : {0.6, 1.5}) {
        SCOPED_TRACE(testing::Message()
                     << rate << " Hz, " << share << (by_joint ? " hung" : " laid"));
        Site site(rate);
        btRigidBody& rock = site.box(vec(1, 1, 1), 0, at(-0.5, 0, 0));
        Part& beam = site.destruction.add(
            block(vec(2, 0.2, 0.2), {.substance = concrete.with({3.5e6, unbreakable, unbreakable}),
                                     .pieces = 60,
                                     .mass = 1}),
            at(1, 0, 0));
        site.destruction.anchor(beam, rock);
        btRigidBody& load =
            site.box(vec(0.2, 0.2, 0.2), share * breaking_mass, at(1.8, by_joint ? -0.5 : 0.2, 0));
        btPoint2PointConstraint hook(*beam.body(), load,
                                     beam.body()->getWorldTransform().invXform(vec(1.8, -0.05, 0)),
                                     vec(0, 0.45, 0));
        if (by_joint) site.world->addConstraint(&hook);
        site.run(1);
        EXPECT_EQ(load.getCenterOfMassPosition().y() < -1, share > 1);
        site.world->removeConstraint(&hook);
      }
    }
  }
}

TEST(Support, WhatAPillarBoreFallsWithIt) {
  Site site;
  btRigidBody& ground = site.ground();
  const Asset pillar = block(vec(0.4, 2, 0.4), {.pieces = 20});
  Part& slab = site.destruction.add(block(vec(6, 0.25, 1), {.pieces = 60, .max_pieces = 60}),
                                    at(0, 2.125, 0));
  std::vector<Part*> pillars;
  for (const double x : {-2.5, 2.5}) {
    pillars.push_back(&site.destruction.add(pillar, at(x, 1, 0)));
    EXPECT_NEAR(site.destruction.anchor(slab, *pillars.back()->body()), 0.16, 1e-3);
    site.destruction.anchor(*pillars.back(), ground);
  }
  site.run(1);
  EXPECT_EQ(site.parts(), 3);
  EXPECT_TRUE(slab.held());
  EXPECT_FALSE(slab.body()->isActive());

  site.destruction.remove(*pillars[1]);
  site.run(1.5);
  const double aloft = site.total([](const Part& part) {
    return part.body()->getCenterOfMassPosition().y() > 1.8 ? part.mass() : 0;
  });
  EXPECT_LT(aloft, 0.4 * 1.5 * concrete.density);
}

TEST(Support, AWallThatMerelyStandsOnTheGroundStaysWholeAndSleeps) {
  for (const Substance& substance : {masonry, concrete}) {
    Site site;
    site.ground();
    const Part& wall = site.destruction.add(
        block(vec(4, 3, 0.24), {.substance = substance, .pieces = 400}), at(0, 1.5, 0));
    site.run(3);
    EXPECT_EQ(site.parts(), 1);
    EXPECT_FALSE(wall.body()->isActive());
  }
}

TEST(Support, AMovingAnchorCarriesItsPart) {
  Site site;
  site.weightless();
  btRigidBody& cart = site.box(vec(1, 1, 1), 100, at(0, 0, 0));
  Part& sign = site.destruction.add(
      block(vec(0.5, 0.5, 0.1), {.substance = wood, .pieces = 20, .mass = 25}), at(0, 0, 0.55));
  EXPECT_NEAR(site.destruction.anchor(sign, cart), 0.25, 1e-3);
  cart.applyCentralImpulse(vec(0, 0, -125));
  site.run(1);
  EXPECT_NEAR(sign.body()->getLinearVelocity().z(), -1, 1e-3);
  site.destruction.release(cart);
  EXPECT_TRUE(site.destruction.take_events().at(0).fractured);
  EXPECT_EQ(site.world->getNumConstraints(), 0);
}

}  // namespace
}  // namespace impactlab::fracture
