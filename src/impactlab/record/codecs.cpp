#include "impactlab/record/codecs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "impactlab/record/ffmpeg.hpp"

namespace impactlab::record {
namespace {

struct Codec {
  std::string name;
  std::vector<std::string> options;
  std::string drawback;
};

/// The best first.
std::vector<Codec> picture_codecs(const Output& output) {
  const bool live = output.live;
  // For those that cannot aim at a quality: 0.3 bits a pixel, and more for tiny pictures.
  const std::string bit_rate =
      fmt::format("{:.0f}", std::clamp(0.3 * output.size.x * output.size.y * output.fps, 1e6, 2e8));
  const std::string deadline = live ? "realtime" : "good";
  const std::string haste = live ? "8" : "4";
  if (format_of(output.path) == Format::mp4) {
    return {{"libx264", {"-preset", live ? "ultrafast" : "medium", "-crf", live ? "20" : "17"}},
            {"libopenh264", {"-b:v", bit_rate}, "it is H.264 all the same, but larger"},
            {"mpeg4", {"-q:v", "2"}, "browsers do not play that, but they do play a .webm"}};
  }
  return {{"libvpx-vp9",
           {"-crf", "27", "-b:v", "0", "-row-mt", "1", "-deadline", deadline, "-cpu-used", haste}},
          {"libvpx",
           {"-crf", "8", "-b:v", bit_rate, "-deadline", deadline, "-cpu-used", haste},
           "it is VP8, and larger"},
          {"libaom-av1",
           {"-crf", "27", "-b:v", "0", "-row-mt", "1", "-cpu-used", "8"},
           "it is AV1, which older players lack"}};
}

std::vector<Codec> sound_codecs(const Output& output) {
  if (format_of(output.path) == Format::mp4) return {{"aac", {"-b:a", "256k"}}};
  return {{"libopus", {"-b:a", "192k"}},
          {"libvorbis", {"-q:a", "7"}},
          {"opus", {"-b:a", "192k", "-strict", "experimental"}}};
}

const Codec& first_offered(const std::vector<Codec>& wanted, const std::string& listing,
                           const Output& output) {
  // One that will not list its encoders may have the first, and will say so if not.
  if (listing.find("Encoders:") == std::string::npos) return wanted.front();
  std::string names;
  for (const Codec& codec : wanted) {
    // A line has six flags, the name and a description.
    for (const char* flag : {".", "D"}) {
      if (listing.find(fmt::format("{} {} ", flag, codec.name)) != std::string::npos) return codec;
    }
    names += (names.empty() ? "" : " or ") + codec.name;
  }
  throw std::runtime_error(
      fmt::format("cannot write {}: this ffmpeg was built without an encoder for it. Install one "
                  "that has {}, or choose another format",
                  output.path.string(), names));
}

std::vector<std::string> arguments_of(const char* flag, const Codec& codec) {
  std::vector<std::string> arguments{flag, codec.name};
  arguments.insert(arguments.end(), codec.options.begin(), codec.options.end());
  return arguments;
}

}  // namespace

Codecs choose_codecs(const Output& output) {
  const std::string listing = Ffmpeg::ask("-encoders", output.path.string());
  const std::vector<Codec> wanted = picture_codecs(output);
  const Codec& picture = first_offered(wanted, listing, output);
  Codecs codecs{.picture = arguments_of("-c:v", picture)};
  if (output.sound)
    codecs.sound = arguments_of("-c:a", first_offered(sound_codecs(output), listing, output));
  if (!picture.drawback.empty()) {
    codecs.note = fmt::format("this ffmpeg has no {}, so {} made the video: {}",
                              wanted.front().name, picture.name, picture.drawback);
  }
  return codecs;
}

}  // namespace impactlab::record
