#include "impactlab/record/font.hpp"

#include <stb_truetype.h>

#include <bit>
#include <cmath>
#include <fstream>
#include <stdexcept>

namespace impactlab::record {
namespace {

/// Takes one code point off the front. A byte that starts none stands for itself.
int take_letter(std::string_view& text) {
  const auto first = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  if (length < 2 || length > 4 || length > text.size()) {
    text.remove_prefix(1);
    return first < ' ' ? ' ' : first;
  }
  int letter = first & (0x7F >> length);
  for (std::size_t i = 1; i < length; ++i) letter = letter << 6 | (text[i] & 0x3F);
  text.remove_prefix(length);
  return letter;
}

bool is_digit(int letter) {
  return letter >= '0' && letter <= '9';
}

}  // namespace

Font::Font(Weight weight) : info_(std::make_unique<stbtt_fontinfo>()) {
  std::ifstream file(platform::font_file(weight), std::ios::binary);
  bytes_.assign(std::istreambuf_iterator<char>(file), {});
  if (bytes_.empty() || stbtt_InitFont(info_.get(), bytes_.data(), 0) == 0) {
    throw std::runtime_error("text in the picture needs a font (on Debian, install fonts-inter)");
  }
}

Font::~Font() = default;

const Font::Glyph& Font::glyph(int letter, float scale, int quarter) {
  const auto [entry, is_new] = glyphs_.try_emplace({letter, scale, quarter});
  Glyph& glyph = entry->second;
  if (!is_new) return glyph;
  const float shift = static_cast<float>(quarter) / 4;
  glm::ivec2 end{0};
  stbtt_GetCodepointBitmapBoxSubpixel(info_.get(), letter, scale, scale, shift, 0, &glyph.offset.x,
                                      &glyph.offset.y, &end.x, &end.y);
  glyph.size = end - glyph.offset;
  glyph.coverage.resize(static_cast<std::size_t>(glyph.size.x) * glyph.size.y);
  stbtt_MakeCodepointBitmapSubpixel(info_.get(), glyph.coverage.data(), glyph.size.x, glyph.size.y,
                                    glyph.size.x, scale, scale, shift, 0, letter);
  return glyph;
}

Font::Line Font::set(std::string_view text, float size) {
  const float scale = stbtt_ScaleForMappingEmToPixels(info_.get(), size);
  const auto advance = [&](int letter) {
    int units = 0;
    stbtt_GetCodepointHMetrics(info_.get(), letter, &units, nullptr);
    return static_cast<float>(units) * scale;
  };
  Line line;
  while (!text.empty()) {
    const int letter = take_letter(text);
    const float room = advance(is_digit(letter) ? '0' : letter);
    const auto quarters =
        static_cast<int>(std::lround(4 * (line.width + (room - advance(letter)) / 2)));
    line.glyphs.push_back({&glyph(letter, scale, quarters & 3), quarters >> 2});
    line.width += room;
  }
  return line;
}

}  // namespace impactlab::record
