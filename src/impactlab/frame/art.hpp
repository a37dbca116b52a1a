#pragma once

#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The materials and textures of a user's mesh, in the terms of glTF 2.0.

namespace impactlab::frame {

/// A PNG or JPEG file, kept packed. Materials share it, so its address can key a cache.
struct Image {
  std::string name;
  std::string bytes;
};

/// Four bytes to a pixel, RGBA, with the top row first: the one at v = 0.
struct Pixels {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgba;
};

inline constexpr int max_image_side = 16384;

/// Nothing if the file is damaged, of an unknown kind, or has a side over `max_image_side`.
std::optional<Pixels> decode_image(std::string_view bytes);

std::string encode_png(const Pixels& pixels);

/// Judged by its header and its end, which is much quicker than decoding it.
bool is_whole_png_or_jpeg(std::string_view bytes);

enum class Wrap : std::uint8_t { repeat, clamp, mirror };

struct Texture {
  std::shared_ptr<const Image> image;  ///< Null if there is no texture.
  Wrap wrap_u = Wrap::repeat;
  Wrap wrap_v = Wrap::repeat;
  bool nearest = false;  ///< Magnified without smoothing.
};

enum class AlphaMode : std::uint8_t { opaque, mask, blend };

/// A metallic-roughness material. Factors are linear, and multiply their textures.
struct PbrMaterial {
  std::string name;
  glm::vec4 base_color{1};
  float metallic = 0;
  float roughness = 1;
  glm::vec3 emissive{0};
  Texture base_color_texture;          ///< sRGB, with alpha.
  Texture metallic_roughness_texture;  ///< Linear: roughness in green, metalness in blue.
  Texture normal_texture;              ///< Linear: red along +u, green along -v.
  Texture occlusion_texture;           ///< Linear, in red.
  Texture emissive_texture;            ///< sRGB.
  float normal_scale = 1;
  float occlusion_strength = 1;
  AlphaMode alpha_mode = AlphaMode::opaque;
  float alpha_cutoff = 0.5F;
  bool double_sided = false;
};

/// The five textures of a material, const or not.
auto textures_of(auto& material) {
  return std::array{&material.base_color_texture, &material.metallic_roughness_texture,
                    &material.normal_texture, &material.occlusion_texture,
                    &material.emissive_texture};
}

inline bool has_textures(const PbrMaterial& material) {
  return std::ranges::any_of(textures_of(material),
                             [](const Texture* texture) { return texture->image != nullptr; });
}

/// A run of a model's indices that has one material.
struct Section {
  std::uint32_t first_index = 0;
  std::uint32_t index_count = 0;
  /// Null where the body's look applies, as on the faces that breaking laid bare.
  std::shared_ptr<const PbrMaterial> material;
};

}  // namespace impactlab::frame
