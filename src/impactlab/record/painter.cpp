#include "impactlab/record/painter.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace impactlab::record {
namespace {

constexpr float cap_height = 0.73F;  // of the em

/// Calls `visit(x, y, centre)` for each pixel of the picture that the box touches.
void for_pixels(const render::Image& image, const Box& box, const auto& visit) {
  const glm::vec2 size{image.width, image.height};
  const glm::ivec2 low = glm::clamp(glm::floor(box.low), glm::vec2(0), size);
  const glm::ivec2 high = glm::clamp(glm::ceil(box.high), glm::vec2(0), size);
  for (int y = low.y; y < high.y; ++y) {
    for (int x = low.x; x < high.x; ++x) visit(x, y, glm::vec2(x, y) + 0.5F);
  }
}

float distance_to_segment(glm::vec2 point, glm::vec2 from, glm::vec2 to) {
  const glm::vec2 along = to - from;
  const float share = glm::dot(point - from, along) / std::max(glm::dot(along, along), 1e-9F);
  return glm::distance(point, from + along * std::clamp(share, 0.0F, 1.0F));
}

}  // namespace

glm::vec4 series_color(std::size_t index) {
  constexpr std::array<glm::vec3, 6> colors{{{90, 169, 255},
                                             {255, 180, 84},
                                             {95, 211, 141},
                                             {255, 107, 129},
                                             {186, 148, 255},
                                             {94, 222, 222}}};
  return {colors.at(index % colors.size()) / 255.0F, 1};
}

void Painter::cover(int x, int y, const glm::vec4& color, float share) {
  if (x < 0 || y < 0 || x >= image_->width || y >= image_->height) return;
  const auto opacity = static_cast<int>(std::clamp(share, 0.0F, 1.0F) * color.a * 256);
  std::uint8_t* pixel = image_->at(x, y);
  for (int channel = 0; channel < 3; ++channel) {
    const auto ink = static_cast<int>(color[channel] * 255);
    pixel[channel] =
        static_cast<std::uint8_t>((pixel[channel] * (256 - opacity) + ink * opacity) >> 8);
  }
}

void Painter::fill(const Box& box, const glm::vec4& color, float corner_radius) {
  const glm::vec2 middle = (box.low + box.high) / 2.0F;
  for_pixels(*image_, box, [&](int x, int y, glm::vec2 point) {
    const glm::vec2 out = glm::abs(point - middle) - box.size() / 2.0F + corner_radius;
    const float away = std::min(out.x, out.y) > 0 ? glm::length(out) : std::max(out.x, out.y);
    cover(x, y, color, corner_radius - away + 0.5F);
  });
}

void Painter::path(std::span<const glm::vec2> points, float width, const glm::vec4& color) {
  if (points.empty()) return;
  const float reach = width / 2 + 0.5F;
  Box whole{points[0], points[0]};
  for (const glm::vec2 point : points)
    whole = {glm::min(whole.low, point), glm::max(whole.high, point)};
  whole = {whole.low - reach, whole.high + reach};

  // Each pixel takes the nearest segment only, or short segments would pile up into a jagged line.
  const glm::ivec2 corner = glm::floor(whole.low);
  const glm::ivec2 size = glm::ivec2(glm::ceil(whole.high)) - corner;
  std::vector<float> shares(static_cast<std::size_t>(size.x) * size.y, 0);
  const auto share = [&](int x, int y) -> float& {
    return shares[(y - corner.y) * size.x + x - corner.x];
  };
  for (std::size_t i = 0; i < points.size(); ++i) {
    const glm::vec2 from = points[i > 0 ? i - 1 : 0];
    const glm::vec2 to = points[i];
    for_pixels(*image_, {glm::min(from, to) - reach, glm::max(from, to) + reach},
               [&](int x, int y, glm::vec2 point) {
                 share(x, y) = std::max(share(x, y), reach - distance_to_segment(point, from, to));
               });
  }
  for_pixels(*image_, whole, [&](int x, int y, glm::vec2) {
    if (share(x, y) > 0) cover(x, y, color, share(x, y));
  });
}

Font& Painter::font(Weight weight) {
  std::optional<Font>& font = weight == Weight::bold ? bold_ : regular_;
  return font ? *font : font.emplace(weight);
}

float Painter::text(glm::vec2 left, std::string_view words, const Type& type) {
  const Font::Line line = font(type.weight).set(words, type.size);
  const glm::ivec2 pen = glm::round(left + glm::vec2(0, type.size * cap_height / 2));
  for (const auto& [glyph, x] : line.glyphs) {
    const glm::ivec2 corner = pen + glyph->offset + glm::ivec2(x, 0);
    for (int i = 0; i < glyph->size.x * glyph->size.y; ++i) {
      cover(corner.x + i % glyph->size.x, corner.y + i / glyph->size.x, type.color,
            static_cast<float>(glyph->coverage[i]) / 255);
    }
  }
  return line.width;
}

float Painter::width_of(std::string_view words, const Type& type) {
  return font(type.weight).set(words, type.size).width;
}

std::string Painter::fitted(std::string_view words, const Type& type, float width) {
  if (width_of(words, type) <= width) return std::string(words);
  std::string shown;
  for (std::size_t end = 1; end < words.size(); ++end) {
    if ((words[end] & 0xC0) == 0x80) continue;  // within a letter
    std::string longer = std::string(words.substr(0, end)) + "…";
    if (width_of(longer, type) > width) break;
    shown = std::move(longer);
  }
  return shown;
}

}  // namespace impactlab::record
