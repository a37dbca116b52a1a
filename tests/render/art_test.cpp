#include "render/rendering.hpp"

namespace impactlab::render::fixture {
namespace {

/// An uncompressed Targa file of 2 by 2 pixels, given as RGBA from the top left.
frame::Texture tiny_texture(const std::array<glm::ivec4, 4>& pixels) {
  std::string bytes{0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, 32, 0x28};
  for (const glm::ivec4& pixel : pixels) {
    for (const int channel : {2, 1, 0, 3}) bytes += static_cast<char>(pixel[channel]);
  }
  return {.image = std::make_shared<frame::Image>(frame::Image{"", bytes}), .nearest = true};
}

frame::Texture even_texture(const glm::ivec4& pixel) {
  return tiny_texture({pixel, pixel, pixel, pixel});
}

/// A board 2 m square that faces the camera, with the whole of each texture on it.
class Art : public Rendering {
 protected:
  Art() { view.camera = {{0, 0, 5}, {0, 0, 0}}; }

  Image draw_board(const frame::PbrMaterial& material) {
    const auto model = box_model({2, 2, 0.01F});
    for (const frame::Vertex& vertex : model->vertices)
      model->uvs.emplace_back((1 + vertex.position.x) / 2, (1 - vertex.position.y) / 2);
    model->sections = {{0, 36, std::make_shared<frame::PbrMaterial>(material)}};
    frame = {};
    add_body(frame, glm::vec3(0), {.model = model});
    add_red_box({0, 0, -3}, 2.5F);
    return draw();
  }
};

TEST_F(Art, AnImageLiesTheRightWayUp) {
  const Image image =
      draw_board({.base_color_texture = tiny_texture(
                      {{{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {0, 0, 0, 255}}})});
  EXPECT_TRUE(is_red(seen(image, {-0.5F, 0.5F, 0})));
  EXPECT_GT(seen(image, {0.5F, 0.5F, 0}).g, seen(image, {0.5F, 0.5F, 0}).r + 80);
  EXPECT_GT(seen(image, {-0.5F, -0.5F, 0}).b, seen(image, {-0.5F, -0.5F, 0}).r + 80);
}

TEST_F(Art, ANormalMapTurnsTheSurfaceAsGltfSays) {
  view.scenery.sky_color = glm::dvec3(0);
  const auto brightness = [&](const glm::ivec4& normal) {
    return seen(draw_board({.normal_texture = even_texture(normal)}), {0, 0, 0}).g;
  };
  // The sun stands to the left, and above.
  EXPECT_GT(brightness({38, 128, 218, 255}), brightness({218, 128, 218, 255}) + 60);
  EXPECT_GT(brightness({128, 218, 218, 255}), brightness({128, 38, 218, 255}) + 30);
}

TEST_F(Art, AlphaMasksBlendsOrIsIgnored) {
  frame::PbrMaterial material{.base_color_texture = even_texture({0, 255, 0, 100})};
  const glm::ivec3 opaque = seen(draw_board(material), {0, 0, 0});
  EXPECT_GT(opaque.g, opaque.r + 80);
  material.alpha_mode = frame::AlphaMode::mask;
  const glm::ivec3 masked = seen(draw_board(material), {0, 0, 0});
  EXPECT_TRUE(is_red(masked));
  material.alpha_mode = frame::AlphaMode::blend;
  const glm::ivec3 blended = seen(draw_board(material), {0, 0, 0});
  EXPECT_NEAR(blended.g, glm::mix<double>(masked.g, opaque.g, 100.0 / 255), 20);
}

TEST_F(Art, EmissionShinesInTheDarkAndPolishedMetalMirrorsTheSun) {
  view.scenery = {.sun_strength = 0, .sky_color = glm::dvec3(0)};
  EXPECT_LT(seen(draw_board({}), {0, 0, 0}).g, 10);
  EXPECT_GT(seen(draw_board({.emissive = {0, 1, 0}}), {0, 0, 0}).g, 200);

  view.scenery = {.sun_azimuth = 0, .sun_elevation = 1, .sky_color = glm::dvec3(0)};
  const auto contrast = [&](int roughness) {
    const Image image = draw_board(
        {.metallic = 1, .metallic_roughness_texture = even_texture({0, roughness, 255, 255})});
    return seen(image, {0, 0.08F, 0}).g - seen(image, {0.9F, -0.9F, 0}).g;
  };
  EXPECT_GT(contrast(20), contrast(255) + 40);
}

}  // namespace
}  // namespace impactlab::render::fixture
