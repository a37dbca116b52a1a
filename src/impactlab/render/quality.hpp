#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace impactlab::render {

enum class Quality : std::uint8_t { low, medium, high, ultra };

/// What a preset switches on.
struct QualityPreset {
  Quality quality;
  std::string_view name;
  std::string_view help;
  int samples;      ///< Multisampling; with 0, edges are smoothed by a filter afterwards.
  int passes;       ///< Pictures averaged, each shifted within a pixel: supersampling.
  int shadow_size;  ///< Texels along a side of the shadow map.
  int shadow_taps;  ///< Above 4, shadows also soften with the distance from what casts them.
  int detail;       ///< Of the materials: 0 or 1.
  int puffs;        ///< Of smoke, for each blast.
  bool ambient_occlusion;
  bool motion_blur;
};

inline constexpr std::array<QualityPreset, 4> quality_presets{{
    {Quality::low, "low", "For software OpenGL", 0, 1, 1024, 1, 0, 14, false, false},
    {Quality::medium, "medium", "Finer shadows and materials", 0, 1, 1536, 4, 1, 28, false, false},
    {Quality::high, "high", "Multisampling and soft shadows", 4, 1, 2048, 12, 1, 40, false, false},
    {Quality::ultra, "ultra", "Supersampling, ambient occlusion and motion blur", 0, 4, 2048, 6, 1,
     40, true, true},
}};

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
