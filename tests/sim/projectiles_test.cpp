#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "impactlab/files/errors.hpp"
#include "impactlab/geometry/random.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/shot.hpp"
#include "impactlab/sim/simulation.hpp"
#include "support/environment.hpp"

namespace impactlab::sim {
namespace {

using frame::ProjectileState;
using glm::dvec3;

/// A scene without gravity, with a projectile `p` and a body `b`, each given as an inline table's
/// keys.
scene::Scene range(const std::string& projectile, const std::string& body,
                   const std::string& profile = "robust") {
  return scene::parse(
      fmt::format("world = {{ gravity = [0, 0, 0], profile = '{}' }}\nprojectile.p = {{ {} "
                  "}}\nbody.b = {{ {} }}",
                  profile, projectile, body));
}

frame::Frame after(Simulation& simulation, int steps) {
  for (int step = 0; step < steps; ++step) simulation.step();
  return simulation.frame();
}

std::vector<frame::Event> events_of(const scene::Scene& scene, int steps) {
  Simulation simulation(scene, 1);
  after(simulation, steps);
  return simulation.events();
}

constexpr const char* plate_mesh =
    "shape = 'mesh', vertices = [[0, -1, -1], [0, 1, -1], [0, 1, 1], [0, -1, 1]], triangles = [[0, "
    "1, 2], [0, 2, 3]]";
constexpr const char* cube_points =
    "[[-1,-1,-1], [1,-1,-1], [-1,1,-1], [1,1,-1], [-1,-1,1], [1,-1,1], [-1,1,1], [1,1,1]]";

TEST(ProjectileHits, LandOnTheDrawnSurfaceOfEveryShapeInEveryProfile) {
  const std::vector<std::pair<std::string, double>> shapes{
      {"shape = 'sphere', radius = 0.03", 0.03},
      {"shape = 'box', size = [0.001, 2, 2]", 0.0005},
      {"shape = 'capsule', radius = 0.1, height = 1", 0.1},
      {"shape = 'cylinder', radius = 0.2, height = 1, rotation = [0, 0, 90]", 0.5},
      {std::string("shape = 'hull', points = ") + cube_points, 1},
      {plate_mesh, 0},
      {"shape = 'compound', parts = [{ shape = 'sphere', radius = 0.25, position = [-1, 0, 0] }, { "
       "shape = 'box' }]",
       1.25}};
  for (const char* profile : {"stock", "recipe", "robust"}) {
    for (const auto& [shape, depth] : shapes) {
      for (const double gap : {0.001, 20.0}) {
        SCOPED_TRACE(fmt::format("{} {} {}", profile, shape, gap));
        const auto hits = events_of(
            range(fmt::format("position = [{}, 0, 0], velocity = [900, 0, 0]", -depth - gap),
                  "type = 'static', " + shape, profile),
            3);
        ASSERT_EQ(hits.size(), 1);
        EXPECT_EQ(hits[0].a, "p");
        EXPECT_EQ(hits[0].b, "b");
        EXPECT_NEAR(hits[0].time, gap / 900, 1e-8);
        EXPECT_LT(glm::distance(hits[0].point, dvec3(-depth, 0, 0)), 1e-5);
        EXPECT_LT(glm::distance(hits[0].normal, dvec3(-1, 0, 0)), 1e-4);
      }
    }
  }
}

TEST(ProjectileHits, FollowTheCurveWithinAStep) {
  const auto hits = events_of(
      scene::parse("projectile.p = { position = [0, 10, 0], velocity = [7, 3, 0] }\n"
                   "body.b = { type = 'static', size = [99, 2, 9], position = [0, -1, 0] }"),
      200);
  const double time = (3 + std::sqrt(9 + 2 * 9.81 * 10)) / 9.81;
  ASSERT_EQ(hits.size(), 1);
  EXPECT_NEAR(hits[0].time, time, 1e-6);
  EXPECT_NEAR(hits[0].point.x, 7 * time, 1e-5);
}

TEST(ProjectileHits, APlateThatSweepsOverAStillProjectileHitsIt) {
  for (const char* type : {"kinematic", "dynamic"}) {
    const auto hits = events_of(range("", fmt::format("type = '{}', size = [0.002, 1, 1], position "
                                                      "= [-4.001, 0, 0], velocity = [90, 0, 0]",
                                                      type)),
                                6);
    ASSERT_EQ(hits.size(), 1) << type;
    EXPECT_NEAR(hits[0].time, 4.0 / 90, 1e-6);
    EXPECT_NEAR(hits[0].normal.x, 1, 1e-6);
  }
}

TEST(ProjectileHits, ACrossingBallIsHitOnlyWhereItReallyIs) {
  geometry::Random random(1);
  for (int trial = 0; trial < test::trials(30, 500); ++trial) {
    const double time = random.uniform(0.02, 0.09);
    const double late = trial % 2 == 0 ? 0 : 0.002;
    const auto hits = events_of(
        range(fmt::format("position = [{}, 0, 0], velocity = [400, 0, 0]", -400 * (time + late)),
              fmt::format(
                  "shape = 'sphere', radius = 0.05, position = [0, 0, {}], velocity = [0, 0, 40]",
                  -40 * time)),
        8);
    ASSERT_EQ(hits.size(), late == 0 ? 1 : 0) << trial;
    if (late > 0) continue;
    EXPECT_NEAR(hits[0].time, time - 0.05 / std::hypot(400, 40), 1e-6);
  }
}

TEST(ProjectileHits, ATurningBladeIsMetAtItsAngleOfThatMoment) {
  // It turns about Z from the X axis, and the projectile runs down the line x = 1.
  const double time = 0.04;
  const double angle = 20 * time;
  const double height = std::tan(angle) + 0.001 / std::cos(angle);
  const auto hits = events_of(
      range(fmt::format("position = [1, {}, 0], velocity = [0, -300, 0]", height + 300 * time),
            "type = 'kinematic', size = [4, 0.002, 1], angular_velocity = [0, 0, 20]"),
      4);
  ASSERT_EQ(hits.size(), 1);
  EXPECT_NEAR(hits[0].time, time, 1e-6);
  EXPECT_LT(glm::distance(hits[0].point, dvec3(1, height, 0)), 5e-4);
  EXPECT_LT(glm::distance(hits[0].normal, dvec3(-std::sin(angle), std::cos(angle), 0)), 1e-3);
}

TEST(ProjectileHits, NoneOfAVolleyLeavesAClosedRoom) {
  Simulation simulation(scene::parse(R"(
    projectile.p = { velocity = [600, 0, 0], count = 500, spread = 180, on_hit = 'ricochet', restitution = 1, friction = 0 }
    body.x = { type = 'static', size = [0.002, 2.1, 2.1], position = [0, 0, 0], repeat = { count = [2, 1, 1], spacing = [2, 0, 0] } }
    body.z = { type = 'static', size = [2.1, 2.1, 0.002], position = [0, 0, 0], repeat = { count = [1, 1, 2], spacing = [0, 0, 2] } }
    body.y = { type = 'static', size = [2.1, 0.002, 2.1], position = [0, -1, 0], repeat = { count = [1, 2, 1], spacing = [0, 2, 0] } })"),
                        1);
  const frame::Frame frame = after(simulation, 20);
  ASSERT_EQ(frame.projectiles.size(), 500);
  for (const frame::Projectile& round : frame.projectiles) {
    const dvec3 distance = glm::abs(round.position);
    ASSERT_LT(std::max({distance.x, distance.y, distance.z}), 0.9991) << round.info->name;
  }
  EXPECT_GT(simulation.events().size(), 50'000);
  EXPECT_TRUE(std::ranges::is_sorted(simulation.events(), {}, &frame::Event::time));
}

TEST(ProjectileHits, WakeABodyAndShareTheirMomentumWithIt) {
  for (const char* profile : {"stock", "robust"}) {
    Simulation simulation(
        range("position = [-800, 0, 0], velocity = [200, 0, 0], mass = 0.05", "mass = 2", profile),
        1);
    ASSERT_TRUE(after(simulation, 230).bodies[0].asleep);
    const frame::Frame frame = after(simulation, 20);
    EXPECT_NEAR(frame.bodies[0].velocity.x, 0.05 * 200 / 2.05, 1e-4);
    EXPECT_GT(frame.bodies[0].pose.position.x, 0.5);
    EXPECT_EQ(frame.projectiles[0].state, ProjectileState::hit);
    EXPECT_NEAR(simulation.events().at(0).point.x, -0.5, 1e-6);
    EXPECT_NEAR(frame.projectiles[0].position.x, frame.bodies[0].pose.position.x - 0.5, 1e-6);
  }
}

TEST(ProjectileHits, ConserveMomentumAndAddNoEnergy) {
  for (const char* rule : {"on_hit = 'ricochet', restitution = 1, friction = 0",
                           "on_hit = 'ricochet'", "on_hit = 'pierce', resistance = 200"}) {
    Simulation simulation(
        range(fmt::format("position = [-1, 0.3, 0.1], velocity = [50, 2, 0], mass = 3, {}", rule),
              "mass = 1, rotation = [0, 20, 10]"),
        1);
    const frame::Frame frame = after(simulation, 1);
    const frame::Projectile& round = frame.projectiles[0];
    ASSERT_EQ(simulation.events().size(), 1) << rule;
    EXPECT_LT(glm::distance(frame.metrics.momentum + 3.0 * round.velocity, dvec3(150, 6, 0)), 1e-3)
        << rule;
    const double energy =
        frame.metrics.kinetic_energy + 1.5 * glm::dot(round.velocity, round.velocity);
    EXPECT_LT(energy, 1.5 * 2504 + 0.01) << rule;
    if (std::string_view(rule).ends_with("friction = 0")) {
      EXPECT_NEAR(energy, 1.5 * 2504, 0.01);
    }
  }
}

TEST(ProjectileHits, ARicochetUsesTheRestOfItsStepAndStopsIfTooSteep) {
  const std::string shot =
      "position = [0, 0.6, 0], velocity = [60, -12, 0], on_hit = 'ricochet', restitution = 0.5, "
      "friction = 0.1";
  const std::string floor = "type = 'static', size = [20, 1, 20]";
  Simulation simulation(range(shot, floor), 1);
  const frame::Projectile round = after(simulation, 1).projectiles[0];
  EXPECT_LT(glm::distance(round.velocity, dvec3(60 - 0.1 * 18, 6, 0)), 1e-9);
  EXPECT_NEAR(round.position.y, 0.5 + 6.0 / 120, 1e-4);

  Simulation steep(range(shot + ", ricochet_angle = 10", floor), 1);
  EXPECT_EQ(after(steep, 1).projectiles[0].state, ProjectileState::hit);
}

TEST(ProjectileHits, BouncesDieDown) {
  Simulation simulation(scene::parse("projectile.p = { position = [0, 2, 0], velocity = [9, 0, 0], "
                                     "on_hit = 'ricochet', friction = 0 }\n"
                                     "body.b = { type = 'static', size = [99, 1, 9] }"),
                        1);
  EXPECT_EQ(after(simulation, 200).projectiles[0].state, ProjectileState::hit);
  EXPECT_LT(simulation.events().size(), 10);
}

TEST(ProjectileHits, PiercingSpendsEnergyByThickness) {
  // It has 200 J, and each plate takes 80 J.
  const std::string slab_mesh =
      "shape = 'mesh', vertices = [[-0.05,-1,-1], [-0.05,1,-1], [-0.05,0,1], [0.05,-1,-1], "
      "[0.05,1,-1], [0.05,0,1]], triangles = [[0, 2, 1], [3, 4, 5]]";
  for (const std::string& plate : {std::string("size = [0.1, 2, 2]"), slab_mesh}) {
    Simulation simulation(
        range("position = [-3, 0, 0], velocity = [200, 0, 0], on_hit = 'pierce', resistance = 800",
              "type = 'static', repeat = { count = [3, 1, 1], spacing = [1, 0, 0] }, " + plate),
        1);
    EXPECT_NEAR(after(simulation, 1).projectiles[0].velocity.x, std::sqrt(2 * 40 / 0.01), 0.01);
    const frame::Projectile round = after(simulation, 3).projectiles[0];
    EXPECT_EQ(simulation.events().size(), 3);
    EXPECT_EQ(round.state, ProjectileState::hit);
    EXPECT_NEAR(round.position.x, 1, 1e-4);
  }
}

TEST(ProjectileHits, SetOffExplosivesAndShatterBreakablesIfHardEnough) {
  const auto last_event = [](const std::string& more, const std::string& body) {
    return events_of(range("position = [-1, 0, 0], velocity = [100, 0, 0]" + more, body), 2)
        .back()
        .type;
  };
  EXPECT_EQ(last_event("", "explosive = true"), frame::EventType::explode);
  EXPECT_EQ(last_event("", "breakable = { pieces = 5 }"), frame::EventType::shatter);
  EXPECT_EQ(last_event("", "breakable = { pieces = 5, toughness = 1000 }"), frame::EventType::hit);
  EXPECT_EQ(last_event(", triggers = false", "explosive = true"), frame::EventType::hit);
}

TEST(Projectiles, AreDroppedBelowTheFloorAndStayInTheFrame) {
  Simulation simulation(scene::parse("world.projectile_floor = -4.9\nprojectile.p = {}"), 1);
  EXPECT_EQ(after(simulation, 59).projectiles[0].state, ProjectileState::flying);
  EXPECT_EQ(after(simulation, 1).projectiles[0].state, ProjectileState::dropped);
  EXPECT_NEAR(after(simulation, 600).projectiles[0].position.y, -4.905, 1e-9);
}

constexpr const char* aimed = R"(
  world = { wind = [-3, 0, 4], gusts = 3 }
  [projectile.p]
  position = [0, 1, 0]
  drag = { model = 'quadratic', cd = 0.5, diameter = 0.02 }
  aim = { target = [30, 4, -5], speed = 40, arc = 'high' })";

TEST(Projectiles, FlyThePredictedLineThroughTheirTarget) {
  for (const ballistics::Method& method : ballistics::methods()) {
    const scene::Scene scene =
        scene::parse(aimed, "aimed", {{"projectile.p.integrator", std::string(method.name)}});
    Simulation simulation(scene, 1);
    const ballistics::Gun gun = gun_of(scene.projectiles[0], scene, 0);
    const std::vector<dvec3> path = predict(gun, simulation.frame().projectiles[0].velocity, 6.5);
    for (std::size_t step = 1; step < path.size(); ++step)
      ASSERT_EQ(after(simulation, 1).projectiles[0].position, path[step]) << method.name;
    EXPECT_LT(ballistics::closest_approach(path, gun.step, {{30, 4, -5}}).distance, 1e-4)
        << method.name;
  }
}

TEST(Projectiles, LeadTheBodyThatTheyAimAt) {
  const auto hits =
      events_of(scene::parse("projectile.p = { aim = { body = 'b', speed = 30 }, drag = { model = "
                             "'linear', k = 0.3 } }\n"
                             "body.b = { type = 'kinematic', shape = 'sphere', radius = 0.005, "
                             "position = [25, 2, -6], velocity = [1, 0, 8] }"),
                120);
  ASSERT_EQ(hits.size(), 1);
}

TEST(Projectiles, ATargetOutOfReachIsRefusedWithTheGreatestRange) {
  const std::string text = "[projectile.p]\naim = { target = [100, 0, 0], speed = 10 }";
  try {
    scene::parse(text, "far.toml");
    ADD_FAILURE();
  } catch (const files::InputError& error) {
    const std::string_view message = error.what();
    EXPECT_TRUE(message.starts_with("far.toml:2:")) << message;
    EXPECT_NE(message.find("10.19 m"), std::string_view::npos) << message;
  }
  Simulation simulation(scene::parse(text, "far.toml", {{"projectile.p.aim.unreachable", "fire"}}),
                        1);
  EXPECT_NEAR(simulation.frame().projectiles[0].velocity.y, std::sqrt(50), 0.05);
  for (const char* bad :
       {"aim = { speed = 9 }", "aim = { target = [1, 0, 0] }", "aim = { body = 'none', speed = 9 }",
        "aim = { target = [1, 0, 0], speed = 9 }, velocity = [1, 0, 0]"}) {
    EXPECT_THROW(scene::parse(fmt::format("projectile.p = {{ {} }}", bad)), files::InputError)
        << bad;
  }
}

TEST(Projectiles, SwitchIntegratorInFlightWithoutAJump) {
  Simulation simulation(
      scene::parse("projectile.p = { position = [0, 9, 0], integrator = 'forward_euler' }"), 1);
  const frame::Projectile before = after(simulation, 30).projectiles[0];
  simulation.apply(SetParameter{"projectile.p.integrator", "adams_bashforth"});
  EXPECT_EQ(simulation.frame().projectiles[0].position, before.position);
  EXPECT_NEAR(after(simulation, 30).projectiles[0].position.y, 9 - 4.905 + 9.81 / 60 * 0.5 / 2,
              1e-9);
}

TEST(Projectiles, AComparedShotHasACopyForEachRivalAndOnlyItPushes) {
  Simulation simulation(
      range("position = [-1, 0, 0], velocity = [100, 0, 0], compare = true", "mass = 0.99"), 1);
  const frame::Frame frame = after(simulation, 2);
  EXPECT_EQ(frame.projectiles.size(), ballistics::methods().size() + 2);
  EXPECT_EQ(simulation.events().size(), 1);
  EXPECT_NEAR(frame.bodies[0].velocity.x, 1, 1e-5);
}

TEST(Projectiles, TheRigidBodyRivalFliesAsAStockBodyDoes) {
  Simulation simulation(
      scene::parse(
          "world.profile = 'stock'\nprojectile.p = { velocity = [20, 15, 0], mass = 2, compare = "
          "true }\n"
          "body.b = { shape = 'sphere', mass = 2, position = [0, 0, 5], velocity = [20, 15, 0] }"),
      1);
  const frame::Frame frame = after(simulation, 120);
  const auto rival = std::ranges::find(frame.projectiles, "p/rigid_body",
                                       [](const auto& round) { return round.info->name; });
  ASSERT_NE(rival, frame.projectiles.end());
  EXPECT_EQ(glm::vec3(rival->position) + glm::vec3(0, 0, 5), frame.bodies[0].pose.position);
}

TEST(Projectiles, LaterShotsKeepTheirBeatAndDoNotPileUp) {
  Simulation simulation(
      range("position = [-1, 0, 0], velocity = [100, 0, 0], interval = 0.11", "type = 'static'"),
      1);
  const frame::Frame frame = after(simulation, 60 * 33 + 2);
  EXPECT_EQ(simulation.events().size(), 301);
  EXPECT_LT(frame.projectiles.size(), 32);
  EXPECT_EQ(frame.projectiles.front().info->name, "p");
  EXPECT_EQ(frame.projectiles.back().info->name, "p/299");
}

TEST(Projectiles, ThePlainBulletKnocksLightAndHeavyBodiesAlike) {
  for (const double mass : {0.01, 500.0}) {
    Simulation simulation(range("at_start = false", fmt::format("mass = {}", mass)), 1);
    const std::uint64_t hash = simulation.hash();
    simulation.apply(Fire{"nothing"});
    simulation.apply(Shoot{"", {0, 0, 3}, {0, 0, 0}});
    EXPECT_EQ(simulation.hash(), hash);
    simulation.apply(Shoot{"", {0, 0, 3}, {0, 0, -2}});
    EXPECT_NE(simulation.hash(), hash);
    EXPECT_NEAR(after(simulation, 2).bodies[0].velocity.z, -4.9, 0.1);
  }
}

TEST(Projectiles, AnUnstableFlightStopsTheRunByName) {
  Simulation simulation(range("velocity = [9, 0, 0], position = [0, 5, 0], integrator = "
                              "'forward_euler', drag = { model = 'linear', k = 1000 }",
                              ""),
                        1);
  try {
    after(simulation, 300);
    ADD_FAILURE();
  } catch (const std::runtime_error& error) {
    EXPECT_TRUE(std::string_view(error.what()).starts_with("projectile 'p'"));
  }
}

TEST(RayProbes, ReportTheNearestBodyAndLeaveTheRunAlone) {
  const std::string bodies =
      "body.near = { position = [2, 0, 0] }\nbody.far = { position = [4, 0, 0] }\n";
  Simulation probed(
      scene::parse(bodies + "ray.hits = { to = [9, 0, 0] }\nray.misses = { to = [-9, 0, 0] }"), 1);
  const frame::Frame frame = after(probed, 2);
  EXPECT_EQ(frame.rays[0].body, frame.find("near")->id);
  EXPECT_NEAR(frame.rays[0].to.x, 1.5, 1e-3);
  EXPECT_EQ(frame.rays[1].body, frame::no_body);
  Simulation plain(scene::parse(bodies), 1);
  after(plain, 9);
  after(probed, 7);
  EXPECT_EQ(probed.hash(), plain.hash());
}

}  // namespace
}  // namespace impactlab::sim
