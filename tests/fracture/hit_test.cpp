#include "fracture/site.hpp"
#include "support/environment.hpp"

namespace impactlab::fracture {
namespace {

struct Throw {
  double speed_after;
  int parts;
};

Throw throw_at_window(int rate, double speed, double radius, double restitution,
                      double head_start) {
  Site site(rate);
  site.weightless();
  Part& pane = site.destruction.add(block(vec(1, 1, 0.004), {.substance = glass}), at(0, 0, 0));
  pane.body()->setRestitution(1);
  for (const double side : {-0.55, 0.55}) {
    site.destruction.anchor(pane, site.box(vec(0.1, 1, 0.1), 0, at(side, 0, 0)));
    site.destruction.anchor(pane, site.box(vec(1, 0.1, 0.1), 0, at(0, side, 0)));
  }
  btRigidBody& ball = site.add(site.make<btSphereShape>(static_cast<btScalar>(radius)), 0.5,
                               at(0.07, 0.03, radius + speed * head_start));
  ball.setRestitution(static_cast<btScalar>(restitution));
  ball.setLinearVelocity(vec(0, 0, -speed));
  site.run(0.25);
  EXPECT_LE(site.kinetic_energy(), 1.0001 * 0.25 * speed * speed);
  return {-ball.getLinearVelocity().z(), site.parts()};
}

TEST(Hits, AFastBallGoesThroughGlassAndASlowOneDoesNotBreakIt) {
  for (const int rate : {30, 60, 240}) {
    for (const auto& [radius, restitution, head_start] :
         {std::tuple{0.025, 0.0, 0.05}, {0.05, 0.6, 0.0665}, {0.08, 0.0, 0.0999}}) {
      SCOPED_TRACE(testing::Message() << rate << " Hz, radius " << radius);
      const Throw fast = throw_at_window(rate, 20, radius, restitution, head_start);
      EXPECT_GT(fast.speed_after, 10);
      EXPECT_GT(fast.parts, 20);
      EXPECT_EQ(throw_at_window(rate, 0.3, radius, restitution, head_start).parts, 1);
    }
  }
}

TEST(Hits, BreakingKeepsMassAndMomentumAndAddsNoEnergy) {
  for (int seed = 0; seed < test::trials(4, 40); ++seed) {
    SCOPED_TRACE(seed);
    Site site(seed % 3 == 0 ? 30 : 120);
    site.weightless();
    const AssetDefinition definition{
        .substance = std::array{concrete, wood, glass, masonry}[seed % 4],
        .pieces = 40,
        .max_pieces = 120,
        .seed = static_cast<std::uint64_t>(seed)};
    const Asset asset = block(vec(1, 0.8, 0.1), definition);
    site.destruction.add(asset, at(0, 0, 0)).body()->setAngularVelocity(vec(0.3, 0, 1));
    btRigidBody& hitter =
        seed % 2 == 0
            ? site.add(site.make<btSphereShape>(0.1F), 30, at(0.1, 0.05, 1))
            : *site.destruction.add(block(vec(0.3, 0.3, 0.3), definition), at(0.1, 0.05, 1)).body();
    hitter.setLinearVelocity(vec(0, 0, -30));
    const btVector3 momentum = site.momentum();
    const double energy = site.kinetic_energy();
    const double mass = site.total([](const Part& part) { return part.mass(); });
    for (int step = 0; step < 20; ++step) {
      site.run(site.step_length);
      ASSERT_LE(site.kinetic_energy(), 1.0001 * energy);
    }
    EXPECT_GT(site.parts(), 5);
    EXPECT_LT(site.momentum().distance(momentum), 0.01 * momentum.length());
    EXPECT_NEAR(site.total([](const Part& part) { return part.mass(); }), mass, 1e-5 * mass);
  }
}

TEST(Hits, APieceSplitsFinestWhereItIsHitAndWithinItsBudget) {
  for (const int budget : {1, 12, 200}) {
    Site site;
    site.weightless();
    Part& slab = site.destruction.add(block(vec(2, 2, 0.1), {.pieces = 1, .max_pieces = budget}),
                                      at(0, 0, 0));
    site.destruction.strike(slab, {vec(0.5, 0.5, 0.05), vec(0, 0, -200), 30, 0.15});
    site.destruction.settle();
    const int pieces = site.total([](const Part& part) { return part.piece_count(); });
    EXPECT_LE(pieces, budget);
    EXPECT_GT(pieces, budget / 10);
    EXPECT_NEAR(site.total([](const Part& part) { return part.mass(); }), 0.4 * concrete.density,
                0.01);
    EXPECT_NEAR(site.momentum().z(), -200, 0.1);
    if (budget < 200) continue;
    const auto size_at = [&](const btVector3& point) {
      const Part& part = *std::ranges::min(
          site.destruction.parts(), {}, [&](const Part* each) { return each->distance_to(point); });
      return part.mass() / part.piece_count();
    };
    EXPECT_LT(5 * size_at(vec(0.5, 0.5, 0.04)), size_at(vec(-0.8, -0.8, 0)));
  }
}

TEST(Hits, ASpinningBarFliesApartAtItsClosedFormSpin) {
  // σ = ρ ω² L² / 8 in its middle.
  const double breaking_spin = std::sqrt(8 * 1e5 / (concrete.density * 4));
  for (const double share : {0.6, 1.5}) {
    Site site;
    site.weightless();
    const Asset bar =
        block(vec(2, 0.2, 0.2),
              {.substance = concrete.with({1e5, unbreakable, unbreakable}), .pieces = 50});
    site.destruction.add(bar, at(0, 0, 0))
        .body()
        ->setAngularVelocity(vec(0, std::sqrt(share) * breaking_spin, 0));
    const double energy = site.kinetic_energy();
    site.run(0.1);
    EXPECT_EQ(site.parts() > 1, share > 1);
    EXPECT_NEAR(site.kinetic_energy(), energy, 1e-3 * energy);
  }
}

TEST(Hits, AGamesJointStaysWithItsPiece) {
  for (const bool robust : {true, false}) {
    Site site(60, robust);
    Part& door = site.destruction.add(block(vec(1, 2, 0.05), {.substance = wood, .pieces = 12}),
                                      at(0, 0, 0));
    btRigidBody& post = site.box(vec(0.1, 0.1, 0.1), 0, at(0, 3, 0));
    const btVector3 pivot = vec(-0.49, 0.95, 0);
    const btTransform frame = door.body()->getWorldTransform();
    btHingeConstraint hinge(*door.body(), post, frame.invXform(pivot), pivot - vec(0, 3, 0),
                            vec(0, 0, 1) * frame.getBasis(), vec(0, 0, 1));
    hinge.setLimit(-1, 1);
    site.world->addConstraint(&hinge, true);
    site.destruction.shatter(door);
    const MovedJoint moved = site.destruction.take_events().at(0).joints.at(0);
    EXPECT_EQ(moved.before, &hinge);
    const auto& after = static_cast<const btHingeConstraint&>(*moved.after);
    EXPECT_NEAR(after.getUpperLimit(), 1, 1e-5);
    site.run(1);
    EXPECT_LT(site.destruction.part_of(after.getRigidBodyA())->distance_to(pivot), 0.01);
    site.world->removeConstraint(&hinge);
  }
}

}  // namespace
}  // namespace impactlab::fracture
