#include <gtest/gtest.h>

#include "impactlab/geometry/random.hpp"
#include "impactlab/render/annotations.hpp"
#include "impactlab/render/drawn_mesh.hpp"
#include "render/stage.hpp"

namespace impactlab::render {
namespace {

TEST(Camera, RaysProjectionAndMatricesAgree) {
  geometry::Random random(1);
  const glm::vec2 size{800, 450};
  for (int trial = 0; trial < 200; ++trial) {
    const Camera camera{random.direction() * 10.0, random.in_ball(),
                        static_cast<float>(random.uniform(10, 100))};
    const glm::vec2 pixel = glm::vec2(random.uniform(), random.uniform()) * size;
    const CameraRay ray = camera.ray(pixel, size);
    const glm::vec3 point = ray.origin + 7.0F * ray.direction;
    EXPECT_LT(glm::distance(*camera.project(point, size), pixel), 0.02F);
    const glm::vec4 clip = camera.projection(size.x / size.y) * camera.view() * glm::vec4(point, 1);
    EXPECT_LT(glm::distance((glm::vec2(clip.x, -clip.y) / clip.w + 1.0F) * size / 2.0F, pixel),
              0.02F);
    EXPECT_FALSE(camera.project(ray.origin - ray.direction, size));
  }
}

TEST(Camera, LooksStraightDown) {
  const Camera camera{{0, 5, 0}, {0, 0, 0}, 90};
  EXPECT_LT(glm::distance(*camera.project({5, 0, 0}, {100, 100}), glm::vec2(100, 50)), 0.01F);
}

TEST(Camera, ANarrowViewKeepsTheSides) {
  const Camera camera{{0, 0, 3}, {0, 0, 0}, 90};
  EXPECT_NEAR(camera.fitted(0.5F).project({3, 0, 0}, {100, 200})->x, 100, 0.01);
  EXPECT_EQ(camera.fitted(2), camera);
}

class Trail : public testing::Test {
 protected:
  static glm::vec3 parabola(double time) {
    return glm::dvec3(5 * time, 10 * time - 4.905 * time * time, 0);
  }

  void fly(int from_step, int to_step) {
    for (int step = from_step; step <= to_step; ++step) {
      frame.time = step / 1000.0;
      frame.projectiles = {{.info = info, .position = parabola(frame.time)}};
      trails.add(frame);
    }
  }

  Sketch drawn_at(double time) {
    frame.time = time;
    Sketch sketch;
    trails.draw(frame, std::nullopt, sketch);
    return sketch;
  }

  std::shared_ptr<frame::ProjectileInfo> info = std::make_shared<frame::ProjectileInfo>();
  frame::Frame frame;
  Trails trails;
};

TEST_F(Trail, FollowsThePathInFewPointsAndEndsAtTheShownTime) {
  fly(0, 2000);
  const Sketch sketch = drawn_at(1.234);
  EXPECT_LT(sketch.strokes().size(), 100U);
  for (const Sketch::Stroke& stroke : sketch.strokes()) {
    const glm::vec3 middle = (stroke.from + stroke.to) / 2.0F;
    EXPECT_NEAR(middle.y, parabola(middle.x / 5).y, 0.005);
  }
  EXPECT_LT(glm::distance(sketch.strokes().back().to, parabola(1.234)), 0.005F);
}

TEST_F(Trail, ARewindForgetsTheFuture) {
  fly(0, 2000);
  fly(500, 600);
  EXPECT_LT(glm::distance(drawn_at(2).strokes().back().to, parabola(0.6)), 1e-4F);
}

TEST(Joints, AHingesFanSpansItsLimits) {
  const frame::Joint hinge{.name = "hinge",
                           .type = frame::JointType::hinge,
                           .angular_low = {0.2F, 0, 0},
                           .angular_high = {1.3F, 0, 0}};
  Sketch sketch;
  sketch_joint({}, hinge, 1, sketch);
  float low = 9;
  float high = -9;
  for (const Sketch::Stroke& stroke : sketch.strokes()) {
    if (glm::length(stroke.to) < 0.99F) continue;
    low = std::min(low, std::atan2(stroke.to.z, stroke.to.y));
    high = std::max(high, std::atan2(stroke.to.z, stroke.to.y));
  }
  EXPECT_NEAR(low, 0.2, 1e-5);
  EXPECT_NEAR(high, 1.3, 1e-5);
}

TEST(Joints, ALinkTurnsFromGreenToRedWithItsLoad) {
  Sketch sketch;
  sketch_link({}, {.load = 0}, sketch);
  sketch_link({}, {.load = 1.5F}, sketch);
  EXPECT_GT(sketch.strokes().front().color.g, 2 * sketch.strokes().front().color.r);
  EXPECT_GT(sketch.strokes().back().color.r, 2 * sketch.strokes().back().color.g);
}

TEST(Dressing, ABevelledBoxIsClosedAndNearlyWhole) {
  const DrawnMesh mesh = dress(*test::box_model({1, 2, 0.5F}), Dressing::bevelled);
  float volume = 0;
  for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
    const auto corner = [&](int k) { return mesh.vertices[mesh.indices[i + k]].position + 3.0F; };
    volume += glm::dot(corner(0), glm::cross(corner(1), corner(2))) / 6;
  }
  EXPECT_LT(volume, 1);
  EXPECT_GT(volume, 0.998);
}

TEST(Dressing, AGrenadeFillsItsBounds) {
  const glm::vec3 half{0.03F, 0.055F, 0.03F};
  glm::vec3 low{1};
  glm::vec3 high{-1};
  for (const DrawnVertex& vertex : grenade_mesh(-half, half).vertices) {
    low = glm::min(low, vertex.position);
    high = glm::max(high, vertex.position);
  }
  EXPECT_LT(glm::distance(low, -half), 0.003F);
  EXPECT_LT(glm::distance(high, half), 0.003F);
}

}  // namespace
}  // namespace impactlab::render
