#include <glm/gtc/color_space.hpp>

#include <algorithm>

#include "impactlab/exchange/bake/document.hpp"
#include "impactlab/files/text.hpp"
#include "impactlab/render/palette.hpp"

namespace impactlab::exchange::gltf {
namespace {

double unit_share(float value) {
  return std::isfinite(value) ? std::clamp(value, 0.0F, 1.0F) : 0;
}

/// The nearest that plain factors come to one of the lab's procedural materials.
frame::PbrMaterial material_of_look(const Appearance& appearance, bool inner) {
  using enum frame::Material;
  const auto& [red, green, blue] = appearance.color;
  glm::vec3 color(red, green, blue);
  // Fresh wood is paler and yellower than its weathered outside, and all else is dustier.
  if (inner)
    color = glm::mix(
        color, appearance.kind == wood ? glm::vec3(0.9F, 0.76F, 0.54F) : glm::vec3(0.75F), 0.45F);
  frame::PbrMaterial material{.name = appearance.source + (inner ? " inner" : ""),
                              .base_color = {glm::convertSRGBToLinear(color), 1},
                              .roughness = 0.9F};
  if (appearance.kind == metal) material.metallic = 1;
  if (!inner && (appearance.kind == metal || appearance.kind == plastic)) material.roughness = 0.4F;
  if (!inner && (appearance.kind == wood || appearance.kind == grenade)) material.roughness = 0.6F;
  if (appearance.kind == glass) {
    material.roughness = inner ? 0.3F : 0.05F;
    material.base_color.a = inner ? 0.7F : 0.3F;
    material.alpha_mode = frame::AlphaMode::blend;
  }
  return material;
}

int wrap_code(frame::Wrap wrap) {
  if (wrap == frame::Wrap::clamp) return TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE;
  return wrap == frame::Wrap::mirror ? TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT
                                     : TINYGLTF_TEXTURE_WRAP_REPEAT;
}

/// Its place in the list, where it is added unless an equal one is there.
template <class T>
int place_in(std::vector<T>& list, T item) {
  const auto place = std::ranges::find(list, item) - list.begin();
  if (place == std::ssize(list)) list.push_back(std::move(item));
  return static_cast<int>(place);
}

}  // namespace

Appearance Appearance::of(const frame::Body& body) {
  const glm::vec3 color = render::color_of(body);
  return {
      body.info->model, body.info->look.material, {color.r, color.g, color.b}, body.info->source};
}

int Document::add_texture(const frame::Texture& texture) {
  if (!texture.image || !frame::is_whole_png_or_jpeg(texture.image->bytes)) return -1;
  // The key lives as long as `materials_` holds its material.
  const std::string_view bytes = texture.image->bytes;
  const auto [known, is_new] = images_.try_emplace(bytes, model_.images.size());
  if (is_new) {
    tinygltf::Image& image = model_.images.emplace_back();
    image.name = files::valid_utf8(texture.image->name);
    image.mimeType = bytes.substr(1, 3) == "PNG" ? "image/png" : "image/jpeg";
    image.bufferView =
        add_view({reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()});
  }
  tinygltf::Sampler sampler;
  sampler.wrapS = wrap_code(texture.wrap_u);
  sampler.wrapT = wrap_code(texture.wrap_v);
  sampler.magFilter =
      texture.nearest ? TINYGLTF_TEXTURE_FILTER_NEAREST : TINYGLTF_TEXTURE_FILTER_LINEAR;
  sampler.minFilter = TINYGLTF_TEXTURE_FILTER_LINEAR_MIPMAP_LINEAR;
  tinygltf::Texture made;
  made.source = known->second;
  made.sampler = place_in(model_.samplers, std::move(sampler));
  return place_in(model_.textures, std::move(made));
}

int Document::add_material(const std::shared_ptr<const frame::PbrMaterial>& material) {
  const auto [known, is_new] = materials_.try_emplace(material);
  if (!is_new) return known->second;
  tinygltf::Material made;
  made.name = material->name.empty() ? "material" : files::valid_utf8(material->name);
  tinygltf::PbrMetallicRoughness& pbr = made.pbrMetallicRoughness;
  for (int channel = 0; channel < 4; ++channel)
    pbr.baseColorFactor[channel] = unit_share(material->base_color[channel]);
  const glm::vec3& glow = material->emissive;
  made.emissiveFactor = {unit_share(glow.r), unit_share(glow.g), unit_share(glow.b)};
  pbr.metallicFactor = unit_share(material->metallic);
  pbr.roughnessFactor = unit_share(material->roughness);
  pbr.baseColorTexture.index = add_texture(material->base_color_texture);
  pbr.metallicRoughnessTexture.index = add_texture(material->metallic_roughness_texture);
  made.normalTexture.index = add_texture(material->normal_texture);
  made.normalTexture.scale = material->normal_scale;
  made.occlusionTexture.index = add_texture(material->occlusion_texture);
  made.occlusionTexture.strength = unit_share(material->occlusion_strength);
  made.emissiveTexture.index = add_texture(material->emissive_texture);
  made.doubleSided = material->double_sided;
  if (material->alpha_mode == frame::AlphaMode::blend) made.alphaMode = "BLEND";
  if (material->alpha_mode == frame::AlphaMode::mask) {
    made.alphaMode = "MASK";
    made.alphaCutoff = unit_share(material->alpha_cutoff);
  }
  // A file that was read twice gives equal materials.
  if (frame::has_textures(*material))
    return known->second = place_in(model_.materials, std::move(made));
  model_.materials.push_back(std::move(made));
  return known->second = static_cast<int>(model_.materials.size()) - 1;
}

int Document::add_look(const Appearance& appearance, bool inner) {
  const auto [known, is_new] =
      looks_.try_emplace({appearance.source, appearance.kind, appearance.color, inner});
  if (is_new) {
    known->second = add_material(
        std::make_shared<const frame::PbrMaterial>(material_of_look(appearance, inner)));
  }
  return known->second;
}

}  // namespace impactlab::exchange::gltf
