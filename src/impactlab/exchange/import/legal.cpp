#include "impactlab/exchange/import/legal.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>

#include "impactlab/files/text.hpp"

namespace impactlab::exchange::bullet_file {
namespace {

/// The length of the printable character that the text starts with, or 0.
std::size_t character_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first < 0x80) return first >= 0x20 && first != 0x7f ? 1 : 0;
  const std::size_t length = std::countl_one(first);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = first & (0x7FU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0U) != 0x80) return 0;
    code = code << 6U | (byte & 0x3FU);
  }
  constexpr std::array<char32_t, 3> least{0xA0, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least[length - 2] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string clean;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    clean += length > 0 ? text.substr(0, length) : "_";
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return clean;
}

std::string legal_name(std::string_view wanted) {
  std::string base = printable(files::trimmed(wanted));
  std::ranges::replace_if(
      base,
      [](char letter) { return std::string_view("/.=,:").find(letter) != std::string_view::npos; },
      '_');
  return base;
}

std::string Names::claim(std::string_view wanted, const std::string& stem) {
  std::string base = legal_name(wanted);
  if (!base.empty() && taken_.insert(base).second) return base;
  if (base.empty()) base = stem;
  for (;;) {
    std::string name = fmt::format("{}_{}", base, ++counts_[base]);
    if (taken_.insert(name).second) return name;
  }
}

void keep_in_range(const scene::Fields& fields, const Note& note) {
  for (const scene::Field& field : fields.values) {
    const auto [low, high] = field.parameter.range;
    scene::Value value = field.get();
    std::span<double> numbers;
    if (auto* number = std::get_if<double>(&value)) numbers = {number, 1};
    if (auto* list = std::get_if<scene::Numbers>(&value)) numbers = *list;
    bool changed = false;
    for (double& number : numbers) {
      if (number >= low && number <= high) continue;
      if (std::isnan(number))
        throw DamagedFile(fmt::format("a {} is not a number", field.parameter.key));
      number = std::clamp(number, low, high);
      changed = true;
    }
    if (!changed) continue;
    field.set(value);
    note(fmt::format("its {} was brought within {:g} to {:g}", field.parameter.key, low, high));
  }
  for (const scene::Section& section : fields.sections) {
    for (std::size_t index = 0; index < section.size(); ++index)
      keep_in_range(section.fields(index), note);
  }
}

}  // namespace impactlab::exchange::bullet_file
