// The Record page's lanes and preview, and the viewer's sound.
#include <gmock/gmock.h>

#include <cstring>

#include "audio/waveform.hpp"
#include "ui/desktop.hpp"

namespace impactlab::test {
namespace {

const std::string filmed = R"(extends = "_yard"
duration = 4
body.crate = { size = [0.5, 0.5, 0.5], mass = 5, position = [-2, 1.5, 0], material = "wood" }
camera = { position = [0, 2, 5], target = [0, 0.8, 0] }
shot.side = { at = 1, position = [5, 2, 0] }
ramp.slow = { at = 2, duration = 0.5 }
)";

double changed_to(const Json& state, const std::string& key) {
  return std::stod(state.at("changes").at(key).get<std::string>());
}

TEST(Directing, KeysAreDraggedAlongTheTimelineAndPreviewedInTheVideosFrame) {
  Desktop desktop;
  desktop.open({desktop.folder.write("filmed.toml", filmed), "--paused"});
  desktop.click("page Record");
  // The shot is at 1 s, and the middle of the ramp at 2.25 s.
  desktop.drag_towards("Shot side", "Ramp slow", 0.4);
  EXPECT_NEAR(changed_to(desktop.settled(), "shot.side.at"), 1.5, 0.03);
  desktop.drag_towards("Ramp slow", "Shot side", 1);
  EXPECT_NEAR(changed_to(desktop.settled(), "ramp.slow.at"), 1.25, 0.04);
  desktop.drag("Ramp slow end", 60, 0);
  EXPECT_GT(changed_to(desktop.settled(), "ramp.slow.duration"), 0.7);
  desktop.key("ctrl+z");
  desktop.key("ctrl+z");
  EXPECT_EQ(desktop.settled()["changes"].size(), 1U);

  desktop.click("Shot side");
  Json state = desktop.settled();
  EXPECT_NEAR(state["time"].get<double>(), 1.5, 0.03);
  EXPECT_NEAR(state["camera"]["eye"][0].get<double>(), 5, 0.01);
  desktop.key("v");
  desktop.key("Home");
  state = desktop.settled();
  EXPECT_NEAR(state["camera"]["eye"][2].get<double>(), 5, 0.01);
  const Json& picture = state["controls"]["picture"];
  EXPECT_NEAR(picture[2].get<double>() / picture[3].get<double>(), 16.0 / 9, 0.01);
}

/// What the viewer plays of the crate's fall, through OpenAL's driver that writes a file.
Waveform played_in_viewer(Desktop& desktop, const std::string& first_key) {
  desktop.folder.write(".alsoftrc",
                       "drivers = wave\nchannels = stereo\nsample-type = float32\n"
                       "frequency = 48000\n[wave]\nfile = heard.wav\n");
  desktop.open({desktop.folder.write("filmed.toml", filmed), "--paused"});
  if (!first_key.empty()) desktop.key(first_key);
  desktop.key("space");
  desktop.until("the crate to lie still", [](const Json& state) { return state["time"] > 2; });
  desktop.key("ctrl+q");
  EXPECT_EQ(desktop.wait_for_exit().status, 0);
  const std::string file = read_file(desktop.folder / "heard.wav");
  const std::string_view bytes = std::string_view(file).substr(file.find("data") + 8);
  Waveform wave;
  wave.samples.resize(bytes.size() / sizeof(audio::Sample));
  std::memcpy(static_cast<void*>(wave.samples.data()), bytes.data(),
              std::span(wave.samples).size_bytes());
  return wave;
}

TEST(ViewerSound, IsHeardFromItsSideUnlessMuted) {
  Desktop desktop;
  const Waveform heard = played_in_viewer(desktop, "");
  EXPECT_GT(heard.peak(), 0.1);
  EXPECT_GT(heard.levels().x, 1.3 * heard.levels().y);
  EXPECT_LT(played_in_viewer(desktop, "m").peak(), 1e-3);
  EXPECT_THAT(read_file(desktop.folder / "config/impactlab/viewer.json"),
              testing::HasSubstr("\"muted\": true"));
}

TEST(ViewerSound, IsAbsentWithoutADevice) {
  Desktop desktop;
  desktop.folder.write(".alsoftrc", "drivers = wave\n");  // with no file to write
  desktop.open({desktop.folder.write("filmed.toml", filmed)});
  desktop.until("the crate to land", [](const Json& state) { return state["time"] > 1; });
  EXPECT_FALSE(desktop.settled()["controls"].contains("Mute"));
  desktop.key("ctrl+q");
  const Outcome outcome = desktop.wait_for_exit();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.errors, "");
}

}  // namespace
}  // namespace impactlab::test
