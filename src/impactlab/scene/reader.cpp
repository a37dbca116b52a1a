#include "impactlab/scene/reader.hpp"

#include <fmt/core.h>

#include <cctype>

#include "impactlab/files/text.hpp"
#include "impactlab/scene/key.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/nodes.hpp"
#include "impactlab/scene/table_reader.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {
namespace {

/// toml++ recurses over dotted keys without a bound of its own.
constexpr int max_key_depth = 64;

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

/// Turns the backslashes of the quoted path that starts at `at` into slashes, in place. TOML would
/// refuse "meshes\door.obj", and read a tab into "meshes\table.obj".
void mend_path(std::string& text, std::size_t at) {
  for (; at + 1 < text.size() && text[at] != '"' && text[at] != '\n'; ++at) {
    if (text[at] != '\\') continue;
    const std::string_view code = std::string_view(text).substr(at + 2, 4);
    const bool unicode =
        text[at + 1] == 'u' && code.size() == 4 &&
        std::ranges::all_of(code, [](unsigned char digit) { return std::isxdigit(digit) != 0; });
    if (unicode || text[at + 1] == '"' || text[at + 1] == '\\') {
      ++at;
    } else {
      text[at] = '/';
    }
  }
}

std::string with_mended_paths(std::string_view original) {
  std::string text(original);
  if (text.find('\\') == std::string::npos) return text;
  const std::string lower = files::lowercase(text);
  for (const std::string_view key : {"file", "extends"}) {
    for (std::size_t at = lower.find(key); at != std::string::npos; at = lower.find(key, at + 1)) {
      const std::size_t equals = lower.find_first_not_of(" \t", at + key.size());
      if (equals == std::string::npos || lower[equals] != '=') continue;
      const std::size_t quote = lower.find_first_not_of(" \t", equals + 1);
      if (quote != std::string::npos && lower[quote] == '"') mend_path(text, quote + 1);
    }
  }
  return text;
}

void refuse_deep_keys(std::string_view text, const std::string& source) {
  int line = 1;
  int dots = 0;
  char previous = 0;
  for (const char letter : text) {
    if (letter == '\n') ++line;
    if (letter == '\n' || letter == ',' || letter == '=') dots = 0;
    if (letter == '.' && previous != '.' && ++dots > max_key_depth) {
      throw files::InputError({source, line}, "a key is nested too deeply");
    }
    previous = letter;
  }
}

std::string_view line_of(std::string_view text, int number) {
  for (; number > 1; --number) text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return text.substr(0, text.find('\n'));
}

/// Whether a line has something like `= 0,5`.
bool has_decimal_comma(std::string_view line) {
  for (std::size_t at = line.find('='); at != std::string_view::npos; at = line.find('=', at + 1)) {
    const std::size_t comma = line.find_first_not_of(" \t+-0123456789", at + 1);
    if (comma < line.size() - 1 && line[comma] == ',' && is_digit(line[comma - 1]) &&
        is_digit(line[comma + 1])) {
      return true;
    }
  }
  return false;
}

toml::table parse_document(std::string_view text, const std::string& source) {
  refuse_deep_keys(text, source);
  try {
    return toml::parse(with_mended_paths(text));
  } catch (const toml::parse_error& error) {
    const auto line = static_cast<int>(error.source().begin.line);
    throw files::InputError({source, line},
                            has_decimal_comma(line_of(text, line))
                                ? "a number has a decimal comma; write a point, as in 0.5"
                                : std::string(error.description()));
  }
}

/// Reads and removes a key that is about the file, not the scene.
std::optional<std::pair<Value, files::Location>> take(toml::table& table,
                                                      const Parameter& parameter,
                                                      const Source& source) {
  for (const auto& [key, node] : table) {
    if (files::lowercase(key.str()) != parameter.key) continue;
    std::pair taken{read_value(node, parameter, std::string(parameter.key), source),
                    source.at(node.source())};
    table.erase(std::string(key.str()));
    return taken;
  }
  return std::nullopt;
}

/// A table whose one key holds an override's value: TOML if it is that, or else the bare word.
toml::table single_entry(std::string_view key, const std::string& value, bool wants_text) {
  try {
    toml::table parsed = toml::parse(toml_key(key) + " = " + value);
    if (parsed.size() == 1 && (!wants_text || parsed[key].is_string())) return parsed;
  } catch (const toml::parse_error& error) {
    if (!wants_text && value.find_first_of("[{") == 0)
      throw files::InputError(std::string(error.description()));
  }
  return toml::table{{key, value}};
}

/// Walks an override's key down to the table that it changes.
class OverrideReader {
 public:
  OverrideReader(const Override& change, Origins& origins)
      : value_(files::trimmed(change.value)),
        source_{change.key + "=" + change.value, false},
        tables_(source_, {}, origins) {}

  void read(const TableReader::Describe& describe, std::span<const std::string_view> keys,
            const std::string& path) {
    const Fields fields = describe();
    const Field* field = fields.value(keys[0]);
    const Section* section = fields.section(keys[0]);
    if (field == nullptr && section == nullptr)
      TableReader::refuse_key(fields, keys[0], path, {source_.name});

    if (keys.size() == 1) {
      tables_.read_table(
          entry(keys[0], value_, field != nullptr && field->parameter.kind == Kind::text), describe,
          path);
    } else if (field != nullptr) {
      tables_.read_table(entry(keys[0], with_component(*field, keys), false), describe, path);
    } else if (section->form == Section::Form::named && keys.size() == 2) {
      for (const std::string_view name : split_key(keys[1], ',')) {
        tables_.read_table(toml::table{{keys[0], entry(name, value_, false)}}, describe, path);
      }
    } else {
      descend(*section, keys.subspan(1), join_key(path, section->key));
    }
  }

 private:
  toml::table entry(std::string_view key, const std::string& value, bool wants_text) const {
    try {
      return single_entry(key, value, wants_text);
    } catch (const files::InputError& error) {
      throw files::InputError({source_.name}, error.what());
    }
  }

  void descend(const Section& section, std::span<const std::string_view> keys,
               const std::string& path) {
    if (section.form == Section::Form::single || section.form == Section::Form::optional) {
      section.resize(1);
      read([&] { return section.fields(0); }, keys, path);
      return;
    }
    if (keys.size() == 1)
      throw files::InputError({source_.name}, "name a key of that item, or set the whole list");
    for (const std::string_view name : split_key(keys[0], ',')) {
      const std::size_t index = find(section, name);
      read([&] { return section.fields(index); }, keys.subspan(1), join_key(path, name));
    }
  }

  std::size_t find(const Section& section, std::string_view name) const {
    if (const auto index = section.find(name)) return *index;
    // These are of no use until several keys are set, so a slip of the name cannot go unnoticed.
    if ((section.key == "expect" || section.key == "action") && !find_bad_name(name)) {
      const std::size_t added = section.size();
      section.resize(added + 1);
      section.name(added) = name;
      return added;
    }
    std::vector<std::string_view> names;
    for (std::size_t index = 0; section.name && index < section.size(); ++index)
      names.push_back(section.name(index));
    throw files::InputError(
        {source_.name},
        fmt::format(
            "there is no {} '{}'{}", section.key, name,
            names.empty() ? "" : fmt::format("; did you mean '{}'?", files::nearest(name, names))));
  }

  /// The text of a whole vector, for a key such as `position.1`.
  std::string with_component(const Field& field, std::span<const std::string_view> keys) const {
    const int width = field.parameter.kind == Kind::vector ? field.parameter.width : 0;
    const int component = keys.size() == 2 && keys[1].size() == 1 ? keys[1][0] - '0' : -1;
    if (component < 0 || component >= width) {
      throw files::InputError({source_.name}, fmt::format("{} has no part '{}'", keys[0], keys[1]));
    }
    const Value present = field.get();
    const auto* numbers = std::get_if<Numbers>(&present);
    std::string text = "[";
    for (int axis = 0; axis < width; ++axis) {
      text +=
          (axis == component ? value_ : to_toml({}, numbers != nullptr ? (*numbers)[axis] : 0.0)) +
          ",";
    }
    return text + "]";
  }

  std::string value_;
  Source source_;
  TableReader tables_;
};

}  // namespace

void read_document(std::string_view text, const std::string& source,
                   const std::filesystem::path& folder, const Extend& extend, Scene& scene,
                   Origins& origins) {
  toml::table document = parse_document(text, source);
  const Source file{source};
  const auto format = take(document, {.key = "format", .range = {1, 1e9}, .whole = true}, file);
  if (format && std::get<double>(format->first) > format_version) {
    throw files::InputError(
        format->second,
        fmt::format("format {} needs a newer Impact Lab; this one reads up to format {}",
                    std::get<double>(format->first), format_version));
  }
  if (auto base = take(document, {.key = "extends", .kind = Kind::text}, file)) {
    auto& name = std::get<std::string>(base->first);
    std::ranges::replace(name, '\\', '/');
    extend(name, base->second);
  }
  TableReader(file, folder, origins).read_table(document, [&] { return Fields::of(scene); }, "");
}

void read_override(const Override& change, Scene& scene, Origins& origins) {
  refuse_deep_keys(change.value, change.key);
  const std::string key = with_node_names(change.key);
  OverrideReader(change, origins).read([&] { return Fields::of(scene); }, split_key(key), "");
}

}  // namespace impactlab::scene
