#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace impactlab::render {

enum class Quality : std::uint8_t { low, medium, high, ultra };

/// The most of each effect that one picture shows.
struct EffectBudget {
  float share;  ///< Of the particles that a blast or an impact can give.
  int puffs;    ///< Of fire, smoke and dust.
  int chips;
  int sparks;
  int marks;
  int coarseness;  ///< Puffs are drawn with pixels this many times as wide as the picture's.
};

/// What a preset switches on.
struct QualityPreset {
  Quality quality;
  std::string_view name;
  std::string_view help;
  int samples;      ///< Multisampling; with 0, edges are smoothed by a filter afterwards.
  int passes;       ///< Pictures averaged, each shifted within a pixel: supersampling.
  int shadow_size;  ///< Texels along a side of the shadow map.
  int shadow_taps;  ///< Above 4, shadows also soften with the distance from what casts them.
  int detail;       ///< Of materials and places: 0 or 1, which brings normal maps.
  int lamps;        ///< How many of a place's lamps give light.
  EffectBudget effects;
  bool bloom = false;
  bool depth_of_field = false;
  bool ambient_occlusion = false;
  bool motion_blur = false;
};

// clang-format off
inline constexpr std::array<QualityPreset, 4> quality_presets{{
    {Quality::low, "low", "For software OpenGL",
     0, 1, 1024, 1, 0, 2, {0.3F, 60, 150, 150, 32, 3}},
    {Quality::medium, "medium", "Finer shadows, normal maps and bloom",
     0, 1, 1536, 4, 1, 4, {0.6F, 160, 500, 300, 64, 2}, true},
    {Quality::high, "high", "Multisampling, soft shadows, ambient occlusion and depth of field",
     4, 1, 2048, 12, 1, 6, {1, 320, 1500, 600, 128, 1}, true, true, true},
    {Quality::ultra, "ultra", "Supersampling and motion blur",
     0, 4, 2048, 6, 1, 8, {1, 500, 3000, 1200, 256, 1}, true, true, true, true},
}};
// clang-format on

constexpr const QualityPreset& preset(Quality quality) {
  return quality_presets.at(static_cast<std::size_t>(quality));
}

constexpr std::optional<Quality> quality_named(std::string_view name) {
  for (const QualityPreset& candidate : quality_presets) {
    if (candidate.name == name) return candidate.quality;
  }
  return std::nullopt;
}

}  // namespace impactlab::render
