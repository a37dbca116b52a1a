#include "impactlab/scene/scenery.hpp"

#include <gmock/gmock.h>

#include "impactlab/files/errors.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/writer.hpp"

namespace impactlab::scene {
namespace {

TEST(Scenery, IsWrittenAndReadBack) {
  const frame::Scenery scenery = parse(write(parse(R"(
    look = { preset = "dusk", place = "none", fog = 3 }
    light.torch = { body = "ball", direction = [0, 0, -1] }
    body.ball = {}
  )")))
                                     .scenery;
  EXPECT_EQ(scenery.preset, frame::Scenery::Preset::dusk);
  EXPECT_EQ(scenery.place, frame::Scenery::Place::none);
  EXPECT_EQ(scenery.fog, 3);
  EXPECT_FALSE(scenery.clouds);
  EXPECT_EQ(scenery.lamps.at(0).body, "ball");
}

TEST(Scenery, ActionsChangeItInOrderOfTime) {
  const Scene scene = parse(R"(
    action.later = { at = 2, do = "set", key = "look.exposure", value = -2 }
    action.sooner = { at = 1, do = "set", key = "look.exposure", value = -1 }
  )");
  for (const int second : {0, 1, 2}) EXPECT_EQ(scenery_at(scene, second + 0.5).exposure, -second);
}

TEST(Scenery, BadLightsAreRefused) {
  const auto refuses = [](const std::string& text, const char* cause) {
    EXPECT_THAT([&] { parse(text); },
                testing::ThrowsMessage<files::InputError>(testing::HasSubstr(cause)));
  };
  refuses("light.a.body = 'nothing'", "light.a.body");
  refuses("light.a.direction = [0, 0, 0]", "must not be zero");
  std::string nine;
  for (int i = 0; i < 9; ++i) nine += "[light.n" + std::to_string(i) + "]\n";
  refuses(nine, "8 lights");
}

}  // namespace
}  // namespace impactlab::scene
