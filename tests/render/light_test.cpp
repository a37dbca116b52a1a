#include "impactlab/render/place.hpp"
#include "render/rendering.hpp"

namespace impactlab::render::fixture {
namespace {

using frame::Scenery;

constexpr std::array all_places{Scenery::Place::country, Scenery::Place::yard,
                                Scenery::Place::square, Scenery::Place::range,
                                Scenery::Place::airfield};

TEST_F(Rendering, ShadowsFallAwayFromTheStatedSun) {
  test::add_floor(frame, 20, Material::plastic);
  add_red_box({0, 2, 0}, 0.8F);
  view.scenery.sun_elevation = 45;
  for (const float side : {-1.0F, 1.0F}) {
    view.scenery.sun_azimuth = 90 * side;
    const Image image = draw();
    EXPECT_LT(seen(image, {-2 * side, 0, 0}).g + 30, seen(image, {2 * side, 0, 0}).g);
  }
}

TEST_F(Rendering, AStopOfExposureIsTwiceTheLight) {
  test::add_floor(frame, 20, Material::plastic);
  view.scenery = {.sun_strength = 1, .sky_color = glm::dvec3(0), .fog = 0, .exposure = 1};
  const glm::ivec3 opened = seen(draw(), {0, 0, 0});
  view.scenery.exposure = 0;
  EXPECT_LT(seen(draw(), {0, 0, 0}).g + 20, opened.g);
  view.scenery.sun_strength = 2;
  EXPECT_NEAR(seen(draw(), {0, 0, 0}).g, opened.g, 1);
}

TEST_F(Rendering, FogHidesWhatIsFar) {
  view.camera = {{0, 0, 6}, {0, 0, 0}};
  add_red_box({1, 0, 4}, 0.5F);
  add_red_box({-20, 0, -100}, 20);
  EXPECT_TRUE(is_red(seen(draw(), {-20, 0, -100})));
  view.scenery.fog = 60;
  EXPECT_FALSE(is_red(seen(draw(), {-20, 0, -100})));
  EXPECT_TRUE(is_red(seen(draw(), {0.85F, 0, 4})));
}

TEST_F(Rendering, ASpotlightLightsItsConeAndRidesOnItsBody) {
  test::add_floor(frame, 20, Material::plastic);
  add_body(frame, {-2, 2, 0}, {.name = "torch", .model = box_model(glm::vec3(0.05F))});
  view.scenery = {
      .preset = Scenery::Preset::night,
      .lamps = {
          {.position = {}, .color = red, .direction = {{0, -1, 0}}, .cone = 60, .body = "torch"}}};
  EXPECT_TRUE(is_red(seen(draw(), {-2, 0, 0})));
  EXPECT_FALSE(is_red(seen(draw(), {-0.7F, 0, 0})));  // 2 tan 30° is 1.15
  frame.bodies.edit()[1].pose.position.x = 2;
  EXPECT_FALSE(is_red(seen(draw(), {-2, 0, 0})));
  EXPECT_TRUE(is_red(seen(draw(), {2, 0, 0})));
  frame.bodies.edit().pop_back();
  EXPECT_FALSE(is_red(seen(draw(), {2, 0, 0})));
}

TEST_F(Rendering, GlassShowsWhatIsBehindIt) {
  view.camera = {{0, 0, 6}, {0, 0, 0}};
  add_red_box({0, 0, -2}, 1);
  const glm::ivec3 bare = seen(draw(), {0, 0, 0});
  add_body(frame, glm::vec3(0), {.model = box_model({3, 3, 0.01F}), .look = {Material::glass}});
  EXPECT_TRUE(is_red(seen(draw(), {0, 0, 0})));
  EXPECT_GT(seen(draw(), {0, 0, 0}).r, 0.85 * bare.r);
}

TEST_F(Rendering, DepthOfFieldBlursWhatIsFarAndSparesTheSubject) {
  view.quality = Quality::high;
  view.camera = {{0, 0, 6}, {0, 0, 0}};
  view.scenery = {.clouds = 0, .fog = 0, .depth_of_field = 0};
  add_red_box(glm::vec3(0), 1);
  const Image sharp = draw();
  view.scenery.depth_of_field = 4;
  const auto changed_on_row = [&](const Image& a, const Image& b) {
    int count = 0;
    for (int x = 0; x < size.x; ++x)
      count +=
          std::abs(pixel(a, {x, size.y / 2 - 6}).b - pixel(b, {x, size.y / 2 - 6}).b) > 12 ? 1 : 0;
    return count;
  };
  const int near = changed_on_row(draw(), sharp);
  frame = {};
  add_red_box({0, 0, -54}, 10);
  const Image blurred = draw();
  view.scenery.depth_of_field = 0;
  EXPECT_GE(changed_on_row(blurred, draw()), near + 4);
}

TEST(Places, LeaveTheMiddleClearAndKeepToTheirBudgets) {
  for (const Scenery::Place name : all_places) {
    for (const bool detail : {false, true}) {
      const Place place = build_place(name, 0, detail);
      std::size_t indices = 0;
      for (const Prop& prop : place.props) {
        for (const auto& some : prop.indices) indices += some.size();
      }
      EXPECT_LT(indices / 3, detail ? 80'000U : 30'000U) << static_cast<int>(name);
      for (const SceneryVertex& vertex : place.vertices) {
        const bool is_clear = vertex.position.y < 0.4F || vertex.position.y > 5 ||
                              glm::length(glm::vec2(vertex.position.x, vertex.position.z)) > 7.5F;
        ASSERT_TRUE(is_clear && std::isfinite(vertex.normal.x)) << static_cast<int>(name);
      }
    }
  }
}

TEST(Places, AreChosenByTheRoomThatASceneLeaves) {
  const auto chosen = [](float floor, Material material, float reach, const Scenery& scenery = {}) {
    frame::Frame frame;
    test::add_floor(frame, floor, material);
    add_body(frame, {reach, 1, 0}, {.model = box_model(glm::vec3(1))});
    Aftermath aftermath;
    aftermath.add(frame);
    return place_for(scenery, aftermath.site());
  };
  EXPECT_EQ(chosen(200, Material::concrete, 3), Scenery::Place::yard);
  EXPECT_EQ(chosen(200, Material::concrete, 20), Scenery::Place::country);
  EXPECT_EQ(chosen(200, Material::grid, 3), Scenery::Place::country);
  EXPECT_EQ(chosen(200, Material::concrete, 90), Scenery::Place::none);
  EXPECT_EQ(chosen(10, Material::concrete, 3), Scenery::Place::none);
  EXPECT_EQ(chosen(10, Material::concrete, 3, {.place = Scenery::Place::range}),
            Scenery::Place::range);
  EXPECT_EQ(chosen(200, Material::concrete, 3, {Scenery::Preset::plain, Scenery::Place::range}),
            Scenery::Place::none);
}

TEST_F(Rendering, NoPlaceHidesTheSubjectFromAnySide) {
  add_red_box({0, 1, 0}, 2);
  for (const Scenery::Place place : all_places) {
    view.scenery.place = place;
    for (int turn = 0; turn < 8; ++turn) {
      const float angle = 0.785F * static_cast<float>(turn);
      view.camera = {{30 * std::sin(angle), 4, 30 * std::cos(angle)}, {0, 1, 0}};
      EXPECT_TRUE(is_red(seen(draw(), {0, 1, 0}))) << static_cast<int>(place) << ' ' << turn;
    }
  }
}

}  // namespace
}  // namespace impactlab::render::fixture
