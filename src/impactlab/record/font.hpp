#pragma once

#include <glm/vec2.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "impactlab/platform/paths.hpp"

struct stbtt_fontinfo;

namespace impactlab::record {

using platform::Weight;

/// A typeface, rasterised on demand.
class Font {
 public:
  /// The coverage of one letter, with the offset of its top left from the pen.
  struct Glyph {
    glm::ivec2 offset{0};
    glm::ivec2 size{0};
    std::vector<std::uint8_t> coverage;
  };
  struct Placed {
    const Glyph* glyph;
    int x;
  };
  struct Line {
    std::vector<Placed> glyphs;
    float width = 0;
  };

  /// Throws std::runtime_error, naming the package to install, if there is no font.
  explicit Font(Weight weight);
  ~Font();
  Font(const Font&) = delete;
  Font& operator=(const Font&) = delete;

  /// Sets UTF-8 text, `size` pixels to the em. Digits are equally wide, so that a changing number
  /// stands still.
  Line set(std::string_view text, float size);

 private:
  const Glyph& glyph(int letter, float scale, int quarter);

  std::vector<unsigned char> bytes_;
  std::unique_ptr<stbtt_fontinfo> info_;
  std::map<std::tuple<int, float, int>, Glyph> glyphs_;
};

}  // namespace impactlab::record
