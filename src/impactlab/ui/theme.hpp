#pragma once

#include <glm/vec3.hpp>

#include <cstddef>
#include <cstdint>

namespace impactlab::ui {

/// A colour as ImGui's draw lists take it.
using Color = std::uint32_t;

constexpr Color rgb(std::uint32_t hex, std::uint32_t alpha = 255) {
  return alpha << 24U | (hex & 0xFFU) << 16U | (hex & 0xFF00U) | hex >> 16U;
}
constexpr Color with_alpha(Color color, std::uint32_t alpha) {
  return alpha << 24U | (color & 0xFFFFFFU);
}
Color to_color(const glm::vec3& srgb);
glm::vec3 to_srgb(Color color);

namespace colors {
inline constexpr Color bar = rgb(0x121418);
inline constexpr Color panel = rgb(0x1A1D23);
inline constexpr Color field = rgb(0x272B34);
inline constexpr Color raised = rgb(0x343A46);
inline constexpr Color line = rgb(0x2C313B);
inline constexpr Color text = rgb(0xE4E7EC);
inline constexpr Color muted = rgb(0x98A1B0);
inline constexpr Color faint = rgb(0x5F6877);
inline constexpr Color accent = rgb(0x5AA9FF);
inline constexpr Color changed = rgb(0xFFB454);
inline constexpr Color good = rgb(0x5FD38D);
inline constexpr Color bad = rgb(0xFF6B6B);
}  // namespace colors

/// The colour of the nth curve or variant.
Color series_color(std::size_t index);

enum class Font : std::uint8_t { body, strong, small, title };

/// Uses a font for its lifetime.
class UseFont {
 public:
  explicit UseFont(Font font);
  ~UseFont();
  UseFont(const UseFont&) = delete;
  UseFont& operator=(const UseFont&) = delete;
};

/// A length in units of the body text's size, in pixels. All layout is in these, so it scales.
float em(float count = 1);

/// Sets ImGui's style and fonts. `scale` enlarges the layout; `density` is the framebuffer's pixels
/// for each of the window's.
void apply_theme(float scale, float density);

}  // namespace impactlab::ui
