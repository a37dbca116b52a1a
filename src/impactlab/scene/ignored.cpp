#include "impactlab/scene/ignored.hpp"

#include <fmt/core.h>

#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/key.hpp"
#include "impactlab/scene/settings.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {
namespace {

bool is_within(std::string_view key, std::string_view table) {
  return table.empty() ||
         (key.starts_with(table) && (key.size() == table.size() || key[table.size()] == '.'));
}

bool is_used_in(const Fields& fields, std::string_view key) {
  const Field* field = fields.value(key);
  return field != nullptr ? field->parameter.used : fields.section(key)->used;
}

class IgnoredKeyFinder {
 public:
  using Describe = std::function<Fields()>;

  IgnoredKeyFinder(const Scene& scene, std::string_view table) : table_(table) {
    for (const Action& action : scene.actions) varied_.push_back(action.key);
    for (const auto& [label, keys] : scene.panel.parameters)
      varied_.insert(varied_.end(), keys.begin(), keys.end());
    varied_.push_back(scene.panel.compare.substr(0, scene.panel.compare.find('=')));
  }

  /// `defaults` describes the same table of a scratch scene.
  void search(const Describe& describe, const Fields& defaults, const std::string& path) {
    const Fields fields = describe();
    for (std::size_t index = 0; index < fields.values.size(); ++index) {
      const Parameter& parameter = fields.values[index].parameter;
      // The reader refuses a shape's key where it is stated; what is left here is inherited.
      if (parameter.used || parameter.is_shape) continue;
      const Value usual = defaults.values[index].get();
      if (fields.values[index].get() != usual)
        add(describe, path, parameter.key, to_toml(parameter, usual));
    }
    for (std::size_t index = 0; index < fields.sections.size(); ++index) {
      const Section& section = fields.sections[index];
      if (section.used) {
        search(section, defaults.sections[index], join_key(path, section.key));
      } else if (section.form == Section::Form::optional && section.size() == 1) {
        add(describe, path, section.key, "false");
      }
    }
  }

  std::vector<IgnoredKey> found;

 private:
  void search(const Section& section, const Section& scratch, const std::string& path) {
    if (section.size() == 0) return;
    scratch.resize(1);
    const Fields defaults = scratch.fields(0);
    for (std::size_t index = 0; index < section.size(); ++index) {
      std::string key = path;
      if (section.form == Section::Form::named) key = join_key(path, section.name(index));
      if (section.form == Section::Form::list) key = join_key(path, std::to_string(index));
      if (is_within(key, table_) || is_within(table_, key))
        search([&] { return section.fields(index); }, defaults, key);
    }
  }

  /// Whether the scene changes this key, or lets its user do so at once.
  bool is_varied(std::string_view key) const {
    const std::vector<std::string_view> wanted = split_key(key);
    return std::ranges::any_of(varied_, [&](const std::string& other) {
      return std::ranges::equal(split_key(other), wanted, [](auto names, auto name) {
        return std::ranges::count(split_key(names, ','), name) > 0;
      });
    });
  }

  /// The choice beside the key, another value of which would bring it into use; or null.
  static const Field* find_decider(const Describe& describe, const Fields& fields,
                                   std::string_view key) {
    for (const Field& field : fields.values) {
      const Value present = field.get();
      for (const std::string_view choice : field.parameter.choices) {
        field.set(std::string(choice));
        const bool used = is_used_in(describe(), key);
        field.set(present);
        if (used) return &field;
      }
    }
    return nullptr;
  }

  void add(const Describe& describe, const std::string& path, std::string_view key,
           std::string unset) {
    if (!is_within(path, table_)) return;
    const Fields fields = describe();
    std::string cause = "has no effect, given the keys beside it";
    if (const Field* decider = find_decider(describe, fields, key)) {
      const Parameter& parameter = decider->parameter;
      if (is_varied(join_key(path, parameter.key))) return;
      cause = fmt::format("has no effect with {} = {}", parameter.key,
                          to_toml(parameter, decider->get()));
    } else if (std::ranges::any_of(fields.values, [&](const Field& field) {
                 return field.parameter.key != key &&
                        is_varied(join_key(path, field.parameter.key));
               })) {
      return;
    }
    found.push_back({join_key(path, key), std::move(cause), std::move(unset)});
  }

  std::string_view table_;
  std::vector<std::string> varied_;
};

/// A key that a split body hands down may be meant for only some of its nodes.
bool is_shared_by_nodes(const Scene& scene, std::string_view key) {
  const std::vector<std::string_view> parts = split_key(key);
  const Body* body = parts.size() > 2 && parts[0] == "body" ? scene.find_body(parts[1]) : nullptr;
  return body != nullptr &&
         (body->split ||
          (body->lineage.inherited && !body->lineage.stated.contains(std::string(parts[2]))));
}

/// Those that depend on another table.
void add_idle_tables(const Scene& scene, std::vector<IgnoredKey>& found) {
  for (const Body& body : scene.bodies) {
    const std::string key = "body." + body.name;
    if (body.shape.source.decompose && body.shape.kind == ShapeKind::mesh &&
        body.type != BodyType::dynamic && !body.breakable) {
      found.push_back({key + ".decompose",
                       "has no effect: a mesh that is not dynamic collides as its triangles",
                       "false"});
    }
    if (body.speed && body.type == BodyType::dynamic && body.velocity == glm::dvec3(0))
      found.push_back({key + ".speed", "has no effect without a velocity to rescale", "\"auto\""});
  }
  for (const Joint& joint : scene.joints) {
    const Body* a = scene.find_body(joint.a);
    const Body* b = scene.find_body(joint.b);
    const auto moves = [](const Body* end) {
      return end != nullptr && end->type == BodyType::dynamic;
    };
    if ((a != nullptr && !a->placed) || (b != nullptr && !b->placed)) {
      found.push_back({"joint." + joint.name, "has no effect: one of its bodies is not placed"});
    } else if (!moves(a) && !moves(b)) {
      found.push_back({"joint." + joint.name, "has no effect: it holds no dynamic body"});
    }
  }
  for (const auto& [title, paths] : scene.direction.video.plots) {
    for (const std::string& path : paths) {
      if (const auto problem = find_measure_problem(scene, "video.plots", path))
        found.push_back({problem->key, "has an empty plot: " + problem->cause});
    }
  }
}

}  // namespace

std::vector<IgnoredKey> ignored_keys(Scene& scene, std::string_view table) {
  IgnoredKeyFinder finder(scene, table);
  Scene scratch;
  finder.search([&] { return Fields::of(scene); }, Fields::of(scratch), "");
  add_idle_tables(scene, finder.found);
  std::erase_if(finder.found, [&](const IgnoredKey& each) {
    return !is_within(each.key, table) || is_shared_by_nodes(scene, each.key);
  });
  return std::move(finder.found);
}

bool has_effect(const Scene& scene, std::string_view key) {
  const std::vector<Setting> found = settings(scene, key);
  return found.empty() || found.front().parameter.used;
}

}  // namespace impactlab::scene
