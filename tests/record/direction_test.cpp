#include <gmock/gmock.h>

#include <cmath>

#include "impactlab/files/errors.hpp"
#include "impactlab/record/director.hpp"
#include "impactlab/record/framing.hpp"
#include "impactlab/record/lettering.hpp"
#include "impactlab/record/recorder.hpp"

namespace impactlab::record {
namespace {

using testing::HasSubstr;

constexpr const char* falling_ball = R"(
duration = 1
[body.ground]
type = "static"
shape = "box"
size = [20, 1, 20]
position = [0, -0.5, 0]
[body.ball]
shape = "sphere"
radius = 0.05
position = [0, 3, 0]
velocity = [4, 0, 0]
)";

TEST(Pacing, ASteadySpeedGivesExactlyItsFrames) {
  for (const double duration : {0.5, 1.0, 2.37, 5.0}) {
    for (const double speed : {0.03, 0.25, 1.0, 3.0}) {
      for (const double fps : {10.0, 23.976, 60.0}) {
        const Pacing pacing(0, duration, fps, speed);
        EXPECT_EQ(pacing.frames(), std::llround(duration / speed * fps));
        EXPECT_NEAR(pacing.time_of(1), speed / fps, 1e-12);
      }
    }
  }
}

TEST(Pacing, ARampStretchesItsSpan) {
  const Pacing pacing(1, 4, 30, 1, {{.at = 2, .duration = 0.5, .speed = 0.1, .ease = 0}});
  EXPECT_EQ(pacing.frames(), 30 * (1 + 5) + 45);
  EXPECT_NEAR(pacing.time_of(30), 2, 1e-9);
  EXPECT_NEAR(pacing.time_of(180), 2.5, 1e-9);
}

TEST(Pacing, AnEasedRampNeverJerks) {
  const Pacing pacing(0, 3, 240, 1, {{.at = 1, .duration = 0.2, .speed = 0.05, .ease = 0.4}});
  for (std::int64_t frame = 2; frame < pacing.frames(); ++frame) {
    const double step = pacing.time_of(frame) - pacing.time_of(frame - 1);
    EXPECT_NEAR(step / (pacing.time_of(frame - 1) - pacing.time_of(frame - 2)), 1, 0.04);
    EXPECT_NEAR(step * 240 / pacing.speed_at(pacing.time_of(frame)), 1, 0.03);
  }
}

TEST(Pacing, ARampWaitsForItsEventAndSpeedReplacesIt) {
  const Footage footage = footage_of(scene::parse(std::string(falling_ball) + R"(
explosive = { fuse = 0.5 }
[ramp.blast]
from = "explode"
duration = 0.1
speed = 0.1
ease = 0
[ramp.never]
from = "stick"
)"));
  const Pacing pacing = pacing_of(footage, 10, std::nullopt);
  EXPECT_EQ(pacing.frames(), 19);
  EXPECT_EQ(pacing.speed_at(0.45), 1);
  EXPECT_EQ(pacing.speed_at(0.55), 0.1);
  EXPECT_EQ(pacing_of(footage, 10, 0.5).frames(), 20);
}

render::Camera camera_at(const Director& director, double time) {
  return director.camera({.time = time}, time);
}

TEST(Director, PassesThroughItsShotsSmoothlyAndRoundItsSubject) {
  const scene::Direction direction{.shots = {{.at = 3, .position = {{0, 1, -5}}, .fov = 60},
                                             {.at = 1, .position = {{5, 1, 0}}}}};
  const Director director(direction, {{0, 1, 5}, {0, 1, 0}, 40});
  EXPECT_LT(glm::distance(camera_at(director, 1).eye, {5, 1, 0}), 1e-4F);
  EXPECT_LT(glm::distance(camera_at(director, 9).eye, {0, 1, -5}), 1e-4F);
  for (int i = 1; i < 400; ++i) {
    const auto eye = [&](int step) { return camera_at(director, step / 100.0).eye; };
    EXPECT_LT(glm::length(eye(i + 1) - 2.0F * eye(i) + eye(i - 1)) * 1e4F, 45);  // m/s²
    EXPECT_NEAR(camera_at(director, i / 100.0).distance(), 5, 1e-4);
    EXPECT_NEAR(camera_at(director, i / 100.0).fov, 50, 10.001);
  }
}

TEST(Director, OrbitsAndCuts) {
  const scene::Direction direction{
      .shots = {{.orbit = 90}, {.at = 3, .position = {{0, 9, 1}}, .cut = true}}};
  const Director director(direction, {{0, 0, 2}, {0, 0, 0}});
  EXPECT_LT(glm::distance(camera_at(director, 1).eye, {2, 0, 0}), 1e-4F);
  EXPECT_LT(glm::distance(camera_at(director, 2.9999).eye, {-2, 0, 0}), 1e-3F);
  EXPECT_LT(glm::distance(camera_at(director, 3).eye, {0, 9, 1}), 1e-4F);
}

TEST(Director, KeepsAFastSubjectInThePictureAndStaysWhereItVanished) {
  const scene::Scene scene = scene::parse(std::string(falling_ball) + R"(
[action.gone]
at = 0.5
do = "remove"
body = "ball"
)",
                                          "scene", {{"body.ball.velocity", "[200, 0, 0]"}});
  Director director({.camera = {.follow = "ball"}}, {{0, 0, 4}, {0, 0, 0}});
  Take take = Take::simulated("", scene, {}, 1);
  const auto camera = [&](double time) {
    const frame::Frame frame =
        take.advance_to(time, [&](const frame::Frame& step) { director.see(step); });
    return director.camera(frame, time);
  };
  for (int i = 0; i < 100; ++i) EXPECT_NEAR(camera(i * 0.004).target.x, 200 * i * 0.004, 0.61);
  EXPECT_NEAR(camera(2).target.x, 100, 4);
}

TEST(Framing, ASceneWithNoCameraShowsTheFlightAndTheLanding) {
  const scene::Scene scene = scene::parse(falling_ball);
  Take take = Take::simulated("", scene, {}, 1);
  const render::Camera camera = opening_camera(scene, take.advance_to(0));
  EXPECT_LT(camera.distance(), 10);
  for (const double time : {0.0, 0.4, 0.78}) {
    const glm::vec2 pixel = *camera.project(*locate(take.advance_to(time), "ball"), {160, 90});
    EXPECT_EQ(pixel, glm::clamp(pixel, glm::vec2(0), glm::vec2(160, 90)));
  }
}

TEST(Captions, ShowKeysAsTheyChangeAndMeasures) {
  Take take = Take::simulated("", scene::parse(falling_ball),
                              {{30, 0.5, sim::SetParameter{"body.ball.friction", "0.25"}}}, 1);
  const auto read = [&](double time) {
    const frame::Frame frame = take.advance_to(time);
    return read_captions({{"Both", {"body.ball.friction", "bodies.ball.velocity.0"}}}, take.scene(),
                         frame)[0]
        .value;
  };
  EXPECT_EQ(read(0.4), "0.5, 4 m/s");
  EXPECT_EQ(read(0.6), "0.25, 4 m/s");
}

TEST(Direction, FaultsNameTheirLine) {
  const auto error = [](const char* tables) -> std::string {
    try {
      scene::parse(std::string(falling_ball) + tables, "a.toml");
    } catch (const files::InputError& thrown) {
      return thrown.what();
    }
    return "";
  };
  EXPECT_THAT(error("[shot.a]\nfollow = 'bal'"), HasSubstr("a.toml:14"));
  EXPECT_THAT(error("[ramp.a]\nspeed = 0"), HasSubstr("a.toml:14"));
  EXPECT_THAT(error("[video]\nfrom = 2\nto = 1"), HasSubstr("a.toml:15"));
  EXPECT_THAT(error("[video]\nplots = { A = 'metrics.nonsense' }"), HasSubstr("a.toml:14"));
  EXPECT_THAT(error("[video]\ncaptions = { A = 'body.ball.nonsense' }"), HasSubstr("a.toml:14"));
}

}  // namespace
}  // namespace impactlab::record
