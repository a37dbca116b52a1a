#include "impactlab/scene/toml_value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "impactlab/files/text.hpp"

namespace impactlab::scene {
namespace {

constexpr std::string_view decimal_comma_hint = "; if that is a decimal comma, write a point";

std::string literal_text(const toml::node& node) {
  std::vector<std::string> parts;
  if (const toml::array* array = node.as_array()) {
    for (const toml::node& item : *array) parts.push_back(literal_text(item));
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  if (const toml::table* table = node.as_table()) {
    for (const auto [key, item] : in_file_order(*table)) {
      parts.push_back(toml_key(key->str()) + " = " + literal_text(*item));
    }
    return fmt::format("{{ {} }}", fmt::join(parts, ", "));
  }
  if (node.is_string()) return toml_string(std::string_view(node.as_string()->get()));
  if (node.is_boolean()) return to_toml({}, node.as_boolean()->get());
  if (node.is_integer()) return std::to_string(node.as_integer()->get());
  if (node.is_floating_point()) return to_toml({}, node.as_floating_point()->get());
  return "\"a date\"";
}

class ValueReader {
 public:
  ValueReader(const Parameter& parameter, const std::string& key, const Source& source)
      : parameter_(parameter), key_(key), source_(source) {}

  Value read(const toml::node& node) const {
    if (parameter_.optional && node.is_string() && files::lowercase(text(node)) == "auto")
      return {};
    switch (parameter_.kind) {
      case Kind::flag:
        return flag(node);
      case Kind::integer:
      case Kind::number:
        return number(node);
      case Kind::text:
        return text(node);
      case Kind::literal:
        return literal_text(node);
      case Kind::choice:
        return choice(node);
      case Kind::vector:
        return vector(node);
      case Kind::rows:
        return rows(node);
      case Kind::grid:
        return grid(node);
      case Kind::texts:
        return texts(node);
      case Kind::labelled:
        break;
    }
    return labelled(node);
  }

 private:
  [[noreturn]] void refuse(const toml::node& node, std::string_view wanted,
                           std::string_view hint = {}) const {
    throw files::InputError(source_.at(node.source()), fmt::format("{} must be {}, not {}{}", key_,
                                                                   wanted, what_is(node), hint));
  }

  bool flag(const toml::node& node) const {
    if (node.is_boolean()) return node.as_boolean()->get();
    const std::string word = node.is_string() ? files::lowercase(text(node)) : "";
    if (word != "true" && word != "false") refuse(node, "true or false");
    return word == "true";
  }

  double number(const toml::node& node) const {
    if (!node.is_number()) {
      const bool comma = node.is_string() && text(node).find(',') != std::string::npos;
      refuse(node, "a number", comma ? decimal_comma_hint : "");
    }
    const double value = node.is_integer() ? static_cast<double>(node.as_integer()->get())
                                           : node.as_floating_point()->get();
    if (!std::isfinite(value)) refuse(node, "a finite number");
    if (parameter_.whole && value != std::floor(value)) refuse(node, "a whole number");
    if (value < parameter_.range.low || value > parameter_.range.high) {
      refuse(node, fmt::format("in the range {:.10g} to {:.10g}{}{}", parameter_.range.low,
                               parameter_.range.high, parameter_.unit.empty() ? "" : " ",
                               parameter_.unit));
    }
    return value;
  }

  std::string text(const toml::node& node) const {
    if (!node.is_string()) refuse(node, "text in quotes");
    return node.as_string()->get();
  }

  std::string choice(const toml::node& node) const {
    std::string word = node.is_string() ? files::lowercase(text(node)) : "";
    if (std::ranges::find(parameter_.choices, word) != parameter_.choices.end()) return word;
    refuse(node, fmt::format("one of {}", fmt::join(parameter_.choices, ", ")),
           word.empty()
               ? ""
               : fmt::format("; did you mean '{}'?", files::nearest(word, parameter_.choices)));
  }

  Numbers vector(const toml::node& node) const {
    const toml::array* array = node.as_array();
    const auto width = static_cast<std::size_t>(parameter_.width);
    if (parameter_.uniform && array == nullptr) {
      Numbers same(width, number(node));
      return same;
    }
    if (array == nullptr || array->size() != width) {
      refuse(node, fmt::format("a list of {} numbers", width),
             array != nullptr && array->size() > width
                 ? "; a decimal comma would split a number in two"
                 : "");
    }
    Numbers numbers;
    for (const toml::node& item : *array) numbers.push_back(number(item));
    return numbers;
  }

  Numbers rows(const toml::node& node) const {
    if (!node.is_array()) refuse(node, "a list");
    Numbers numbers;
    for (const toml::node& item : *node.as_array()) {
      const Numbers row = parameter_.width == 1 ? Numbers{number(item)} : vector(item);
      numbers.insert(numbers.end(), row.begin(), row.end());
    }
    return numbers;
  }

  Grid grid(const toml::node& node) const {
    if (!node.is_array()) refuse(node, "a list of rows");
    Grid all;
    for (const toml::node& row : *node.as_array()) {
      if (!row.is_array()) refuse(row, "a list of numbers in each row");
      all.push_back(rows(row));
    }
    return all;
  }

  Texts texts(const toml::node& node) const {
    if (!node.is_array()) return {text(node)};
    Texts items;
    for (const toml::node& item : *node.as_array()) items.push_back(text(item));
    return items;
  }

  Labelled labelled(const toml::node& node) const {
    if (!node.is_table()) refuse(node, "a table of label = value");
    Labelled entries;
    for (const auto [label, item] : in_file_order(*node.as_table())) {
      entries.emplace_back(label->str(), texts(*item));
    }
    return entries;
  }

  const Parameter& parameter_;
  const std::string& key_;
  const Source& source_;
};

}  // namespace

std::vector<Entry> in_file_order(const toml::table& table) {
  std::vector<Entry> entries;
  entries.reserve(table.size());
  for (const auto& [key, node] : table) entries.push_back({&key, &node});
  std::ranges::stable_sort(entries, [](const Entry& a, const Entry& b) {
    return a.key->source().begin < b.key->source().begin;
  });
  return entries;
}

std::string what_is(const toml::node& node) {
  if (node.is_table()) return "a table";
  if (node.is_array()) return fmt::format("a list of {}", node.as_array()->size());
  if (node.is_string()) return "the text " + literal_text(node);
  return node.is_number() || node.is_boolean() ? literal_text(node) : "a date";
}

Value read_value(const toml::node& node, const Parameter& parameter, const std::string& key,
                 const Source& source) {
  return ValueReader(parameter, key, source).read(node);
}

}  // namespace impactlab::scene
