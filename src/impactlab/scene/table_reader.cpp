#include "impactlab/scene/table_reader.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "impactlab/files/inputs.hpp"
#include "impactlab/files/text.hpp"
#include "impactlab/scene/key.hpp"
#include "impactlab/scene/nodes.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {
namespace {

bool is_auto(const Value& value) {
  return std::holds_alternative<std::monostate>(value);
}

}  // namespace

void TableReader::refuse_key(const Fields& fields, std::string_view key, const std::string& path,
                             const files::Location& where) {
  std::vector<std::string_view> known;
  known.reserve(fields.values.size() + fields.sections.size() + 2);
  for (const Field& field : fields.values) known.push_back(field.parameter.key);
  for (const Section& section : fields.sections) known.push_back(section.key);
  if (path.empty()) known.insert(known.end(), {"extends", "format"});
  throw files::InputError(
      where, fmt::format("unknown key '{}'{}; did you mean '{}'?", key,
                         path.empty() ? "" : " in " + path, files::nearest(key, known)));
}

const toml::table& TableReader::as_table(const toml::node& node, const std::string& path) const {
  if (node.is_table()) return *node.as_table();
  throw files::InputError(source_.at(node.source()),
                          fmt::format("{} must be a table, not {}", path, what_is(node)));
}

void TableReader::read_table(const toml::node& node, const Describe& describe,
                             const std::string& path, std::string_view skipped) {
  const std::vector<Entry> entries = in_file_order(as_table(node, path));
  const Fields fields = describe();
  for (const auto [key, item] : entries) {
    if (const Field* field = fields.value(key->str())) {
      read_field(*item, fields, *field, path);
    } else if (const Section* section = fields.section(key->str())) {
      read_section(*item, *section, join_key(path, section->key));
    } else if (skipped.empty() || files::lowercase(key->str()) != skipped) {
      refuse_key(fields, key->str(), path, source_.at(key->source()));
    }
  }
  check_keys(entries, describe(), path);
}

void TableReader::read_field(const toml::node& node, const Fields& fields, const Field& field,
                             const std::string& path) {
  const std::string key = join_key(path, field.parameter.key);
  Value value = read_value(node, field.parameter, key, source_);
  if (auto* text = std::get_if<std::string>(&value);
      text && field.parameter.is_path && !text->empty()) {
    std::ranges::replace(*text, '\\', '/');
    *text = (folder_ / *text).lexically_normal().string();
    files::note_input(*text);  // even if a later layer names another
  }
  field.set(value);
  if (!field.parameter.replaces.empty() && !is_auto(value))
    fields.value(field.parameter.replaces)->set({});

  origins_[key] = source_.at(node.source());
  if (field.parameter.kind != Kind::labelled) return;
  for (const auto [label, item] : in_file_order(*node.as_table())) {
    origins_[join_key(key, label->str())] = source_.at(item->source());
  }
}

void TableReader::read_section(const toml::node& node, const Section& section,
                               const std::string& path) {
  const files::Location where = source_.at(node.source());
  if (section.form == Section::Form::named) {
    read_named(node, section, path);
    return;
  }
  origins_.try_emplace(path, where);
  if (section.form == Section::Form::list) {
    const toml::array* items = node.as_array();
    if (items == nullptr) {
      throw files::InputError(
          where, fmt::format("{} must be a list of tables, not {}", path, what_is(node)));
    }
    section.resize(0);
    section.resize(items->size());
    for (std::size_t index = 0; index < items->size(); ++index) {
      const std::string item_path = join_key(path, std::to_string(index));
      origins_[item_path] = source_.at((*items)[index].source());
      read_table((*items)[index], [&] { return section.fields(index); }, item_path);
    }
  } else if (section.form == Section::Form::optional && node.is_boolean()) {
    section.resize(node.as_boolean()->get() ? 1 : 0);
  } else {
    section.resize(1);
    read_table(node, [&] { return section.fields(0); }, path);
  }
}

void TableReader::read_named(const toml::node& node, const Section& section,
                             const std::string& path) {
  std::unordered_map<std::string, std::size_t> indices;
  for (std::size_t index = 0; index < section.size(); ++index) indices[section.name(index)] = index;

  std::vector<std::size_t> dropped;
  for (const auto [key, item] : in_file_order(as_table(node, path))) {
    const std::string name(key->str());
    const files::Location where = source_.at(key->source());
    if (const auto cause = find_bad_name(name); cause && !indices.contains(name))
      throw files::InputError(where, *cause);
    if (item->is_boolean() && !item->as_boolean()->get() && indices.contains(name)) {
      if (!whole_of(name).empty()) {
        read_table(
            toml::table{{"placed", false}}, [&] { return section.fields(indices[name]); },
            join_key(path, name));
        continue;
      }
      for (const auto& [other, index] : indices) {
        if (other == name || whole_of(other) == name) dropped.push_back(index);
      }
      continue;
    }
    if (!item->is_table()) {
      throw files::InputError(
          where, fmt::format("{0}.{1} must be a table, as in [{0}.NAME], not {2}", path, name,
                             what_is(*item)));
    }
    const auto [entry, is_new] = indices.try_emplace(name, section.size());
    const std::size_t index = entry->second;
    if (index >= static_cast<std::size_t>(max_bodies)) {
      throw files::InputError(where,
                              fmt::format("more {} tables than the limit of {}", path, max_bodies));
    }
    if (is_new) {
      section.resize(index + 1);
      section.name(index) = name;
      origins_[join_key(path, name)] = where;
    }
    const bool is_body = path == "body" && whole_of(name).empty();
    read_table(
        *item, [&] { return section.fields(index); }, join_key(path, name), is_body ? "nodes" : "");
    if (is_body) read_nodes(*item->as_table(), name, section, indices);
  }
  std::ranges::sort(dropped, std::greater{});
  for (const std::size_t index : dropped) section.erase(index);
}

/// Each table under `nodes` is that of a body of its own; `false` leaves the node out.
void TableReader::read_nodes(const toml::table& body, const std::string& name,
                             const Section& bodies,
                             std::unordered_map<std::string, std::size_t>& indices) {
  const toml::table left_out{{"placed", false}};
  for (const auto& [word, nodes] : body) {
    if (files::lowercase(word.str()) != "nodes") continue;
    for (const auto [key, item] : in_file_order(as_table(nodes, "body." + name + ".nodes"))) {
      const files::Location where = source_.at(key->source());
      if (const auto cause = find_bad_name(key->str())) throw files::InputError(where, *cause);
      const std::string full_name = fmt::format("{}/{}", name, key->str());
      const auto [entry, is_new] = indices.try_emplace(full_name, bodies.size());
      const std::size_t index = entry->second;
      if (is_new) {
        bodies.resize(index + 1);
        bodies.name(index) = full_name;
        bodies.fields(index).value("shape")->set(std::string("mesh"));
        origins_["body." + full_name] = where;
      }
      const bool is_false = item->is_boolean() && !item->as_boolean()->get();
      read_table(
          is_false ? left_out : *item, [&] { return bodies.fields(index); }, "body." + full_name);
    }
  }
}

/// Refuses keys that would otherwise be ignored without a word.
void TableReader::check_keys(const std::vector<Entry>& entries, const Fields& fields,
                             const std::string& path) const {
  std::vector<std::string> stated;
  for (const auto [key, item] : entries) {
    const files::Location where = source_.at(key->source());
    const std::string name = files::lowercase(key->str());
    if (std::ranges::find(stated, name) != stated.end()) {
      throw files::InputError(where, fmt::format("{} is given twice", join_key(path, name)));
    }
    const Field* field = fields.value(name);
    if (field == nullptr) continue;
    const Parameter& parameter = field->parameter;
    if (parameter.optional && is_auto(field->get()) && item->is_string()) continue;
    stated.push_back(name);
    if (std::ranges::find(stated, parameter.replaces) != stated.end()) {
      throw files::InputError(where, fmt::format("{} has both {} and {}; give one of them", path,
                                                 parameter.replaces, name));
    }
    if (parameter.is_shape && !parameter.used) {
      throw files::InputError(
          where, fmt::format("{} is a {}, which has no {}", path,
                             std::get<std::string>(fields.value("shape")->get()), name));
    }
  }
}

}  // namespace impactlab::scene
