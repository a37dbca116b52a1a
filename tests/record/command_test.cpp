#include <fmt/core.h>
#include <gmock/gmock.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <set>
#include <thread>

#include "audio/waveform.hpp"
#include "impactlab/record/live_capture.hpp"
#include "impactlab/render/offscreen.hpp"
#include "support/process.hpp"

namespace impactlab::record {
namespace {

namespace fs = std::filesystem;
using test::Arguments;
using test::Outcome;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr int width = 96;
constexpr int height = 64;
constexpr std::size_t frame_bytes = std::size_t{3} * width * height;

/// A red ball that crosses the picture at 2 m/s, 16 pixels to the metre.
constexpr const char* drifting_ball = R"(
duration = 1
[world]
gravity = [0, 0, 0]
step_hz = 30
[camera]
position = [0, 0, 20]
target = [0, 0, 0]
fov = 11.42
[video]
quality = "low"
[body.ball]
shape = "sphere"
radius = 0.7
color = [0.9, 0.1, 0.1]
position = [-1, 0, 0]
velocity = [2, 0, 0]
)";

std::string run_tool(const Arguments& command) {
  const Outcome outcome = test::Process(command).wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.errors, "");
  return outcome.output;
}

std::string probe(const std::string& file, const std::string& entries) {
  std::string values = run_tool({"ffprobe", "-v", "error", "-count_frames", "-show_entries",
                                 "stream=" + entries, "-of", "csv=p=0", "file:" + file});
  return values.substr(0, values.find('\n'));
}

/// RGB frames, decoded as the file's own colour tags say.
std::vector<std::string> decode(const std::string& file) {
  const std::string all = run_tool({"ffmpeg", "-v", "error", "-i", "file:" + file, "-vf",
                                    "scale=flags=accurate_rnd+full_chroma_int", "-f", "rawvideo",
                                    "-pix_fmt", "rgb24", "-"});
  std::vector<std::string> frames;
  for (std::size_t at = 0; at < all.size(); at += frame_bytes)
    frames.push_back(all.substr(at, frame_bytes));
  return frames;
}

test::Waveform sound_in(const std::string& file) {
  const std::string bytes =
      run_tool({"ffmpeg", "-v", "error", "-i", "file:" + file, "-ar", "48000", "-f", "f32le", "-"});
  test::Waveform wave;
  wave.samples.resize(bytes.size() / sizeof(audio::Sample));
  std::memcpy(static_cast<void*>(wave.samples.data()), bytes.data(),
              std::span(wave.samples).size_bytes());
  return wave;
}

int channel(const std::string& frame, int x, int y, int index) {
  return static_cast<unsigned char>(frame[3 * (y * width + x) + index]);
}

/// The mean column of the red pixels between two columns.
double ball_column(const std::string& frame, int from = 0, int to = width) {
  double sum = 0;
  double total = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = from; x < to; ++x) {
      const double red = std::clamp(channel(frame, x, y, 0) - channel(frame, x, y, 2), 0, 40);
      sum += red * (x + 0.5);
      total += red;
    }
  }
  return sum / total;
}

double mean_difference(const std::string& a, const std::string& b) {
  double sum = 0;
  for (std::size_t i = 0; i < frame_bytes; ++i)
    sum += std::abs(static_cast<unsigned char>(a[i]) - static_cast<unsigned char>(b[i]));
  return sum / frame_bytes;
}

class Record : public testing::Test {
 protected:
  Arguments command(const std::string& output, const Arguments& more = {}) const {
    Arguments all{test::program(), "record", source, "--output=" + output};
    all.insert(all.end(), more.begin(), more.end());
    if (std::ranges::count(more, "--size") == 0)
      all.insert(all.end(), {"--size", fmt::format("{}x{}", width, height)});
    return all;
  }

  Outcome run(const Arguments& arguments, Arguments environment = {}) const {
    environment.insert(environment.end(), {"DISPLAY", "WAYLAND_DISPLAY"});
    return test::Process(arguments, environment, out.path()).wait();
  }

  std::string record(const std::string& name, const Arguments& more = {}) const {
    const Outcome outcome = run(command(name, more));
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return out / name;
  }

  std::set<std::string> files(const std::string& folder = "") const {
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator(out.path() / folder))
      names.insert(entry.path().filename());
    return names;
  }

  /// Records over an earlier file with a script in ffmpeg's place, and expects that to survive.
  std::string errors_with_ffmpeg(const std::string& script) const {
    out.write("clip.mp4", "earlier");
    if (!script.empty())
      fs::permissions(in.write("ffmpeg", "#!/bin/sh\nPATH=/usr/bin:/bin\n" + script),
                      fs::perms::owner_all);
    const Outcome outcome =
        run(command("clip.mp4", {"--fps", "10"}), {"PATH=" + in.path().string()});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(files(), ElementsAre("clip.mp4"));
    EXPECT_EQ(test::read_file(out / "clip.mp4"), "earlier");
    return outcome.errors;
  }

  /// The environment of an ffmpeg that lists none of the encoders that match a pattern.
  Arguments lacking(const std::string& pattern) const {
    const std::string path = std::getenv("PATH");
    fs::permissions(in.write("ffmpeg", fmt::format(R"(#!/bin/sh
PATH='{}'
case "$*" in *-encoders) ffmpeg "$@" | grep -Ev '{}';; *) exec ffmpeg "$@";; esac
)",
                                                   path, pattern)),
                    fs::perms::owner_all);
    return {"PATH=" + in.path().string()};
  }

  test::ScratchFolder in;
  test::ScratchFolder out;
  std::string source = in.write("ball.toml", drifting_ball);
};

TEST_F(Record, EveryFormatHasItsFramesAndTheColoursOfTheStill) {
  const std::string still = decode(record("still.png", {"--at", "0.5"})).at(0);
  EXPECT_NEAR(ball_column(still), width / 2.0, 0.5);
  for (const auto& [name, codec] :
       {std::pair("a.mp4", "h264"), {"a.webm", "vp9"}, {"a.gif", "gif"}}) {
    const std::string file = record(name, {"--fps", "10", "--speed", "0.5"});
    EXPECT_EQ(probe(file, "codec_name,width,height,r_frame_rate,nb_read_frames"),
              fmt::format("{},96,64,10/1,20", codec));
    const std::string middle = decode(file).at(10);
    EXPECT_LT(mean_difference(middle, still), 3) << name;
    for (int i = 0; i < 3; ++i)
      EXPECT_NEAR(channel(middle, 44, 36, i), channel(still, 44, 36, i), 9) << name;
  }
  EXPECT_EQ(probe(out / "a.mp4", "pix_fmt,color_range,color_space,color_transfer,color_primaries"),
            "yuv420p,tv,bt709,iec61966-2-1,bt709");
  EXPECT_EQ(probe(out / "a.webm", "color_range,color_space,color_transfer,color_primaries"),
            "tv,bt709,iec61966-2-1,bt709");
  const std::string mp4 = test::read_file(out / "a.mp4");
  EXPECT_LT(mp4.find("moov"), mp4.find("mdat"));  // so that it plays while it loads
}

TEST_F(Record, SoundKeepsStepWithThePictureThroughARamp) {
  // The ball meets the wall at 0.5 s and blows up at 0.9 s, both about 20 m from the camera.
  source = in.write("heard.toml", drifting_ball + std::string(R"(explosive = { radius = 30 }
[body.wall]
type = "static"
size = [1, 4, 4]
position = [1.2, 0, 0]
[action.bang]
at = 0.9
do = "detonate"
body = "ball"
[ramp.slow]
at = 0.2
duration = 0.2
speed = 0.25
ease = 0
)"));
  const double delay = 20.0 / 343 + 0.2 / 0.25 - 0.2;
  for (const char* name : {"a.mp4", "a.webm"}) {
    SCOPED_TRACE(name);
    const test::Waveform wave =
        sound_in(record(name, {"--sound", "--fps", "5", "--duration", "1.4"}));
    EXPECT_NEAR(wave.duration(), 2, 0.03);
    EXPECT_NEAR(wave.part(0, 1.4).onset(), 0.5 + delay, 0.008);
    EXPECT_NEAR(wave.part(1.4, 2).onset() + 1.4, 0.9 + delay, 0.008);
    EXPECT_GT(wave.peak(), 0.5);
    EXPECT_LT(wave.peak(), 0.95);
  }
  EXPECT_EQ(probe(out / "a.mp4", "color_space,color_primaries,nb_read_frames"), "bt709,bt709,10");

  ASSERT_EQ(run({test::program(), "run", source, "--save-replay", in / "run.replay"}).status, 0);
  source = in / "run.replay";
  const Arguments range{"--sound", "--fps", "5", "--speed", "1", "--from", "0.4", "--to", "0.8"};
  EXPECT_NEAR(sound_in(record("b.mp4", range)).onset(), 0.1 + 20.0 / 343, 0.008);
}

TEST_F(Record, AnFfmpegWithoutTheUsualEncoderFallsBackOrSaysWhatItLacks) {
  const Outcome fallen = run(command("a.mp4", {"--fps", "4"}), lacking("264"));
  EXPECT_EQ(fallen.status, 0);
  EXPECT_THAT(fallen.errors, HasSubstr("no libx264, so mpeg4"));
  EXPECT_EQ(probe(out / "a.mp4", "codec_name,nb_read_frames"), "mpeg4,4");
  const Outcome refused = run(command("b.webm", {"--sound"}), lacking("opus|vorbis"));
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.errors, HasSubstr("libopus or libvorbis"));
  EXPECT_THAT(files(), ElementsAre("a.mp4"));
}

TEST_F(Record, AFrameHasItsShapeAndAShotWaitsForItsEvent) {
  for (const auto& [shape, size] : {std::pair("upright", "720,1280"), {"square", "720,720"}}) {
    ASSERT_EQ(run({test::program(), "record", source, "-o", "a.png", "--at", "0", "--frame", shape})
                  .status,
              0);
    EXPECT_EQ(probe(out / "a.png", "width,height"), size);
  }
  source = in.write("cued.toml", drifting_ball + std::string(R"([body.cap]
position = [0, 90, 0]
explosive = { radius = 1 }
[action.bang]
at = 0.7
do = "detonate"
body = "cap"
[shot.aside]
from = "explode"
at = -0.25
cut = true
position = [1, 0, 20]
target = [1, 0, 0]
[shot.never]
from = "hit"
)"));
  const Outcome outcome = run(command("frames/", {"--fps", "10", "--to", "0.6"}));
  EXPECT_THAT(outcome.errors, HasSubstr("shot 'never' is left out"));
  const std::vector<std::string> frames = decode(out / "frames/frame-%05d.png");
  EXPECT_NEAR(ball_column(frames.at(4)), width / 2.0 - 0.2 * 16, 1);
  EXPECT_NEAR(ball_column(frames.at(5)), width / 2.0 - 16, 1);
}

TEST_F(Record, SlowMotionIsSmoothBetweenSteps) {
  record("frames/", {"--fps", "30", "--speed", "0.25", "--duration", "0.2", "--set",
                     "body.ball.velocity=[12,0,0]"});
  const std::vector<std::string> frames = decode(out / "frames/frame-%05d.png");
  ASSERT_EQ(frames.size(), 24U);
  for (std::size_t i = 1; i < frames.size(); ++i) {
    EXPECT_NEAR(ball_column(frames[i]) - ball_column(frames[i - 1]), 12 * 0.25 / 30 * 16, 0.4);
  }
}

TEST_F(Record, SequencesAreNumberedAsAsked) {
  record("a%03d.png", {"--fps", "2"});
  record("100% b.png", {"--fps", "2"});
  record("c%d.png", {"--at", "0"});
  EXPECT_THAT(files(), ElementsAre("100% b-00000.png", "100% b-00001.png", "a000.png", "a001.png",
                                   "c%d.png"));
}

TEST_F(Record, AReplayShowsWhatItsSceneDoes) {
  const std::string direct = test::read_file(record("scene.png", {"--at", "0.71"}));
  ASSERT_EQ(run({test::program(), "run", source, "--save-replay", in / "run.replay"}).status, 0);
  source = in / "run.replay";
  EXPECT_TRUE(test::read_file(record("replay.png", {"--at", "0.71"})) == direct);
  EXPECT_EQ(probe(record("a.mp4", {"--fps", "12", "--title", "A title adds no frames"}),
                  "nb_read_frames"),
            "12");
}

TEST_F(Record, AComparisonIsSplit) {
  const std::string frame =
      decode(record("a.png", {"--at", "1", "--compare", "body.ball.velocity=[0,0,0],[2,0,0]"}))
          .at(0);
  EXPECT_LT(ball_column(frame, 0, width / 2), width / 4 - 4);
  EXPECT_GT(ball_column(frame, width / 2, width), 3 * width / 4 + 4);
}

TEST_F(Record, TextPlotsAndOverlaysShowWhenAskedFor) {
  const std::string plain = decode(record("a.png", {"--at", "0.5"})).at(0);
  for (const Arguments& more : std::vector<Arguments>{{"--title", "50% \"off\" ## é"},
                                                      {"--clock"},
                                                      {"--caption", "Mass=body.ball.radius"},
                                                      {"--plot", "bodies.ball.position.0"},
                                                      {"--overlay", "sleep"}}) {
    Arguments all = more;
    all.insert(all.end(), {"--at", "0.5"});
    EXPECT_GT(mean_difference(decode(record("a.png", all)).at(0), plain), 0.5) << more[0];
  }
}

TEST_F(Record, AwkwardNamesAndOddSizesWork) {
  fs::create_directory(out.path() / "-a: 100%d");
  for (const std::string name : {"-it's \"50%\": $x.mp4", "-a: 100%d/pipe:1.gif"}) {
    const std::string file = record(name, {"--fps", "3", "--size", "65x33"});
    EXPECT_EQ(probe(file, "width,height,nb_read_frames"),
              name.ends_with("mp4") ? "66,34,3" : "65,33,3");
  }
}

TEST_F(Record, BadUsageIsRefusedWithItsCause) {
  for (const auto& [arguments, cause] : std::vector<std::pair<Arguments, std::string>>{
           {command("a.avi"), ".mp4"},
           {command("a.mp4", {"--size", "100"}), "WIDTHxHEIGHT"},
           {command("a.mp4", {"--size", "9000x100"}), "4096"},
           {command("a.mp4", {"--at", "1"}), ".png"},
           {command("a.mp4", {"--speed", "0"}), "--speed"},
           {command("a.mp4", {"--from", "7"}), "ends at 1 s"},
           {command("a.mp4", {"--overlay", "nonsense"}), "contacts"},
           {command("a.gif", {"--sound"}), ".webm"},
           {command("a.mp4", {"--frame", "square"}), "--size"},
           {command("a.gif", {"--fps", "60"}), "50"}}) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }
  EXPECT_THAT(files(), ElementsAre());
}

TEST_F(Record, AFolderThatCannotBeWrittenIsNamed) {
  for (const std::string name : {"absent/a.mp4", "absent/a.png"}) {
    const Outcome outcome = run(command(name));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.errors, HasSubstr("cannot write " + name));
  }
}

TEST_F(Record, TroubleWithFfmpegLeavesTheEarlierFile) {
  EXPECT_THAT(errors_with_ffmpeg(""), HasSubstr("install ffmpeg"));
  EXPECT_THAT(errors_with_ffmpeg("echo 'Unknown encoder' >&2; exit 1"),
              HasSubstr("Unknown encoder"));
  EXPECT_THAT(errors_with_ffmpeg("head -c 30000 >/dev/null; kill -9 $$"),
              HasSubstr("ffmpeg was stopped"));
  EXPECT_THAT(errors_with_ffmpeg(
                  "cat >/dev/null; echo 'Error writing trailer: No space left on device' >&2"),
              HasSubstr("the disk is full"));
}

TEST_F(Record, AnInterruptionLeavesAPlayablePartialVideo) {
  out.write("clip.mp4", "earlier");
  test::Process process(command("clip.mp4", {"--duration", "100000"}), {}, out.path());
  const auto encoding_has_begun = [&] {
    return std::ranges::any_of(
        files(), [&](const std::string& name) { return fs::exists(out.path() / name / "video"); });
  };
  for (int i = 0; i < 6000 && !encoding_has_begun(); ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  process.send(SIGINT);
  const Outcome outcome = process.wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(files(), ElementsAre("clip.mp4", "clip.partial.mp4"));
  EXPECT_EQ(test::read_file(out / "clip.mp4"), "earlier");
  EXPECT_THAT(outcome.output, HasSubstr(fmt::format("clip.partial.mp4: {} frames",
                                                    decode(out / "clip.partial.mp4").size())));
}

TEST_F(Record, ALiveCaptureKeepsToTheWallClockThroughAResize) {
  const render::OffscreenContext context;
  LiveCapture capture({out / "live.mp4", {width, height}, 10, true});
  const auto show = [&](glm::ivec2 size, float red, double seconds) {
    const render::Canvas window(size);
    const glm::vec4 color{red, 0, 0, 1};
    glClearBufferfv(GL_COLOR, 0, &color.r);
    capture.grab(window.viewport(), seconds);
  };
  show({width, height}, 0.2F, 0);
  show({width, height}, 0, 0.01);  // too soon to be seen
  show({200, 100}, 0.8F, 0.7);
  capture.stop(1)->finish(true);
  const std::vector<std::string> frames = decode(out / "live.mp4");
  ASSERT_EQ(frames.size(), 10U);
  EXPECT_NEAR(channel(frames[6], 48, 32, 0), 51, 5);
  EXPECT_NEAR(channel(frames[7], 48, 32, 0), 204, 5);
  EXPECT_NEAR(channel(frames[7], 48, 1, 0), 0, 5);
}

}  // namespace
}  // namespace impactlab::record
