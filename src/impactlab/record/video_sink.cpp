#include <fmt/core.h>

#include <bit>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "impactlab/files/output_file.hpp"
#include "impactlab/record/codecs.hpp"
#include "impactlab/record/destination.hpp"
#include "impactlab/record/ffmpeg.hpp"
#include "impactlab/record/output.hpp"

namespace impactlab::record {
namespace {

using Arguments = std::vector<std::string>;

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Left alone, ffmpeg converts with the matrix of standard-definition television and tags nothing,
/// and players then guess another. Up to 7.0 it takes the tags from the options, and later from the
/// frames.
Arguments colors(bool live) {
  return {"-vf",
          fmt::format(
              "scale=out_color_matrix=bt709:out_range=tv:flags={},format=yuv420p,"
              "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1",
              live ? "bilinear" : "bicubic+accurate_rnd+full_chroma_inp"),
          "-colorspace",
          "bt709",
          "-color_primaries",
          "bt709",
          "-color_trc",
          "iec61966-2-1",
          "-color_range",
          "tv"};
}

Arguments container(Format format) {
  return format == Format::mp4 ? Arguments{"-movflags", "+faststart+write_colr", "-f", "mp4"}
                               : Arguments{"-f", "webm"};
}

class VideoSink : public Sink {
 public:
  explicit VideoSink(const Output& output)
      : path_(output.path),
        file_(writable_file(path_)),
        format_(format_of(path_)),
        workspace_(file_.parent_path(), path_),
        codecs_(format_ == Format::gif ? Codecs{} : choose_codecs(output)),
        ffmpeg_(input(output) + encoding(output.live), path_.string(), output.live) {
    if (output.sound) sound_.open(workspace_.path() / "sound", std::ios::binary);
  }

  void add(const render::Image& image) override { ffmpeg_.write(image.bytes); }

  void add_sound(std::span<const audio::Sample> samples) override {
    sound_.write(reinterpret_cast<const char*>(samples.data()),
                 static_cast<std::streamsize>(samples.size_bytes()));
    if (!sound_.flush())
      throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
  }

  std::string note() const override { return codecs_.note; }

  std::filesystem::path finish(bool whole) override {
    ffmpeg_.finish();
    if (!codecs_.sound.empty()) join_sound();
    if (format_ == Format::gif) {
      // An ordered dither stays put from frame to frame, where error diffusion would crawl.
      Ffmpeg(
          {"-i", url("frames"), "-f", "png_pipe", "-i", url("palette"), "-lavfi",
           "paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle", "-f", "gif", url("video")},
          path_.string())
          .finish();
    }
    std::filesystem::path name = whole ? path_ : files::partial_name(path_);
    publish(workspace_.path() / "video", whole ? file_ : name);
    return name;
  }

 private:
  /// The protocol keeps ffmpeg from reading anything into a dash or a colon of the path.
  std::string url(const char* name) const { return "file:" + (workspace_.path() / name).string(); }

  /// The pictures are copied as they are.
  void join_sound() {
    sound_.close();
    std::filesystem::rename(workspace_.path() / "video", workspace_.path() / "silent");
    const Arguments inputs{"-i",   url("silent"),
                           "-f",   std::endian::native == std::endian::little ? "f32le" : "f32be",
                           "-ar",  std::to_string(audio::sample_rate),
                           "-ac",  "2",
                           "-i",   url("sound"),
                           "-c:v", "copy"};
    Ffmpeg(inputs + codecs_.sound + container(format_) + Arguments{url("video")}, path_.string())
        .finish();
  }

  static Arguments input(const Output& output) {
    return {"-f",
            "rawvideo",
            "-pixel_format",
            "rgb0",
            "-video_size",
            fmt::format("{}x{}", output.size.x, output.size.y),
            "-framerate",
            fmt::format("{}", output.fps),
            "-i",
            "pipe:0"};
  }

  Arguments encoding(bool live) const {
    if (format_ != Format::gif)
      return colors(live) + codecs_.picture + container(format_) + Arguments{url("video")};
    // A GIF's palette depends on all of its frames, so they wait on disk rather than in memory.
    return {"-c:v",        "utvideo",     "-pix_fmt",
            "gbrp",        "-f",          "nut",
            url("frames"), "-vf",         "palettegen=stats_mode=full",
            "-c:v",        "png",         "-f",
            "image2pipe",  url("palette")};
  }

  std::filesystem::path path_;
  std::filesystem::path file_;
  Format format_;
  Workspace workspace_;
  Codecs codecs_;
  Ffmpeg ffmpeg_;
  std::ofstream sound_;
};

}  // namespace

std::unique_ptr<Sink> open_video(const Output& output) {
  return std::make_unique<VideoSink>(output);
}

}  // namespace impactlab::record
