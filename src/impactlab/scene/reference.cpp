#include <fmt/format.h>

#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/key.hpp"
#include "impactlab/scene/settings.hpp"

namespace impactlab::scene {
namespace {

std::string type_of(const Parameter& parameter) {
  const Range any = Parameter{}.range;
  const bool bounded = parameter.range.low != any.low || parameter.range.high != any.high;
  const std::string range =
      bounded ? fmt::format(", {:g} to {:g}", parameter.range.low, parameter.range.high) : "";
  switch (parameter.kind) {
    case Kind::flag:
      return "true or false";
    case Kind::integer:
      return "whole number" + range;
    case Kind::number:
      return "number" + range;
    case Kind::text:
      return "text";
    case Kind::literal:
      return "any value";
    case Kind::choice:
      return fmt::format("`{}`", fmt::join(parameter.choices, "`, `"));
    case Kind::vector:
      return fmt::format("{} numbers{}", parameter.width, range);
    case Kind::rows:
      return parameter.width == 1 ? "list of numbers"
                                  : fmt::format("list of lists of {}", parameter.width);
    case Kind::grid:
      return "list of lists of numbers";
    case Kind::texts:
      return "list of texts";
    case Kind::labelled:
      break;
  }
  return "table of labels";
}

std::string default_of(const Field& field) {
  const std::string text = to_toml(field.parameter, field.get());
  if (text.empty() || text == "\"\"" || text == "[]" || text == "{  }") return "";
  return text == "\"auto\"" ? "auto" : "`" + text + "`";
}

void append_table(const Fields& fields, const std::string& path, std::string& page) {
  if (!fields.values.empty())
    page += "| Key | Takes | Unit | Default | Live | Meaning |\n|---|---|---|---|---|---|\n";
  for (const Field& field : fields.values) {
    const Parameter& parameter = field.parameter;
    page +=
        fmt::format("| `{}` | {} | {} | {} | {} | {} |\n", parameter.key, type_of(parameter),
                    parameter.unit, default_of(field), parameter.live ? "yes" : "", parameter.help);
  }
  for (const Section& section : fields.sections) {
    std::string key = join_key(path, section.key);
    // A part of a compound has parts of its own, without end.
    if (path.ends_with(join_key(section.key, "N"))) continue;
    if (section.form == Section::Form::named) key += ".NAME";
    if (section.form == Section::Form::list) key += ".N";
    page += fmt::format("\n{} `{}`\n\n{}\n\n", path.empty() ? "##" : "###", key, section.help);
    section.resize(1);
    append_table(section.fields(0), key, page);
  }
}

}  // namespace

std::string reference_page() {
  std::string page =
      "# Scene keys\n\n"
      "Printed by `impactlab list --keys`. [Scene files](scenes.md) explains how they fit "
      "together.\n"
      "A live key applies to a running simulation; any other restarts it.\n\n"
      "## Top level\n\n";
  Scene scene;
  append_table(Fields::of(scene), "", page);
  return page;
}

}  // namespace impactlab::scene
