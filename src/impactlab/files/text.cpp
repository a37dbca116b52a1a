#include "impactlab/files/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <limits>
#include <memory>
#include <numeric>
#include <system_error>
#include <vector>

#include "impactlab/files/errors.hpp"
#include "impactlab/files/inputs.hpp"

namespace impactlab::files {
namespace {

void append_utf8(std::string& text, char32_t code) {
  const int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<char32_t, 4> lead{0x00, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(lead[following] | (code >> (6 * following)));
  for (int byte = following - 1; byte >= 0; --byte) {
    text += static_cast<char>(0x80 | ((code >> (6 * byte)) & 0x3f));
  }
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> char32_t {
    return static_cast<unsigned char>(bytes[at + (big_endian ? 0 : 1)]) << 8U |
           static_cast<unsigned char>(bytes[at + (big_endian ? 1 : 0)]);
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xfc00) == 0xd800 && at + 3 < bytes.size()) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10U) + (unit(at) & 0x3ff);
    }
    append_utf8(text, code);
  }
  return text;
}

/// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> older(to.size() + 1);
  std::vector<std::size_t> old(to.size() + 1);
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] =
          std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string read_text(const std::filesystem::path& path, std::uintmax_t max_bytes) {
  note_input(path);
  const Location where{path.string()};
  const auto too_large = [&] {
    return InputError(where,
                      fmt::format("the file is larger than the limit of {} MB", max_bytes >> 20U));
  };
  std::error_code no_size;
  if (std::filesystem::file_size(path, no_size) > max_bytes && !no_size) throw too_large();

  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw InputError(where, std::generic_category().message(errno));
  std::string bytes;
  std::array<char, 1U << 16U> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    bytes.append(block.data(), count);
    if (bytes.size() > max_bytes) throw too_large();
  }
  if (std::ferror(file.get()) != 0) throw InputError(where, std::generic_category().message(errno));
  return decode_text(bytes);
}

std::string decode_text(std::string_view bytes) {
  const bool paired = bytes.size() >= 2 && bytes.size() % 2 == 0;
  std::string text;
  if (bytes.starts_with("\xff\xfe") || (paired && bytes[0] != 0 && bytes[1] == 0)) {
    text = from_utf16(bytes, false);
  } else if (bytes.starts_with("\xfe\xff") || (paired && bytes[0] == 0 && bytes[1] != 0)) {
    text = from_utf16(bytes, true);
  } else {
    text = bytes;
  }
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);

  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const std::string_view bytes = text.substr(0, std::clamp(std::countl_one(lead), 1, 4));
    char32_t code = lead & (0x7fU >> (bytes.size() > 1 ? bytes.size() : 0));
    for (const char byte : bytes.substr(1)) code = code << 6U | (byte & 0x3fU);
    // Only the shortest form of a character is valid, so it must come out the same.
    std::string again;
    if (code < 0xd800 || (code >= 0xe000 && code < 0x110000)) append_utf8(again, code);
    if (again == bytes) valid += bytes;
    if (again != bytes) append_utf8(valid, lead);
    text.remove_prefix(again == bytes ? bytes.size() : 1);
  }
  return valid;
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\n") + 1 - first);
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
  constexpr std::size_t longest_compared = 64;
  const std::string lower = lowercase(word.substr(0, longest_compared));
  std::string_view best;
  std::size_t least = std::numeric_limits<std::size_t>::max();
  for (const std::string_view candidate : candidates) {
    const std::string other = lowercase(candidate.substr(0, longest_compared));
    std::size_t distance = edit_distance(lower, other);
    // A part of a long name, such as `damping` for `linear_damping`, is nearer than its letters
    // say.
    if (lower.size() >= 3 && other.find(lower) != std::string::npos)
      distance = std::min<std::size_t>(distance, 2);
    if (distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

}  // namespace impactlab::files
