#include "impactlab/render/daylight.hpp"
#include "render/rendering.hpp"

namespace impactlab::render::fixture {
namespace {

TEST_F(Rendering, EveryPresetPutsBodiesAndShadowsWhereGeometrySaysAtEveryScale) {
  for (const QualityPreset& quality : quality_presets) {
    for (const float scale : {0.01F, 1.0F, 50.0F}) {
      SCOPED_TRACE(testing::Message() << quality.name << " at a scale of " << scale);
      frame = {};
      test::add_floor(frame, 20 * scale, Material::plastic);
      const glm::vec3 centre = glm::vec3(-1, 1.2F, 0) * scale;
      add_red_box(centre, 0.6F * scale);
      view.quality = quality.quality;
      view.camera.eye = glm::vec3(0, 4, 6) * scale;
      const Image image = draw();
      EXPECT_TRUE(is_red(seen(image, centre)));
      const glm::vec3 sun = daylight_of(view.scenery).sun;
      const glm::vec3 shaded = centre - sun * centre.y / sun.y;
      EXPECT_LT(seen(image, shaded).g + 30, seen(image, shaded + glm::vec3(0, 0, 2 * scale)).g);
    }
  }
}

TEST_F(Rendering, EachMaterialLooksDifferent) {
  std::vector<Image> images{draw()};
  for (int material = 0; material <= static_cast<int>(Material::grid); ++material) {
    frame = {};
    add_body(frame, glm::vec3(0),
             {.model = box_model(glm::vec3(2)),
              .look = {static_cast<Material>(material), glm::vec3(0.5F)}});
    const Image image = draw();
    for (const Image& other : images) EXPECT_GT(differing_pixels(image, other, 3), 300) << material;
    images.push_back(image);
  }
}

TEST_F(Rendering, GrainContinuesAcrossSplinters) {
  view.camera = {{0, 0, 1}, {0, 0, 0}};
  const auto add_strips = [&](int count, bool continued) {
    frame = {};
    const float width = 1.2F / static_cast<float>(count);
    for (int i = 0; i < count; ++i) {
      const glm::vec3 centre{-0.6F + width * (static_cast<float>(i) + 0.5F), 0, 0};
      add_body(
          frame, centre,
          {.model = box_model({width, 1, 0.05F}),
           .look = {.material = Material::wood, .pattern = {continued ? centre : glm::vec3(0)}},
           .splinter = true});
    }
    return draw();
  };
  const Image whole = add_strips(1, true);
  EXPECT_LT(differing_pixels(whole, add_strips(5, true), 8), size.x * size.y / 50);
  EXPECT_GT(differing_pixels(whole, add_strips(5, false), 8), size.x * size.y / 4);
}

TEST_F(Rendering, DrawCallsDoNotGrowWithSplinters) {
  const auto draw_calls = [&](int splinters) {
    frame = {};
    for (int i = 0; i < splinters; ++i) {
      const glm::vec3 place = glm::vec3(i % 13, i % 11, i % 7) * 0.1F;
      add_body(
          frame, place,
          {.model = box_model({0.02F, 0.2F, 0.02F}), .look = {Material::wood}, .splinter = true})
          .asleep = i % 2 == 0;
    }
    draw();
    EXPECT_GE(renderer.statistics().triangles, 12U * splinters);
    return renderer.statistics().draw_calls;
  };
  EXPECT_EQ(draw_calls(10), draw_calls(2000));
}

TEST_F(Rendering, WhatIsKeptBetweenFramesNeverShows) {
  test::add_floor(frame, 40, Material::grid);
  const auto ball = test::ball_model(0.2F);
  for (int i = 0; i < 20; ++i)
    add_body(frame, glm::vec3(i % 5 - 2, 1, i / 5 - 2), {.model = ball}).asleep = i % 3 == 0;
  draw();
  const auto matches_a_fresh_view = [&] {
    const Image kept = draw();
    View fresh = view;
    fresh.slot = 1 + static_cast<int>(++frame.step);
    renderer.draw(fresh, canvas.viewport());
    return kept == canvas.read();
  };

  frame.bodies.edit()[2].pose.position.x += 0.5F;
  draw();
  EXPECT_FALSE(renderer.statistics().redrew_resting_shadows);
  EXPECT_EQ(renderer.statistics().uploaded_vertices, 0U);
  EXPECT_TRUE(matches_a_fresh_view());
  frame.bodies.edit()[1].pose.position.z += 0.5F;  // asleep, but moved by hand
  EXPECT_TRUE(matches_a_fresh_view());
  frame.bodies.edit()[4].asleep = false;
  frame.bodies.edit()[4].pose.position = {-3, 1, -9};  // into the outer shadow map
  EXPECT_TRUE(matches_a_fresh_view());
  frame.bodies.edit()[4].pose.position = {0, 2, 0};
  EXPECT_TRUE(matches_a_fresh_view());
  frame.bodies.edit().erase(frame.bodies.edit().begin() + 3);
  EXPECT_TRUE(matches_a_fresh_view());
  view.camera.target.x += 3;
  EXPECT_TRUE(matches_a_fresh_view());
}

TEST_F(Rendering, ABlastIsAFunctionOfSimulatedTime) {
  const Image calm = draw();
  frame.blasts.push_back({.time = 2, .radius = 5, .seed = 1});
  const auto at = [&](double time) {
    frame.time = time;
    return draw();
  };
  EXPECT_TRUE(at(1.995) == calm);
  const Image fire = at(2.08);
  EXPECT_GT(seen(fire, {0, 0.2F, 0}).r, 220);
  EXPECT_GT(differing_pixels(at(3), calm, 10), 300);
  EXPECT_TRUE(at(2 + Burst::longest) == calm);
  EXPECT_TRUE(at(2.08) == fire);
}

TEST_F(Rendering, EachOverlayShowsOnlyWhenSwitchedOn) {
  frame::Body& body = add_body(frame, glm::vec3(0),
                               {.model = box_model(glm::vec3(1)),
                                .look = {.trail = true},
                                .swept_radius = 0.3F,
                                .pieces = 2,
                                .stress = 0.5F,
                                .bonds = {{{-0.4F, 0, 0}, {0.4F, 0, 0}, 0.5F}}});
  body.velocity = {9, 0, 0};
  frame.contacts.push_back({});
  frame.regions = {{.name = "goal", .half_size = glm::vec3(1)}};
  frame.joints = {{.name = "hinge", .type = frame::JointType::hinge, .angular_high = {1, 0, 0}},
                  {.a = 0}};
  Trails trails;
  for (const float x : {-3.0F, 0.0F}) {
    body.pose.position.x = x;
    frame.time += 1;
    trails.add(frame);
  }
  view.trails = &trails;
  for (const frame::OverlaySwitch& overlay : frame::overlay_switches)
    view.overlays.*overlay.flag = false;
  const Image bare = draw();
  for (const frame::OverlaySwitch& overlay : frame::overlay_switches) {
    view.overlays.*overlay.flag = true;
    EXPECT_GT(differing_pixels(draw(), bare, 20), 10) << overlay.key;
    view.overlays.*overlay.flag = false;
  }
  view.selected = 0;
  EXPECT_GT(differing_pixels(draw(), bare, 20), 10);
}

TEST_F(Rendering, BodiesHideLinesUnlessTheyAreOnTop) {
  add_body(frame, glm::vec3(0),
           {.model = box_model(glm::vec3(2)), .look = {.color = glm::vec3(0.2F)}});
  Sketch sketch;
  view.sketch = &sketch;
  sketch.line({-3, 0, 0}, {3, 0, 0}, {{red, 1}, 4});
  EXPECT_TRUE(is_red(seen(draw(), {2, 0, 0})));
  EXPECT_FALSE(is_red(seen(draw(), {0, 0, 0})));
  sketch.line({0, 0, -1}, {0, 0, 100}, {{red, 1}, 4, true});  // it ends behind the camera
  EXPECT_TRUE(is_red(seen(draw(), {0, 0, 0})));
  EXPECT_TRUE(is_red(seen(draw(), {0, 0, 2})));
}

TEST_F(Rendering, GhostsShowTheirMovingBodiesOnly) {
  frame::Frame other;
  add_body(other, {-2, 0, 0}, {.model = box_model(glm::vec3(1))});
  add_body(other, {2, 0, 0}, {.type = frame::BodyType::fixed, .model = box_model(glm::vec3(1))});
  view.ghosts.push_back({.frame = &other, .tint = red});
  const Image image = draw();
  EXPECT_TRUE(is_red(seen(image, {-2, 0, 0})));
  EXPECT_FALSE(is_red(seen(image, {2, 0, 0})));
}

TEST_F(Rendering, AViewKeepsToItsViewport) {
  const Image before = draw();
  add_red_box(glm::vec3(0), 4);
  Viewport right = canvas.viewport();
  right.x = right.width = size.x / 2;
  renderer.draw(view, right);
  const Image after = canvas.read();
  EXPECT_TRUE(is_red(pixel(after, {size.x / 2, size.y / 2})));
  EXPECT_EQ(pixel(after, {size.x / 2 - 1, size.y / 2}),
            pixel(before, {size.x / 2 - 1, size.y / 2}));
}

TEST_F(Rendering, AnOpenMeshShowsFromBehind) {
  const auto sheet = box_model(glm::vec3(2));
  sheet->indices = {20, 21, 22, 20, 22, 23};  // the far face, which looks away
  add_body(frame, glm::vec3(0), {.model = sheet, .look = {.color = red}});
  EXPECT_TRUE(is_red(seen(draw(), {0, 0, -1})));
}

TEST_F(Rendering, UltraBlursMotionBehindABodyAndDarkensCorners) {
  view.quality = Quality::ultra;
  view.scenery.preset = frame::Scenery::Preset::plain;  // bloom would reach ahead of the box
  add_red_box(glm::vec3(0), 1).velocity = {100, 0, 0};
  const Image still = draw();
  view.shutter = 0.01F;
  const Image blurred = draw();
  EXPECT_GT(seen(blurred, {-0.9F, 0, 0}).r, seen(still, {-0.9F, 0, 0}).r + 10);
  EXPECT_NEAR(seen(blurred, {0.9F, 0, 0}).r, seen(still, {0.9F, 0, 0}).r, 2);

  frame = {};
  test::add_floor(frame, 20, Material::plastic);
  add_red_box({0, 1, -1}, 2);
  const Image corner = draw();
  EXPECT_LT(seen(corner, {0, 0, 0.09F}).g + 8, seen(corner, {0, 0, 1.5F}).g);
}

}  // namespace
}  // namespace impactlab::render::fixture
