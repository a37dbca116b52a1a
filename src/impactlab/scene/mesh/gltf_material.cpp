#include <fmt/core.h>

#include "impactlab/scene/mesh/gltf_document.hpp"

namespace impactlab::scene::mesh {
namespace {

template <int Width>
glm::vec<Width, float> vector_in(const Json& object, const char* key, float otherwise) {
  glm::vec<Width, float> value(otherwise);
  for (int axis = 0; axis < Width && object.contains(key); ++axis)
    value[axis] = object[key].at(axis);
  return value;
}

frame::Wrap wrap_in(const Json& sampler, const char* key) {
  const int code = sampler.value(key, 0);
  if (code == 33071) return frame::Wrap::clamp;
  return code == 33648 ? frame::Wrap::mirror : frame::Wrap::repeat;
}

/// A model has one set of texture coordinates, which is that of a material's first texture.
class TextureReader {
 public:
  TextureReader(GltfDocument& document, GltfMaterial& result, std::vector<std::string>& warnings)
      : document_(document), result_(result), warnings_(warnings) {}

  frame::Texture operator()(const Json& owner, const char* key) {
    if (!owner.contains(key)) return {};
    const Json& use = owner[key];
    const Json& texture = document_.item("textures", use.at("index"));
    if (!texture.contains("source")) return leave_out(key, "it is not a PNG or JPEG image");

    const Json& mapping = member(member(use, "extensions"), "KHR_texture_transform");
    const int set = mapping.value("texCoord", use.value("texCoord", 0));
    const glm::vec2 scale = vector_in<2>(mapping, "scale", 1);
    const float angle = mapping.value("rotation", 0.0F);
    const glm::mat3 transform(glm::vec3(std::cos(angle), -std::sin(angle), 0) * scale.x,
                              glm::vec3(std::sin(angle), std::cos(angle), 0) * scale.y,
                              glm::vec3(vector_in<2>(mapping, "offset", 0), 1));
    if (std::exchange(is_first_, false)) {
      result_.uv_set = set;
      result_.uv_transform = transform;
    } else if (set != result_.uv_set || transform != result_.uv_transform) {
      return leave_out(key, "its coordinates are not those of the material's first texture");
    }
    const Json sampler = texture.contains("sampler")
                             ? document_.item("samplers", texture["sampler"])
                             : Json::object();
    return {document_.image(texture["source"]), wrap_in(sampler, "wrapS"),
            wrap_in(sampler, "wrapT"), sampler.value("magFilter", 0) == 9728};
  }

 private:
  frame::Texture leave_out(std::string_view key, std::string_view cause) {
    warnings_.push_back(fmt::format("the {} of the material '{}' is not used: {}", key,
                                    result_.material.name, cause));
    if (key == "emissiveTexture") result_.material.emissive = {};
    if (key == "metallicRoughnessTexture") result_.material.metallic = 0;
    return {};
  }

  GltfDocument& document_;
  GltfMaterial& result_;
  std::vector<std::string>& warnings_;
  bool is_first_ = true;
};

}  // namespace

frame::AlphaMode alpha_mode_named(std::string_view name) {
  if (name == "MASK") return frame::AlphaMode::mask;
  return name == "BLEND" ? frame::AlphaMode::blend : frame::AlphaMode::opaque;
}

GltfMaterial read_material(GltfDocument& document, const Json& stated,
                           std::vector<std::string>& warnings) {
  GltfMaterial result{{.name = stated.value("name", "")}};
  frame::PbrMaterial& material = result.material;
  TextureReader texture(document, result, warnings);
  const Json& extensions = member(stated, "extensions");
  const Json& glossy = member(extensions, "KHR_materials_pbrSpecularGlossiness");
  if (const Json& pbr = member(stated, "pbrMetallicRoughness"); glossy.empty()) {
    material.base_color = vector_in<4>(pbr, "baseColorFactor", 1);
    material.metallic = pbr.value("metallicFactor", 1.0F);
    material.roughness = pbr.value("roughnessFactor", 1.0F);
    material.base_color_texture = texture(pbr, "baseColorTexture");
    material.metallic_roughness_texture = texture(pbr, "metallicRoughnessTexture");
  } else {
    material.base_color = vector_in<4>(glossy, "diffuseFactor", 1);
    material.roughness = glossy.contains("specularGlossinessTexture")
                             ? 0.6F
                             : 1 - glossy.value("glossinessFactor", 1.0F);
    material.base_color_texture = texture(glossy, "diffuseTexture");
  }
  material.emissive = vector_in<3>(stated, "emissiveFactor", 0);
  material.normal_texture = texture(stated, "normalTexture");
  material.emissive_texture = texture(stated, "emissiveTexture");
  material.occlusion_texture = texture(stated, "occlusionTexture");
  material.normal_scale = member(stated, "normalTexture").value("scale", 1.0F);
  material.occlusion_strength = member(stated, "occlusionTexture").value("strength", 1.0F);
  material.alpha_mode = alpha_mode_named(stated.value("alphaMode", ""));
  material.alpha_cutoff = stated.value("alphaCutoff", 0.5F);
  material.double_sided = stated.value("doubleSided", false);
  // Glass is the nearest that the core of glTF has to what lets light through.
  const float transmission =
      member(extensions, "KHR_materials_transmission").value("transmissionFactor", 0.0F);
  if (transmission > 0) {
    material.base_color.a *= 1 - 0.75F * transmission;
    material.alpha_mode = frame::AlphaMode::blend;
  }
  return result;
}

}  // namespace impactlab::scene::mesh
