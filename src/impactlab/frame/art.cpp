#include "impactlab/frame/art.hpp"

#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <limits>

namespace impactlab::frame {
namespace {

bool has_usable_header(std::string_view bytes) {
  int width = 0;
  int height = 0;
  int channels = 0;
  return bytes.size() <= static_cast<std::size_t>(std::numeric_limits<int>::max()) &&
         stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()),
                               static_cast<int>(bytes.size()), &width, &height, &channels) != 0 &&
         std::max(width, height) <= max_image_side;
}

}  // namespace

std::optional<Pixels> decode_image(std::string_view bytes) {
  if (!has_usable_header(bytes)) return std::nullopt;
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  Pixels pixels;
  int channels = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> rgba(
      stbi_load_from_memory(data, size, &pixels.width, &pixels.height, &channels, 4),
      stbi_image_free);
  if (!rgba || pixels.width <= 0 || pixels.height <= 0) return std::nullopt;
  pixels.rgba.assign(rgba.get(), rgba.get() + std::size_t{4} * pixels.width * pixels.height);
  return pixels;
}

std::string encode_png(const Pixels& pixels) {
  std::string bytes;
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
  };
  stbi_write_png_to_func(append, &bytes, pixels.width, pixels.height, 4, pixels.rgba.data(), 0);
  return bytes;
}

bool is_whole_png_or_jpeg(std::string_view bytes) {
  return ((bytes.starts_with("\x89PNG") && bytes.ends_with("IEND\xAE\x42\x60\x82")) ||
          (bytes.starts_with("\xFF\xD8") && bytes.ends_with("\xFF\xD9"))) &&
         has_usable_header(bytes);
}

}  // namespace impactlab::frame
