#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "impactlab/audio/signal.hpp"
#include "impactlab/render/canvas.hpp"

namespace impactlab::record {

enum class Format : std::uint8_t { mp4, webm, gif, png };

inline constexpr int shortest_side = 16;
inline constexpr int longest_side = 4096;
/// Browsers slow down a GIF whose frames are shorter than two hundredths of a second.
inline constexpr double fastest_gif = 50;

/// By the extension; a folder takes PNG files. Throws files::InputError for any other name.
Format format_of(const std::filesystem::path& path);

inline bool can_have_sound(Format format) {
  return format == Format::mp4 || format == Format::webm;
}

/// The nearest size that the format allows: H.264 needs even sides.
glm::ivec2 allowed_size(Format format, glm::ivec2 size);

struct Output {
  std::filesystem::path path;
  glm::ivec2 size{1280, 720};
  double fps = 60;
  bool live = false;   ///< Encodes as cheaply as it can, to leave the processor to the viewer.
  bool sound = false;  ///< Only for an MP4 or a WebM.
};

/// Takes pictures and makes files of them. Unless it is finished, it leaves nothing behind.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void add(const render::Image& image) = 0;
  /// For an output with sound. It may be called from another thread than `add`.
  virtual void add_sound(std::span<const audio::Sample> /*samples*/) {}
  /// What the user should know of how the file is made; usually nothing.
  virtual std::string note() const { return {}; }
  /// Returns where the result is. One that is not `whole` gets a name that says so.
  virtual std::filesystem::path finish(bool whole) = 0;
};

/// Throws files::InputError for what the format cannot do, and std::runtime_error if ffmpeg is
/// missing or the place cannot be written to.
std::unique_ptr<Sink> open_sink(const Output& output);
std::unique_ptr<Sink> open_video(const Output& output);
std::unique_ptr<Sink> open_png_sequence(const std::filesystem::path& path);

/// The bytes of a PNG file.
std::string to_png(const render::Image& image);

}  // namespace impactlab::record
