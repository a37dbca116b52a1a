#include "impactlab/record/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "impactlab/files/errors.hpp"

namespace impactlab::record {

Format format_of(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  if (extension == ".mp4") return Format::mp4;
  if (extension == ".webm") return Format::webm;
  if (extension == ".gif") return Format::gif;
  std::error_code ignored;
  const bool folder =
      !path.empty() && (!path.has_filename() || std::filesystem::is_directory(path, ignored));
  if (extension == ".png" || folder) return Format::png;
  throw files::InputError(
      fmt::format("cannot tell the format of '{}': end it with .mp4, .webm, .gif or .png, or with "
                  "/ for a folder of PNG files",
                  path.string()));
}

glm::ivec2 allowed_size(Format format, glm::ivec2 size) {
  return format == Format::mp4 ? (size + 1) / 2 * 2 : size;
}

std::unique_ptr<Sink> open_sink(const Output& output) {
  const Format format = format_of(output.path);
  if (format == Format::gif && output.fps > fastest_gif) {
    throw files::InputError(
        fmt::format("a GIF plays at {} frames/s at most, not {}", fastest_gif, output.fps));
  }
  if (output.sound && !can_have_sound(format))
    throw files::InputError("only an .mp4 or a .webm can have sound");
  return format == Format::png ? open_png_sequence(output.path) : open_video(output);
}

}  // namespace impactlab::record
