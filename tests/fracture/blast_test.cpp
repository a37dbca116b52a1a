#include "fracture/site.hpp"
#include "support/environment.hpp"

namespace impactlab::fracture {
namespace {

constexpr double wall_mass = 4 * 3 * 0.2 * 2400;

Part& add_wall(Site& site, const AssetDefinition& definition = {}) {
  const double scale = 1 / definition.length_unit;
  btRigidBody& ground =
      site.box(vec(200, 2, 200) * static_cast<btScalar>(scale), 0, at(0, -scale, 0));
  Part& wall = site.destruction.add(block(vec(4 * scale, 3 * scale, 0.2 * scale), definition),
                                    at(0, 1.5 * scale, 0));
  site.destruction.anchor(wall, ground);
  return wall;
}

TEST(Blast, APlateGetsTheKingeryBulmashImpulse) {
  // From the table of Swisdak's fit, for 1 kg. Eight times the charge doubles distance and impulse.
  for (const auto& [distance, impulse] :
       {std::pair{0.5, 2371.0}, {1.0, 884.7}, {3.0, 224.3}, {10.0, 59.33}}) {
    for (const double scale : {1, 2}) {
      Site site(60, scale == 1);
      btRigidBody& plate = site.box(vec(0.1, 0.1, 0.01), 50, at(0, 0, -scale * distance - 0.005));
      site.destruction.blast(Blast::of_charge(vec(0, 0, 0), scale * scale * scale));
      EXPECT_NEAR(-plate.getLinearVelocity().z() * 50 / 0.01, scale * impulse,
                  0.02 * scale * impulse);
    }
  }
  EXPECT_EQ(reflected_impulse(1, 40.1), 0);
  EXPECT_EQ(reflected_impulse(1, 0.01), reflected_impulse(1, 0.06));
}

TEST(Blast, ALooseDoorShields) {
  for (const bool robust : {true, false}) {
    Site site(60, robust);
    const btRigidBody& door = site.box(vec(1, 2, 0.04), 30, at(-0.5, 0, -1));
    const btRigidBody& behind = site.box(vec(0.4, 0.4, 0.04), 10, at(-1, 0, -3));
    const btRigidBody& half_hidden = site.box(vec(0.4, 0.4, 0.04), 10, at(0, 0, -3));
    const btRigidBody& open = site.box(vec(0.4, 0.4, 0.04), 10, at(0, 0, 3));
    site.destruction.blast(Blast::of_charge(vec(0, 0, 0), 1));
    EXPECT_LT(door.getLinearVelocity().z(), -1);
    EXPECT_EQ(behind.getLinearVelocity().length(), 0);
    EXPECT_NEAR(half_hidden.getLinearVelocity().length() / open.getLinearVelocity().length(), 0.5,
                0.1);
  }
}

TEST(Blast, TwoKilogramsBreachAWallAndLeaveOverHalfStanding) {
  for (int seed = 0; seed < test::trials(1, 5); ++seed) {
    for (const auto& [rate, pieces] : {std::pair{30, 300}, {240, 60}}) {
      SCOPED_TRACE(testing::Message() << rate << " Hz, seed " << seed);
      Site site(rate);
      const Part& wall =
          add_wall(site, {.pieces = pieces, .seed = static_cast<std::uint64_t>(seed)});
      site.destruction.blast(Blast::of_charge(vec(0, 1.5, 0.4), 2));
      site.run(0.8);
      EXPECT_TRUE(wall.held());
      EXPECT_GT(wall.mass(), wall_mass / 2);
      EXPECT_NEAR(site.total([](const Part& part) { return part.mass(); }), wall_mass,
                  1e-5 * wall_mass);
      btCollisionWorld::ClosestRayResultCallback ray(vec(0, 1.5, 0.3), vec(0, 1.5, -0.3));
      site.world->rayTest(ray.m_rayFromWorld, ray.m_rayToWorld, ray);
      EXPECT_FALSE(ray.hasHit());
    }
  }
}

TEST(Blast, TheHoleDoesNotDependOnTheNumberOfPieces) {
  const auto standing_of = [](int pieces) {
    Site site;
    const Part& wall = add_wall(site, {.pieces = pieces});
    site.destruction.blast(Blast::of_charge(vec(0, 1.5, 0.4), 2));
    site.run(0.2);
    EXPECT_TRUE(wall.held());
    for (const double z : {-0.08, 0.0, 0.08})
      EXPECT_GT(wall.distance_to(vec(0, 1.5, z)), 0.1) << pieces;
    return wall.mass() / wall_mass;
  };
  const double coarse = standing_of(200);
  for (const int pieces : {1200, test::trials(2000, 5000)})
    EXPECT_NEAR(standing_of(pieces), coarse, 0.05);
}

TEST(Blast, MoreChargeDoesMoreDamageAndADistantOneNone) {
  for (const int pieces : {2, 200}) {
    Site site;
    add_wall(site, {.pieces = pieces});
    site.destruction.blast(Blast::of_charge(vec(0, 1.5, 10), 0.2));
    site.run(0.2);
    EXPECT_EQ(site.parts(), 1);
  }
  double standing = wall_mass + 1;
  for (const double tnt : {0.5, 1.0, 2.0, 4.0, 8.0}) {
    Site site;
    const Part& wall = add_wall(site);
    site.destruction.blast(Blast::of_charge(vec(0, 1.5, 0.4), tnt));
    site.destruction.settle();
    EXPECT_LT(wall.mass(), std::exchange(standing, wall.mass())) << tnt;
  }
}

TEST(Blast, DamageDoesNotDependOnTheGamesUnit) {
  std::vector<double> standing;
  for (const double unit : {1.0, 0.01}) {
    Site site(60, false, unit);
    const Part& wall = add_wall(site, {.length_unit = unit});
    site.destruction.blast(Blast::of_charge(vec(0, 1.5 / unit, 0.4 / unit), 2));
    standing.push_back(wall.mass());
  }
  EXPECT_LT(standing[0], 0.97 * wall_mass);
  EXPECT_NEAR(standing[1], standing[0], 0.03 * wall_mass);
}

TEST(Blast, AFreeSlabGetsTheSameMomentumBrokenOrNot) {
  std::vector<btVector3> momenta;
  for (const Substance& substance :
       {concrete, concrete.with({unbreakable, unbreakable, unbreakable})}) {
    Site site;
    site.destruction.add(block(vec(2, 2, 0.2), {.substance = substance}), at(0, 0, 0));
    site.destruction.blast(Blast::of_charge(vec(0.2, 0, 0.5), 2));
    EXPECT_EQ(site.parts() > 1, momenta.empty());
    momenta.push_back(site.momentum());
  }
  EXPECT_LT(momenta[0].distance(momenta[1]), 0.01 * momenta[1].length());
}

TEST(Blast, AChargeWithinBurstsABlock) {
  Site site;
  site.destruction.add(block(vec(0.8, 0.8, 0.8), {.pieces = 40}), at(0, 0, 0));
  site.destruction.blast(Blast::of_charge(vec(0.02, 0.03, 0.01), 1));
  EXPECT_GT(site.parts(), 20);
}

}  // namespace
}  // namespace impactlab::fracture
