#include "impactlab/scene/writer.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/key.hpp"
#include "impactlab/scene/meshes.hpp"
#include "impactlab/scene/nodes.hpp"

namespace impactlab::scene {
namespace {

// Throughout, `base` describes a scratch scene that is grown to hold a default for each new table.

using Lines = std::vector<std::string>;

Lines changed_keys(const Fields& fields, const Fields& base, bool with_singles);

std::string inline_table(const Lines& entries) {
  return entries.empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(entries, ", "));
}

std::string list_text(const Section& list, const Section& scratch) {
  std::string text = "[";
  for (std::size_t index = 0; index < list.size(); ++index) {
    scratch.resize(scratch.size() + 1);
    const Lines entries =
        changed_keys(list.fields(index), scratch.fields(scratch.size() - 1), true);
    text += "\n  " + inline_table(entries) + ",";
    scratch.resize(scratch.size() - 1);
  }
  return text + (list.size() > 0 ? "\n]" : "]");
}

/// The value of a section that is written on its key's line; empty if it has not changed.
std::string section_text(const Section& section, const Section& base) {
  if (section.form == Section::Form::list) {
    const std::string text = list_text(section, base);
    return text == list_text(base, base) ? "" : text;
  }
  const bool was_present = base.size() == 1;
  if (section.size() == 0) return was_present ? "false" : "";
  base.resize(1);
  const Lines entries = changed_keys(section.fields(0), base.fields(0), true);
  if (entries.empty()) return was_present ? "" : "true";
  return inline_table(entries);
}

Lines changed_keys(const Fields& fields, const Fields& base, bool with_singles) {
  Lines entries;
  for (std::size_t index = 0; index < fields.values.size(); ++index) {
    const Parameter& parameter = fields.values[index].parameter;
    if (parameter.is_shape && !parameter.used) continue;
    const Value value = fields.values[index].get();
    const std::string text = to_toml(parameter, value);
    // Compared as text, in which 0 and -0 differ.
    if (text == to_toml(parameter, base.values[index].get())) continue;
    entries.push_back(fmt::format("{} = {}", parameter.key, text));
  }
  for (std::size_t index = 0; index < fields.sections.size(); ++index) {
    const Section& section = fields.sections[index];
    if (section.form == Section::Form::named ||
        (section.form == Section::Form::single && !with_singles))
      continue;
    const std::string text = section_text(section, base.sections[index]);
    if (!text.empty()) entries.push_back(fmt::format("{} = {}", section.key, text));
  }
  return entries;
}

void append_block(const std::string& header, const Lines& entries, std::string& file) {
  if (!header.empty()) file += "\n[" + header + "]\n";
  for (const std::string& entry : entries) file += entry + "\n";
}

std::string header_of(const std::string& path, std::string_view name) {
  const std::string_view whole = whole_of(name);
  if (whole.empty()) return join_key(path, toml_key(name));
  return fmt::format("{}.{}.nodes.{}", path, toml_key(whole),
                     toml_key(name.substr(whole.size() + 1)));
}

void append_named(const Section& section, const Section& base, const std::string& path,
                  std::string& file) {
  std::unordered_map<std::string, std::size_t> unmatched;
  for (std::size_t index = 0; index < base.size(); ++index) unmatched[base.name(index)] = index;
  const std::size_t count = base.size();

  for (std::size_t index = 0; index < section.size(); ++index) {
    const auto match = unmatched.extract(section.name(index));
    if (!match) base.resize(count + 1);
    const Lines entries =
        changed_keys(section.fields(index), base.fields(match ? match.mapped() : count), true);
    if (!match || !entries.empty())
      append_block(header_of(path, section.name(index)), entries, file);
    base.resize(count);
  }

  Lines removals;
  for (std::size_t index = 0; index < count; ++index) {
    if (unmatched.contains(base.name(index)))
      removals.push_back(toml_key(base.name(index)) + " = false");
  }
  if (!removals.empty()) append_block(path, removals, file);
}

void append_table(const Fields& fields, const Fields& base, const std::string& path,
                  std::string& file) {
  if (const Lines entries = changed_keys(fields, base, false); !entries.empty())
    append_block(path, entries, file);
  for (std::size_t index = 0; index < fields.sections.size(); ++index) {
    const Section& section = fields.sections[index];
    const std::string key = join_key(path, section.key);
    if (section.form == Section::Form::named)
      append_named(section, base.sections[index], key, file);
    if (section.form == Section::Form::single)
      append_table(section.fields(0), base.sections[index].fields(0), key, file);
  }
}

std::string write_over(Scene scene, Scene base, const std::string& preamble) {
  std::string file = fmt::format("format = {}\n{}", format_version, preamble);
  append_table(Fields::of(scene), Fields::of(base), "", file);
  return file;
}

}  // namespace

std::string write(const Scene& scene) {
  Scene whole = with_meshes_inline(scene);
  Scene base = with_inherited_nodes({}, whole);
  return write_over(std::move(whole), std::move(base), "");
}

std::string write_beside(const Scene& scene, const std::filesystem::path& folder) {
  return write_over(with_meshes_by_file(scene, folder),
                    with_meshes_by_file(with_inherited_nodes({}, scene), folder), "");
}

std::string write_changes(const Scene& scene, const Scene& base, const std::string& base_name,
                          const std::filesystem::path& folder) {
  return write_over(with_meshes_by_file(scene, folder),
                    with_meshes_by_file(with_inherited_nodes(base, scene), folder),
                    "extends = " + toml_string(std::string_view(base_name)) + "\n");
}

}  // namespace impactlab::scene
