#include <cmath>

#include "impactlab/render/drawn_mesh.hpp"
#include "impactlab/render/flash.hpp"
#include "impactlab/render/marks.hpp"
#include "impactlab/render/particles.hpp"
#include "render/rendering.hpp"

namespace impactlab::render::fixture {
namespace {

constexpr glm::vec3 gravity{0, -9.81F, 0};

void add_wall(frame::Frame& frame, const glm::vec3& position, const glm::vec3& sides) {
  add_body(frame, position,
           {.name = "wall" + std::to_string(frame.bodies.size()),
            .type = frame::BodyType::fixed,
            .model = box_model(sides),
            .look = {Material::concrete}});
}

/// A run in which things happen at the time 0.
class Effects : public testing::Test {
 protected:
  Effects() { add_wall(frame, {0, -0.5F, 0}, {30, 1, 30}); }

  Particles particles_at(double time, Quality quality = Quality::high) {
    const EffectBudget& budget = preset(quality).effects;
    return sprays.at(time, aftermath, {wind, budget.share}, budget, {});
  }

  void land(Material faller, Material floor, float speed, float mass) {
    frame.time = -1;
    aftermath.add(frame);
    frame.time = 0;
    frame.impacts = {{.material_a = faller,
                      .material_b = floor,
                      .closing_speed = speed,
                      .impulse = mass * speed}};
    aftermath.add(frame);
  }

  frame::Frame frame{.gravity = gravity};
  Aftermath aftermath;
  Sprays sprays;
  glm::vec3 wind{0};
};

TEST(Flight, FollowsTheEquationOfLinearDrag) {
  constexpr float drag = 1.5F;
  glm::dvec3 position{0};
  glm::dvec3 velocity{3, 5, 0};
  const Flight flight({position, velocity, gravity / drag, drag, 2, 0.3F, 0}, {});
  for (int step = 0; step < 100'000; ++step) {
    velocity += (glm::dvec3(gravity) - double{drag} * velocity) * 1e-5;
    position += velocity * 1e-5;
  }
  EXPECT_LT(glm::distance(flight.at(1), glm::vec3(position)), 1e-3F);
}

TEST_F(Effects, NothingOfABlastLeavesAClosedRoom) {
  for (const float side : {-1.0F, 1.0F}) {
    add_wall(frame, {side, 1, 0}, {0.02F, 2.2F, 2.2F});
    add_wall(frame, {0, 1, side}, {2.2F, 2.2F, 0.02F});
  }
  add_wall(frame, {0, 2, 0}, {2.2F, 0.02F, 2.2F});
  frame.blasts = {{.position = {0.5F, 0.3F, 0}, .radius = 9, .seed = 5}};
  wind = {4, 0, 1};
  aftermath.add(frame);
  const Bounds room{{-1, 0, -1}, {1, 2, 1}};
  for (const double time : {0.01, 0.05, 0.3, 1.0, 4.0}) {
    const Particles particles = particles_at(time);
    EXPECT_GT(particles.puffs.size(), 20U);
    for (const Puff& puff : particles.puffs) EXPECT_EQ(room.distance(puff.position), 0) << time;
    for (const Chip& chip : particles.chips) EXPECT_EQ(room.distance(chip.position), 0) << time;
    for (const auto& spark : particles.sparks.strokes()) EXPECT_EQ(room.distance(spark.to), 0);
  }
}

TEST_F(Effects, SmokeDriftsWithTheWind) {
  frame.blasts = {{.position = {0, 5, 0}, .radius = 5, .seed = 1}};
  aftermath.add(frame);
  const auto centre_after = [&](double time) {
    const Particles particles = particles_at(time);
    glm::vec3 sum{0};
    for (const Puff& puff : particles.puffs) sum += puff.position;
    return sum / static_cast<float>(particles.puffs.size());
  };
  const glm::vec3 calm = centre_after(3);
  wind = {2, 0, 0};
  const glm::vec3 drift = centre_after(3) - calm;
  EXPECT_GT(drift.x, 0.6F * 2 * 3);
  EXPECT_LT(drift.x, 2 * 3);
  EXPECT_NEAR(drift.z, 0, 1e-3);
}

TEST_F(Effects, WhatALandingGivesDependsOnSubstanceAndEnergy) {
  const auto after = [&](Material faller, Material floor, float speed, float mass) {
    aftermath = {};
    frame.impacts.clear();
    land(faller, floor, speed, mass);
    return particles_at(0.05);
  };
  const Particles stone = after(Material::concrete, Material::concrete, 6, 40);
  EXPECT_FALSE(stone.puffs.empty());
  EXPECT_FALSE(stone.chips.empty());
  EXPECT_TRUE(stone.sparks.strokes().empty());
  EXPECT_LT(after(Material::concrete, Material::concrete, 6, 1).puffs.at(0).radius,
            stone.puffs[0].radius / 2);
  EXPECT_FALSE(after(Material::metal, Material::metal, 6, 1).sparks.strokes().empty());
  EXPECT_TRUE(after(Material::metal, Material::wood, 6, 1).sparks.strokes().empty());
  EXPECT_TRUE(after(Material::rubber, Material::plastic, 6, 40).puffs.empty());
  EXPECT_TRUE(after(Material::concrete, Material::concrete, 0.5F, 40).puffs.empty());
}

TEST_F(Effects, APartOfABondedBodyRaisesDustAtItsCrack) {
  frame.time = -1;
  aftermath.add(frame);
  const auto beam = box_model({6, 0.4F, 0.4F});
  for (frame::Vertex& vertex : beam->vertices) vertex.fractured = vertex.normal.x > 0;
  add_body(frame, {0, 2, 0},
           {.name = "beam/0",
            .model = beam,
            .look = {Material::concrete},
            .splinter = true,
            .pieces = 9});
  frame.time = 0;
  aftermath.add(frame);
  const Particles particles = particles_at(0.01);
  ASSERT_FALSE(particles.puffs.empty());
  ASSERT_FALSE(particles.chips.empty());
  for (const Puff& puff : particles.puffs) EXPECT_NEAR(puff.position.x, 3, 0.1F);
  for (const Chip& chip : particles.chips) EXPECT_NEAR(chip.position.x, 3, 0.1F);
}

TEST(Glass, HasABandAlongEachCrackAndNoneWhileWhole) {
  const auto pane = box_model({1, 1, 0.004F});
  EXPECT_EQ(dress(*pane, Dressing::glazed).indices.size(), pane->indices.size());
  for (frame::Vertex& vertex : pane->vertices) vertex.fractured = vertex.normal.x > 0;
  const DrawnMesh mesh = dress(*pane, Dressing::glazed);
  EXPECT_EQ(mesh.indices.size(), pane->indices.size() + std::size_t{4} * 6);
  for (const DrawnVertex& vertex : std::span(mesh.vertices).subspan(pane->vertices.size()))
    EXPECT_NEAR(vertex.position.x, 0.497F, 0.0031F);
}

TEST_F(Effects, EachKeepsToItsBudget) {
  for (std::uint32_t i = 0; i < 40; ++i)
    frame.blasts.push_back({.position = {i % 7, 0.2F, i / 7}, .radius = 5, .seed = i});
  aftermath.add(frame);
  for (const QualityPreset& quality : quality_presets) {
    const Particles particles = particles_at(0.1, quality.quality);
    EXPECT_EQ(std::ssize(particles.puffs), quality.effects.puffs);
    EXPECT_LE(std::ssize(particles.chips), quality.effects.chips);
    EXPECT_EQ(std::ssize(particles.sparks.strokes()), quality.effects.sparks);
  }
}

TEST_F(Effects, AHoleStaysOnItsBodyAndThenOnThePieceThatItIsIn) {
  const frame::BodyInfo board{.name = "board", .model = box_model({2, 1, 0.1F}), .breakable = true};
  add_body(frame, {0, 1, 0}, board);
  frame.events = {{.b = "board", .point = {0.5, 1, 0.05}, .normal = {0, 0, 1}}};
  aftermath.add(frame);
  Decals decals;
  const auto centre = [&] {
    Bounds bounds;
    for (const MarkVertex& vertex : decals.at(frame, 0, aftermath, 10)) bounds.add(vertex.position);
    return (bounds.low + bounds.high) / 2.0F;
  };
  EXPECT_LT(glm::distance(centre(), {0.5F, 1, 0.05F}), 1e-4F);
  frame.bodies.edit()[1].pose = {{3, 1, 0},
                                 glm::angleAxis(glm::radians(90.0F), glm::vec3(0, 1, 0))};
  EXPECT_LT(glm::distance(centre(), {3.05F, 1, -0.5F}), 1e-4F);

  frame.bodies.edit().pop_back();
  for (const float side : {-1.0F, 1.0F}) {
    add_body(frame, {7 * side, 2, 0},
             {.name = side < 0 ? "board/0" : "board/1",
              .model = box_model({1, 1, 0.1F}),
              .look = {.pattern = {{0.5F * side, 0, 0}}},
              .splinter = true});
  }
  EXPECT_LT(glm::distance(centre(), {7, 2, 0.05F}), 1e-4F);
  frame.time = -0.01;
  EXPECT_TRUE(decals.at(frame, 0, aftermath, 10).empty());
}

TEST(Shake, ArrivesWithTheShockAndDiesAway) {
  const Camera camera{{0, 1, 8}, {0, 1, 0}};
  frame::Frame frame{.blasts = {{.position = {0, 1, 0}, .radius = 5}}};
  const auto turn = [&](double time, float strength) {
    frame.time = time;
    return glm::distance(shaken(camera, frame, strength).target, camera.target);
  };
  EXPECT_EQ(turn(0.015, 1), 0);
  EXPECT_GT(turn(0.04, 1), 0.01F);
  EXPECT_NEAR(turn(0.04, 2), 2 * turn(0.04, 1), 1e-5);
  EXPECT_EQ(turn(1.1, 1), 0);
}

TEST_F(Rendering, FireFlashAndSmokeDoNotShowBehindAWall) {
  frame.gravity = gravity;
  add_wall(frame, {0, -0.5F, 0}, {30, 1, 30});
  add_wall(frame, {0, 10, 0}, {30, 20, 0.04F});
  view.scenery.shake = 0;
  view.camera = {{4, 2, 3}, {0, 0.5F, 0}};
  for (const Quality quality : {Quality::low, Quality::high}) {
    view.quality = quality;
    frame.blasts.clear();
    const Image calm = draw();
    for (const double time : {0.005, 0.1, 1.5}) {
      frame.time = time;
      frame.blasts = {{.position = {0, 0.3F, -0.2F}, .radius = 5}};
      EXPECT_LT(differing_pixels(draw(), calm, 4), 20) << time;
      frame.blasts[0].position.z = 0.2F;
      EXPECT_GT(differing_pixels(draw(), calm, 4), 2000) << time;
    }
  }
}

TEST_F(Rendering, AMomentLooksTheSameWhateverWasDrawnOrHappensAfter) {
  frame.gravity = gravity;
  add_wall(frame, {0, -0.5F, 0}, {30, 1, 30});
  Aftermath aftermath;
  view.aftermath = &aftermath;
  const Image before = draw();
  frame.time = 1;
  frame.blasts = {{.time = 1, .position = {0, 0.1F, 0}, .radius = 5}};
  aftermath.add(frame);
  frame.time = 1.4;
  const frame::Frame moment = frame;
  const Image first = draw();

  frame.time = 20;
  frame.blasts.clear();
  EXPECT_LT(seen(draw(), {0, 0, 0}).g + 40, seen(before, {0, 0, 0}).g) << "the soot stays";
  frame.blasts = {{.time = 20, .position = {1, 0.1F, 0}, .radius = 5, .seed = 2}};
  aftermath.add(frame);
  draw();
  frame = moment;
  EXPECT_TRUE(draw() == first);
}

}  // namespace
}  // namespace impactlab::render::fixture
