#include <fmt/core.h>

#include "impactlab/files/output_file.hpp"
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
/// and players then guess another.
Arguments colors(bool live) {
  return {"-vf",
          fmt::format("scale=out_color_matrix=bt709:out_range=tv:flags={},format=yuv420p",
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

Arguments mp4(bool live) {
  return colors(live) + Arguments{"-c:v",      "libx264",
                                  "-preset",   live ? "ultrafast" : "medium",
                                  "-crf",      live ? "20" : "17",
                                  "-movflags", "+faststart+write_colr",
                                  "-f",        "mp4"};
}

Arguments webm(bool live) {
  return colors(live) +
         Arguments{"-c:v",      "libvpx-vp9",     "-crf", "27",        "-b:v",
                   "0",         "-row-mt",        "1",    "-deadline", live ? "realtime" : "good",
                   "-cpu-used", live ? "8" : "4", "-f",   "webm"};
}

class VideoSink : public Sink {
 public:
  explicit VideoSink(const Output& output)
      : path_(output.path),
        file_(writable_file(path_)),
        format_(format_of(path_)),
        workspace_(file_.parent_path(), path_),
        ffmpeg_(input(output) + encoding(output.live), path_.string(), output.live) {}

  void add(const render::Image& image) override { ffmpeg_.write(image.bytes); }

  std::filesystem::path finish(bool whole) override {
    ffmpeg_.finish();
    if (format_ == Format::gif) {
      // An ordered dither stays put from frame to frame, where error diffusion would crawl.
      Ffmpeg({"-i", url("frames"), "-f", "png_pipe", "-i", url("palette"), "-lavfi",
              "paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle", "-vsync", "passthrough",
              "-f", "gif", url("video")},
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
    if (format_ == Format::mp4) return mp4(live) + Arguments{url("video")};
    if (format_ == Format::webm) return webm(live) + Arguments{url("video")};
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
  Ffmpeg ffmpeg_;
};

}  // namespace

std::unique_ptr<Sink> open_video(const Output& output) {
  return std::make_unique<VideoSink>(output);
}

}  // namespace impactlab::record
