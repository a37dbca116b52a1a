#include "impactlab/frame/art.hpp"

#include <stb_image.h>

#include <algorithm>
#include <limits>

namespace impactlab::frame {

std::optional<Pixels> decode_image(std::string_view bytes) {
  if (bytes.size() > static_cast<std::size_t>(std::numeric_limits<int>::max())) return std::nullopt;
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  Pixels pixels;
  int channels = 0;
  if (stbi_info_from_memory(data, size, &pixels.width, &pixels.height, &channels) == 0 ||
      std::max(pixels.width, pixels.height) > max_image_side)
    return std::nullopt;
  const std::unique_ptr<stbi_uc, void (*)(void*)> rgba(
      stbi_load_from_memory(data, size, &pixels.width, &pixels.height, &channels, 4),
      stbi_image_free);
  if (!rgba || pixels.width <= 0 || pixels.height <= 0) return std::nullopt;
  pixels.rgba.assign(rgba.get(), rgba.get() + std::size_t{4} * pixels.width * pixels.height);
  return pixels;
}

}  // namespace impactlab::frame
