#pragma once

#include <glm/vec4.hpp>

#include <optional>
#include <span>
#include <string>

#include "impactlab/record/font.hpp"
#include "impactlab/render/canvas.hpp"

namespace impactlab::record {

/// In pixels from the picture's top left.
struct Box {
  glm::vec2 low{0};
  glm::vec2 high{0};

  glm::vec2 size() const { return high - low; }
};

struct Type {
  float size = 16;  ///< Pixels to the em.
  glm::vec4 color{1};
  Weight weight = Weight::regular;
};

inline constexpr glm::vec4 plate_color{0.06F, 0.07F, 0.09F, 0.72F};
inline constexpr glm::vec4 muted_color{0.74F, 0.78F, 0.84F, 1};

/// The colour of the nth variant or curve.
glm::vec4 series_color(std::size_t index);

/// Draws text and flat shapes, with smooth edges, on finished pictures. Colours are sRGB with an
/// opacity. It loads a font only once there is text.
class Painter {
 public:
  void begin(render::Image& image) { image_ = &image; }

  void fill(const Box& box, const glm::vec4& color, float corner_radius = 0);
  void path(std::span<const glm::vec2> points, float width, const glm::vec4& color);
  /// `left` is the left end of the line, half-way up its capitals. Returns the width.
  float text(glm::vec2 left, std::string_view words, const Type& type);

  float width_of(std::string_view words, const Type& type);
  /// Cut short with an ellipsis if it is wider than `width`.
  std::string fitted(std::string_view words, const Type& type, float width);

 private:
  Font& font(Weight weight);
  void cover(int x, int y, const glm::vec4& color, float share);

  render::Image* image_ = nullptr;
  std::optional<Font> regular_;
  std::optional<Font> bold_;
};

}  // namespace impactlab::record
