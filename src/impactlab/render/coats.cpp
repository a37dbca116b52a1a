#include "impactlab/render/coats.hpp"

#include <glm/gtc/type_ptr.hpp>

#include <algorithm>
#include <array>

namespace impactlab::render {
namespace {

using frame::Material;

/// Files of shaders/materials, in the order of frame::Material.
constexpr auto material_files = std::to_array<std::string_view>(
    {"plastic", "wood", "concrete", "brick", "metal", "rubber", "grenade", "glass", "grid"});
constexpr std::array<GLint, 3> wrap_modes{GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};

Coats::Layer layer_of(const Coat& coat) {
  using enum Coats::Layer;
  if (coat.art) return coat.art->alpha_mode == frame::AlphaMode::blend ? translucent : solid;
  if (coat.material == Material::glass) return translucent;
  return coat.material == Material::concrete || coat.material == Material::grid ? floor : solid;
}

bool is_masked(const Coat& coat) {
  return coat.art && coat.art->alpha_mode == frame::AlphaMode::mask;
}

std::string definitions_of(const Coat& coat) {
  if (!coat.art) return {};
  const auto maps = frame::textures_of(*coat.art);
  const bool more =
      coat.art->emissive != glm::vec3(0) ||
      std::any_of(maps.begin() + 1, maps.end(), [](auto* map) { return !!map->image; });
  return std::string("#define ART\n") + (more ? "#define MAPS\n" : "") +
         (is_masked(coat) ? "#define MASKED\n" : "") +
         (layer_of(coat) == Coats::Layer::translucent ? "#define TRANSLUCENT\n" : "");
}

/// Halves an image by leaving out every other row and column.
void halve(frame::Pixels& pixels) {
  const int width = (pixels.width + 1) / 2;
  const int height = (pixels.height + 1) / 2;
  for (std::size_t i = 0; i < std::size_t{4} * width * height; ++i)
    pixels.rgba[i] = pixels.rgba[8 * (i / 4 / width * pixels.width + i / 4 % width) + i % 4];
  pixels.width = width;
  pixels.height = height;
}

gl::Texture texture_of(frame::Pixels pixels, bool srgb) {
  GLint largest = 0;
  glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
  while (std::max(pixels.width, pixels.height) > largest) halve(pixels);
  gl::Texture texture;
  gl::bind(gl::Unit::picture, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, pixels.width, pixels.height, 0,
               GL_RGBA, GL_UNSIGNED_BYTE, pixels.rgba.data());
  glGenerateMipmap(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  return texture;
}

void draw_sides(const BodyBuffers& bodies, const Coat& coat, Bodies which, Gpu& gpu) {
  if (coat.art && coat.art->double_sided) glDisable(GL_CULL_FACE);
  bodies.draw(coat, which, gpu.statistics);
  glEnable(GL_CULL_FACE);
}

}  // namespace

Coats::Coats()
    : white_(texture_of({1, 1, {255, 255, 255, 255}}, false)),
      flat_(texture_of({1, 1, {128, 128, 255, 255}}, false)) {}

void Coats::bind(gl::Unit unit, const frame::Texture& texture, bool srgb, GLuint otherwise) {
  if (!texture.image) return gl::bind(unit, otherwise);
  const auto [entry, is_new] = images_.try_emplace({texture.image, srgb});
  if (is_new) {
    if (auto pixels = frame::decode_image(texture.image->bytes))
      entry->second = texture_of(std::move(*pixels), srgb);
  }
  if (!entry->second) return gl::bind(unit, otherwise);
  gl::bind(unit, *entry->second);
  const auto wrap = [](frame::Wrap mode) { return wrap_modes.at(static_cast<std::size_t>(mode)); };
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wrap(texture.wrap_u));
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wrap(texture.wrap_v));
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, texture.nearest ? GL_NEAREST : GL_LINEAR);
}

void Coats::use_art(const frame::PbrMaterial& art, GLuint program) {
  bind(gl::Unit::base_color_map, art.base_color_texture, true, white_);
  bind(gl::Unit::roughness_map, art.metallic_roughness_texture, false, white_);
  bind(gl::Unit::normal_map, art.normal_texture, false, flat_);
  bind(gl::Unit::occlusion_map, art.occlusion_texture, false, white_);
  bind(gl::Unit::emissive_map, art.emissive_texture, true, white_);
  glUniform4fv(glGetUniformLocation(program, "base_color"), 1, glm::value_ptr(art.base_color));
  glUniform4f(glGetUniformLocation(program, "factors"), art.metallic, art.roughness,
              art.normal_texture.image ? art.normal_scale : 0, art.occlusion_strength);
  glUniform3fv(glGetUniformLocation(program, "emissive"), 1, glm::value_ptr(art.emissive));
  glUniform1f(glGetUniformLocation(program, "cutoff"), art.alpha_cutoff);
}

void Coats::draw(const BodyBuffers& bodies, Layer layer, Gpu& gpu) {
  for (const Coat& coat : bodies.coats()) {
    if (layer_of(coat) != layer) continue;
    const GLuint program = gpu.programs.use(
        "body.vert", "body.frag", gpu.definitions + definitions_of(coat),
        coat.art ? "art" : material_files.at(static_cast<std::size_t>(coat.material)));
    if (coat.art) use_art(*coat.art, program);
    draw_sides(bodies, coat, Bodies::all, gpu);
  }
}

void Coats::draw_casters(const BodyBuffers& bodies, Bodies which, const glm::mat4& to_map,
                         Gpu& gpu) {
  for (const Coat& coat : bodies.coats()) {
    if (layer_of(coat) == Layer::translucent) continue;
    const GLuint program = gpu.programs.use(
        "body.vert", "depth.frag",
        is_masked(coat) ? "#define SHADOW_PASS\n#define ART" : "#define SHADOW_PASS");
    glUniformMatrix4fv(glGetUniformLocation(program, "to_map"), 1, GL_FALSE,
                       glm::value_ptr(to_map));
    if (is_masked(coat)) use_art(*coat.art, program);
    draw_sides(bodies, coat, which, gpu);
  }
}

void Coats::forget_unused() {
  std::erase_if(images_, [&](const auto& entry) {
    const auto& [image, srgb] = entry.first;
    const bool in_both_encodings = images_.contains({image, !srgb});
    return image.use_count() <= (in_both_encodings ? 2 : 1);
  });
}

}  // namespace impactlab::render
