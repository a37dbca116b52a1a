#include "impactlab/scene/settings.hpp"

#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/key.hpp"
#include "impactlab/scene/nodes.hpp"

namespace impactlab::scene {
namespace {

using Keys = std::span<const std::string_view>;

void collect(const Fields& fields, Keys wanted, const std::string& path,
             std::vector<Setting>& found);

void collect(const Field& field, Keys wanted, const std::string& path,
             std::vector<Setting>& found) {
  Setting setting{path, field.parameter, field.get()};
  if (wanted.empty()) {
    found.push_back(std::move(setting));
    return;
  }
  const int component = wanted.size() == 1 && wanted[0].size() == 1 ? wanted[0][0] - '0' : -1;
  if (setting.parameter.kind != Kind::vector || component < 0 ||
      component >= setting.parameter.width)
    return;
  const auto* numbers = std::get_if<Numbers>(&setting.value);
  setting.value = numbers != nullptr ? double{(*numbers)[component]} : 0.0;
  setting.key = join_key(path, wanted[0]);
  setting.parameter.kind = setting.parameter.whole ? Kind::integer : Kind::number;
  setting.parameter.width = 1;
  setting.parameter.optional = false;
  found.push_back(std::move(setting));
}

void collect(const Section& section, Keys wanted, const std::string& path,
             std::vector<Setting>& found) {
  if (section.form == Section::Form::single || section.form == Section::Form::optional) {
    if (section.form == Section::Form::optional && wanted.empty()) {
      found.push_back(
          {path,
           {.key = section.key, .help = section.help, .used = section.used, .kind = Kind::flag},
           section.size() == 1});
    }
    if (section.size() == 1) collect(section.fields(0), wanted, path, found);
  } else if (wanted.empty()) {
    for (std::size_t index = 0; index < section.size(); ++index) {
      const std::string name = section.name ? section.name(index) : std::to_string(index);
      collect(section.fields(index), wanted, join_key(path, name), found);
    }
  } else {
    const std::vector<std::string_view> names = split_key(wanted[0], ',');
    if (!std::ranges::all_of(names,
                             [&](std::string_view name) { return section.find(name).has_value(); }))
      return;
    collect(section.fields(*section.find(names[0])), wanted.subspan(1), join_key(path, wanted[0]),
            found);
  }
}

void collect(const Fields& fields, Keys wanted, const std::string& path,
             std::vector<Setting>& found) {
  if (wanted.empty()) {
    for (const Field& field : fields.values)
      collect(field, wanted, join_key(path, field.parameter.key), found);
    for (const Section& section : fields.sections)
      collect(section, wanted, join_key(path, section.key), found);
  } else if (const Field* field = fields.value(wanted[0])) {
    collect(*field, wanted.subspan(1), join_key(path, field->parameter.key), found);
  } else if (const Section* section = fields.section(wanted[0])) {
    collect(*section, wanted.subspan(1), join_key(path, section->key), found);
  }
}

}  // namespace

std::vector<std::string> single_keys(std::string_view key) {
  std::vector<std::string> keys{""};
  for (const std::string_view piece : split_key(key)) {
    std::vector<std::string> longer;
    for (const std::string& start : keys) {
      for (const std::string_view name : split_key(piece, ','))
        longer.push_back(join_key(start, name));
    }
    keys = std::move(longer);
    if (keys.size() > 100'000) return {};
  }
  return keys;
}

std::vector<Setting> settings(const Scene& scene, std::string_view key) {
  std::vector<Setting> found;
  const std::string direct = with_node_names(key);
  // Fields can write as well as read; here they only read.
  collect(Fields::of(const_cast<Scene&>(scene)),
          key.empty() ? std::vector<std::string_view>{} : split_key(direct), "", found);
  return found;
}

bool is_live(const Scene& scene, std::string_view key) {
  const std::vector<std::string> keys = single_keys(with_node_names(key));
  return !keys.empty() && std::ranges::all_of(keys, [&](const std::string& single) {
    const std::vector<Setting> found = settings(scene, single);
    return found.size() == 1 && found[0].parameter.live &&
           split_key(found[0].key).size() == split_key(single).size();
  });
}

}  // namespace impactlab::scene
