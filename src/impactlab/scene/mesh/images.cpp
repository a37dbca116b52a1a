#include <fmt/core.h>

#include <map>

#include "impactlab/scene/mesh/reading.hpp"

namespace impactlab::scene::mesh {
namespace {

using ImagePointer = std::shared_ptr<const frame::Image>;

/// Throws std::runtime_error with the cause.
frame::Image load_image(frame::Image image, const std::filesystem::path& folder, MeshFile& file) {
  if (image.bytes.empty()) {
    const auto path = locate(folder, image.name);
    if (!path) throw std::runtime_error("is missing");
    file.companions.push_back(path->string());
    image = {path->stem().string(), read_bytes(*path)};
  }
  if (frame::is_whole_png_or_jpeg(image.bytes)) return image;
  const std::optional<frame::Pixels> pixels = frame::decode_image(image.bytes);
  if (!pixels) {
    throw std::runtime_error(
        fmt::format("is not a whole PNG, JPEG, TGA, BMP or PSD file of at most {} pixels a side",
                    frame::max_image_side));
  }
  return {image.name, frame::encode_png(*pixels)};
}

}  // namespace

void load_images(MeshFile& file, const std::filesystem::path& folder) {
  std::map<ImagePointer, ImagePointer> loaded;
  for (auto& shared : file.materials) {
    frame::PbrMaterial material = *shared;
    for (frame::Texture* texture : frame::textures_of(material)) {
      if (!texture->image) continue;
      const auto [entry, is_new] = loaded.try_emplace(texture->image);
      try {
        if (is_new)
          entry->second = std::make_shared<frame::Image>(load_image(*entry->first, folder, file));
      } catch (const std::runtime_error& error) {
        file.warnings.push_back(
            fmt::format("the texture '{}' {}", entry->first->name, error.what()));
      }
      // These factors are usually 1 beside a texture, which alone would be a glowing mirror.
      if (!entry->second && texture == &material.emissive_texture) material.emissive = {};
      if (!entry->second && texture == &material.metallic_roughness_texture) material.metallic = 0;
      texture->image = entry->second;
    }
    shared = std::make_shared<const frame::PbrMaterial>(std::move(material));
  }
}

}  // namespace impactlab::scene::mesh
