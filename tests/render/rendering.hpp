#pragma once

#include <gtest/gtest.h>

#include "impactlab/render/canvas.hpp"
#include "impactlab/render/offscreen.hpp"
#include "impactlab/render/renderer.hpp"
#include "render/stage.hpp"

// A renderer, a small canvas and a frame to fill.
namespace impactlab::render::fixture {

using frame::Material;
using test::add_body;
using test::box_model;

inline constexpr glm::ivec2 size{192, 128};
inline constexpr glm::vec3 red{1, 0, 0};

inline glm::ivec3 pixel(const Image& image, glm::ivec2 at) {
  const std::uint8_t* bytes = image.at(at.x, at.y);
  return {bytes[0], bytes[1], bytes[2]};
}

inline bool is_red(glm::ivec3 color) {
  return color.r > color.g + 40 && color.r > color.b + 40;
}

inline int differing_pixels(const Image& a, const Image& b, int tolerance = 0) {
  int count = 0;
  for (int y = 0; y < a.height; ++y) {
    for (int x = 0; x < a.width; ++x) {
      const glm::ivec3 gap = glm::abs(pixel(a, {x, y}) - pixel(b, {x, y}));
      count += std::max({gap.r, gap.g, gap.b}) > tolerance ? 1 : 0;
    }
  }
  return count;
}

class Rendering : public testing::Test {
 protected:
  Image draw() {
    renderer.draw(view, canvas.viewport());
    EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
    return canvas.read();
  }

  glm::ivec3 seen(const Image& image, const glm::vec3& point) const {
    return pixel(image, *view.camera.project(point, size));
  }

  frame::Body& add_red_box(const glm::vec3& position, float side) {
    return add_body(frame, position, {.model = box_model(glm::vec3(side)), .look = {.color = red}});
  }

  OffscreenContext context;
  Renderer renderer;
  Canvas canvas{size};
  frame::Frame frame;
  View view{.frame = &frame, .camera = {{0, 4, 6}, {0, 0, 0}}, .quality = Quality::low};
};

}  // namespace impactlab::render::fixture
