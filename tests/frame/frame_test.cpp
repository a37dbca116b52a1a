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

TEST(Bodies, AFramesOwnReplaceAndFollowThoseOfItsBackdrop) {
  const auto body = [](BodyId id, float x) {
    return Body{id, std::make_shared<BodyInfo>(BodyInfo{std::to_string(id)}), {{x, 0, 0}}};
  };
  const auto backdrop = std::make_shared<Backdrop>(std::vector{body(0, 0), body(2, 0), body(5, 0)});
  const Frame earlier{.bodies = {backdrop, {}}};
  const Frame later{.bodies = {backdrop, {body(2, 4), body(6, 8)}}};
  const std::vector expected{std::pair(0U, 0.0F), {2, 4}, {5, 0}, {6, 8}};
  ASSERT_EQ(later.bodies.size(), expected.size());
  std::size_t index = 0;
  for (const Body& each : later.bodies) {
    EXPECT_EQ(std::pair(each.id, each.pose.position.x), expected.at(index));
    EXPECT_EQ(&later.bodies[index++], &each);
    EXPECT_EQ(later.find(each.id), &each);
    EXPECT_EQ(later.find(each.info->name), &each);
  }
  EXPECT_EQ(index, expected.size());
  EXPECT_EQ(earlier.find("6"), nullptr);
  EXPECT_EQ(blend(earlier, later, 0.25).find("2")->pose.position.x, 1);

  // The body has come to rest in a new backdrop.
  const Frame last{.bodies = {std::make_shared<Backdrop>(std::vector{body(2, 8)}), {}}};
  EXPECT_EQ(blend(later, last, 0.25).find("2")->pose.position.x, 5);
}

}  // namespace
}  // namespace impactlab::frame
