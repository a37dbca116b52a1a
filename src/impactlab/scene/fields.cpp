#include "impactlab/scene/fields.hpp"

#include <charconv>

#include "impactlab/files/text.hpp"

namespace impactlab::scene {

std::optional<std::size_t> Section::find(std::string_view name_or_number) const {
  const std::size_t count = size();
  if (form == Form::named) {
    for (std::size_t index = 0; index < count; ++index) {
      if (name(index) == name_or_number) return index;
    }
    return std::nullopt;
  }
  std::size_t index = 0;
  const char* start = name_or_number.data();
  const char* end = start + name_or_number.size();
  const auto [stop, error] = std::from_chars(start, end, index);
  if (error != std::errc{} || stop != end || index >= count) return std::nullopt;
  return index;
}

const Field* Fields::value(std::string_view key) const {
  const auto found = std::ranges::find(values, std::string_view(files::lowercase(key)),
                                       [](const Field& field) { return field.parameter.key; });
  return found != values.end() ? &*found : nullptr;
}

const Section* Fields::section(std::string_view key) const {
  const auto found =
      std::ranges::find(sections, std::string_view(files::lowercase(key)), &Section::key);
  return found != sections.end() ? &*found : nullptr;
}

}  // namespace impactlab::scene
