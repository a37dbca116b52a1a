#include <gmock/gmock.h>

#include <numbers>

#include "impactlab/frame/measure.hpp"

namespace impactlab::frame {
namespace {

Frame frame_with(double time, const Pose& pose) {
  static const auto info =
      std::make_shared<const BodyInfo>(BodyInfo{.name = "bar", .center_of_mass = {1, 0, 0}});
  return {.time = time, .bodies = {{.id = 3, .info = info, .pose = pose, .velocity = {3, 4, 0}}}};
}

TEST(Blend, TheCentreOfMassMovesStraightWhileTheBodyTurns) {
  const glm::quat quarter = glm::angleAxis(std::numbers::pi_v<float> / 2, glm::vec3(0, 0, 1));
  const Frame middle = blend(frame_with(1, {}), frame_with(2, {{3, -1, 0}, quarter}), 0.5);
  EXPECT_EQ(middle.time, 1.5);
  EXPECT_LT(glm::distance(middle.bodies[0].center_of_mass(), {2, 0, 0}), 1e-6);
  EXPECT_NEAR(glm::angle(middle.bodies[0].pose.orientation), std::numbers::pi / 4, 1e-6);
}

TEST(Measure, FollowsAPathToOneNumber) {
  const Frame frame = frame_with(0, {.position = {0, 7, 0}});
  EXPECT_EQ(Measure("bodies.bar.position.1").read(frame), 7);
  EXPECT_EQ(Measure("bodies.bar.speed").read(frame), 5);
  EXPECT_EQ(Measure("bodies.bar.speed").unit(), "m/s");
  EXPECT_EQ(Measure("bodies.other.speed").read(frame), std::nullopt);
}

TEST(Measure, SaysWhyAPathLeadsNowhere) {
  for (const auto& [path, cause] : {std::pair{"bodies.bar.sped", "choose from position"},
                                    {"bodies.bar.position", "needs a component"},
                                    {"bodies.bar.position.3", "from .0 to .2"},
                                    {"metrics.energy.0", "no components"},
                                    {"body.bar.speed", "must start with"}}) {
    const std::string text = path;
    EXPECT_THAT([&] { return Measure(text); },
                testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace impactlab::frame
