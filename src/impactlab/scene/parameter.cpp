#include "impactlab/scene/parameter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace impactlab::scene {
namespace {

std::string number_text(double number) {
  // TOML reads "-0" as the integer 0, which would lose the sign bit.
  if (number == 0 && std::signbit(number)) return "-0.0";
  return fmt::format("{}", number);
}

template <class Items, class Format>
std::string joined(const Items& items, Format format) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + format(item);
  return text;
}

std::string array_text(std::span<const double> numbers) {
  return "[" + joined(numbers, number_text) + "]";
}

std::string array_text(const Texts& texts) {
  return "[" + joined(texts, toml_string) + "]";
}

std::string rows_text(std::span<const double> numbers, std::size_t width) {
  std::string text = "[";
  for (std::size_t at = 0; at < numbers.size(); at += width) {
    if (at > 0) text += ", ";
    text += array_text(numbers.subspan(at, width));
  }
  return text + "]";
}

std::string labelled_text(const Labelled& entries) {
  return "{ " +
         joined(entries,
                [](const auto& entry) {
                  const Texts& texts = entry.second;
                  return toml_key(entry.first) + " = " +
                         (texts.size() == 1 ? toml_string(texts[0]) : array_text(texts));
                }) +
         " }";
}

}  // namespace

std::string to_toml(const Parameter& parameter, const Value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* number = std::get_if<double>(&value)) return number_text(*number);
  if (const auto* text = std::get_if<std::string>(&value)) {
    return parameter.kind == Kind::literal ? *text : toml_string(std::string_view(*text));
  }
  if (const auto* numbers = std::get_if<Numbers>(&value)) {
    if (parameter.uniform && std::ranges::count(*numbers, numbers->front()) == parameter.width)
      return number_text(numbers->front());
    const bool nested = parameter.kind == Kind::rows && parameter.width > 1;
    return nested ? rows_text(*numbers, parameter.width) : array_text(*numbers);
  }
  if (const auto* grid = std::get_if<Grid>(&value))
    return "[" + joined(*grid, [](const Numbers& row) { return array_text(row); }) + "]";
  if (const auto* texts = std::get_if<Texts>(&value)) return array_text(*texts);
  if (const auto* entries = std::get_if<Labelled>(&value)) return labelled_text(*entries);
  return "\"auto\"";
}

std::string toml_string(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\') {
      result += {'\\', letter};
    } else if (letter == '\n') {
      result += "\\n";
    } else if (code < 0x20 || code == 0x7f) {
      result += fmt::format("\\u{:04X}", code);
    } else {
      result += letter;
    }
  }
  return result + '"';
}

std::string toml_key(std::string_view text) {
  const bool bare = !text.empty() && std::ranges::all_of(text, [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || letter == '-';
  });
  return bare ? std::string(text) : toml_string(text);
}

}  // namespace impactlab::scene
