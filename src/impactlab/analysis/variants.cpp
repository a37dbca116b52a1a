#include "impactlab/analysis/variants.hpp"

#include <fmt/core.h>

#include "impactlab/files/errors.hpp"

namespace impactlab::analysis {
namespace {

constexpr std::string_view profile_key = "world.profile";

std::string trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(" \t") - first + 1));
}

/// The place of the quote that closes the one at `opening`.
std::size_t closing_quote(std::string_view text, std::size_t opening) {
  for (std::size_t i = opening + 1; i < text.size(); ++i) {
    if (text[i] == text[opening]) return i;
    if (text[i] == '\\' && text[opening] == '"') ++i;
  }
  throw files::InputError(fmt::format("a quote does not close in '{}'", text));
}

/// A quote within a bare word, as in `bob's`, is part of the word.
bool starts_value(std::string_view text, std::size_t at) {
  return at == 0 || std::string_view(" \t,;=[{").find(text[at - 1]) != std::string_view::npos;
}

std::string label_of(const scene::Override& change) {
  if (change.key == profile_key) return change.value;
  return change.key.substr(change.key.rfind('.') + 1) + " = " + change.value;
}

scene::Override parse_override(std::string_view text) {
  const scene::Override change = scene::Override::parse(text);
  return {trimmed(change.key), trimmed(change.value)};
}

}  // namespace

std::vector<std::string> split_list(std::string_view text, char separator) {
  std::vector<std::string> parts;
  std::size_t start = 0;
  const auto take = [&](std::size_t end) {
    parts.push_back(trimmed(text.substr(start, end - start)));
    if (parts.back().empty()) {
      throw files::InputError(fmt::format("the list '{}' has an empty value", text));
    }
    start = end + 1;
  };
  int depth = 0;
  for (std::size_t i = 0; i < text.size() && depth >= 0; ++i) {
    const char letter = text[i];
    if ((letter == '"' || letter == '\'') && starts_value(text, i)) i = closing_quote(text, i);
    if (letter == '[' || letter == '{') ++depth;
    if (letter == ']' || letter == '}') --depth;
    if (letter == separator && depth == 0) take(i);
  }
  if (depth != 0) throw files::InputError(fmt::format("the brackets do not match in '{}'", text));
  take(text.size());
  return parts;
}

std::vector<Variant> parse_variants(std::string_view text) {
  if (text.find('=') == std::string_view::npos) {
    throw files::InputError(fmt::format("'{}' is not of the form KEY=A,B,...", text));
  }
  const scene::Override list = parse_override(text);
  std::vector<Variant> variants;
  for (std::string& value : split_list(list.value)) {
    const scene::Override change{list.key, std::move(value)};
    variants.push_back({label_of(change), {change}});
  }
  if (variants.size() < 2 || variants.size() > most_variants) {
    throw files::InputError(fmt::format("a comparison takes 2 to {} values, and '{}' has {}",
                                        most_variants, text, variants.size()));
  }
  return variants;
}

Variant parse_variant(std::string_view text) {
  Variant variant;
  for (const std::string& part : split_list(text, ';')) {
    variant.overrides.push_back(parse_override(part));
    variant.label += (variant.label.empty() ? "" : ", ") + label_of(variant.overrides.back());
  }
  return variant;
}

std::vector<Variant> profile_variants() {
  std::vector<Variant> variants;
  variants.reserve(scene::profile_names.size());
  for (const std::string_view name : scene::profile_names) {
    variants.push_back({std::string(name), {{std::string(profile_key), std::string(name)}}});
  }
  return variants;
}

}  // namespace impactlab::analysis
