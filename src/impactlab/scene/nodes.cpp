#include "impactlab/scene/nodes.hpp"

#include <fmt/format.h>

#include <map>
#include <unordered_map>

#include "impactlab/files/text.hpp"
#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/instances.hpp"
#include "impactlab/scene/key.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {
namespace {

/// The body that a node is if it overrides nothing, but for its triangles.
Body heritage(const Body& whole, const Body& node) {
  Body body = whole;
  body.name = node.name;
  body.split = false;
  body.shape = {.kind = whole.shape.kind, .source = whole.shape.source};
  if (!whole.shape.source.file.empty())
    body.shape.source.node = node.name.substr(whole.name.size() + 1);
  const Placement& place = node.lineage.place;
  const glm::dquat turn = whole.placement.quaternion();
  body.placement.position += turn * place.position;
  if (place.orientation) {
    const glm::dquat both = turn * place.quaternion();
    body.placement.rotation.reset();
    body.placement.orientation = {both.x, both.y, both.z, both.w};
  }
  if (whole.type == BodyType::kinematic)
    body.pivot = whole.pivot.value_or(whole.placement.position);
  return body;
}

bool are_alike(const Section& first, const Section& second) {
  if (first.size() != second.size()) return false;
  for (std::size_t index = 0; index < first.size(); ++index) {
    const Fields one = first.fields(index);
    const Fields other = second.fields(index);
    if (!std::ranges::equal(one.values, other.values, {}, &Field::get, &Field::get) ||
        !std::ranges::equal(one.sections, other.sections, are_alike))
      return false;
  }
  return true;
}

/// Gives `own` the value of `now` for each key that is neither stated nor changed from `before`.
/// The editor changes values without stating them.
void inherit(const Fields& own, const Fields& before, const Fields& now,
             const std::set<std::string>& stated, const std::string& path) {
  std::vector<std::string_view> kept{"vertices", "triangles"};
  for (std::size_t index = 0; index < own.values.size(); ++index) {
    const Field& field = own.values[index];
    if (field.parameter.key == kept[0] || field.parameter.key == kept[1]) continue;
    if (stated.contains(join_key(path, field.parameter.key)) ||
        field.get() != before.values[index].get())
      kept.insert(kept.end(), {field.parameter.key, field.parameter.replaces});
  }
  for (std::size_t index = 0; index < own.values.size(); ++index) {
    if (std::ranges::count(kept, own.values[index].parameter.key) == 0)
      own.values[index].set(now.values[index].get());
  }
  for (std::size_t index = 0; index < own.sections.size(); ++index) {
    const Section& section = own.sections[index];
    const Section& old = before.sections[index];
    const Section& fresh = now.sections[index];
    const std::string key = join_key(path, section.key);
    if (section.key == "parts") continue;
    const auto within = stated.lower_bound(key + ".");
    const bool is_own = stated.contains(key) || !are_alike(section, old) ||
                        (within != stated.end() && within->starts_with(key + "."));
    if (is_own && section.form == Section::Form::list) continue;
    if (!is_own) section.resize(fresh.size());
    if (section.size() == 0) continue;
    old.resize(section.size());
    fresh.resize(section.size());
    for (std::size_t item = 0; item < section.size(); ++item) {
      const Fields fields = section.fields(item);
      inherit(fields, is_own ? old.fields(item) : fields, fresh.fields(item), stated, key);
    }
  }
}

void follow(const Body& whole, Body& node) {
  auto latest = std::make_shared<const Body>(heritage(whole, node));
  // Copies, since comparing tables grows them.
  Body before = node.lineage.inherited ? *node.lineage.inherited : unread_node();
  Body now = *latest;
  inherit(Fields::of(node), Fields::of(before), Fields::of(now), node.lineage.stated, "");
  node.lineage.inherited = std::move(latest);
}

/// Makes `base` differ in the numbers that only `node` states, so that they are written even where
/// they equal the inherited ones, and stay the node's own when those change.
void unset_stated(Body& base, const Body& node) {
  if (node.lineage.stated.empty()) return;
  const Fields fields = Fields::of(base);
  for (const std::string& key : node.lineage.stated) {
    const Field* field = fields.value(key);
    if (field == nullptr || base.lineage.stated.contains(key)) continue;
    if (field->parameter.kind == Kind::number) field->set(std::numeric_limits<double>::max());
  }
}

}  // namespace

std::string_view whole_of(std::string_view body_name) {
  const std::size_t slash = body_name.find('/');
  return body_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

Body unread_node() {
  return {.shape = {.kind = ShapeKind::mesh}};
}

std::string with_node_names(std::string_view key) {
  const std::vector<std::string_view> parts = split_key(key);
  if (parts.size() < 4 || files::lowercase(parts[0]) != "body" ||
      files::lowercase(parts[2]) != "nodes")
    return std::string(key);
  std::vector<std::string> names;
  for (const std::string_view whole : split_key(parts[1], ',')) {
    for (const std::string_view node : split_key(parts[3], ','))
      names.push_back(fmt::format("{}/{}", whole, node));
  }
  std::string joined = fmt::format("body.{}", fmt::join(names, ","));
  for (const std::string_view part : std::span(parts).subspan(4)) joined = join_key(joined, part);
  return joined;
}

std::string with_node_tables(std::string_view key) {
  std::string text(key);
  const std::size_t slash = text.find_first_of("/.", 5);
  if (text.starts_with("body.") && slash != std::string::npos && text[slash] == '/')
    text.replace(slash, 1, ".nodes.");
  return text;
}

std::optional<Problem> set_nodes(Scene& scene, std::size_t index,
                                 const std::vector<NodePlace>& nodes) {
  const std::string whole = scene.bodies[index].name;
  if (std::ssize(nodes) > max_bodies) {
    return Problem{
        fmt::format("body.{}.split", whole),
        fmt::format("this makes {} bodies, more than the limit of {}", nodes.size(), max_bodies)};
  }
  std::map<std::string, Body> earlier;
  for (Body& body : scene.bodies) {
    if (whole_of(body.name) == whole) earlier[body.name] = body;
  }
  std::erase_if(scene.bodies, [&](const Body& body) { return whole_of(body.name) == whole; });

  std::vector<Body> made;
  made.reserve(nodes.size());
  for (const NodePlace& node : nodes) {
    const std::string name = fmt::format("{}/{}", whole, node.name);
    auto known = earlier.extract(name);
    Body& body = made.emplace_back(known ? std::move(known.mapped()) : unread_node());
    body.name = name;
    body.lineage.place = node.placement;
    body.shape.resolved.node.clear();  // so that it is read from the file again
  }
  for (const auto& [name, body] : earlier) {
    if (body.lineage.inherited) continue;  // It came from another file.
    std::vector<std::string_view> names(nodes.size());
    std::ranges::transform(nodes, names.begin(),
                           [](const NodePlace& node) -> std::string_view { return node.name; });
    const std::string_view wanted = std::string_view(name).substr(whole.size() + 1);
    return Problem{"body." + name, fmt::format("the file has no node '{}'; did you mean '{}'?",
                                               wanted, files::nearest(wanted, names))};
  }
  const auto after = std::ranges::find(scene.bodies, whole, &Body::name) + 1;
  scene.bodies.insert(after, std::move_iterator(made.begin()), std::move_iterator(made.end()));
  return std::nullopt;
}

void inherit_keys(Scene& scene, const Origins& origins) {
  if (std::ranges::none_of(scene.bodies, &Body::split)) return;
  std::unordered_map<std::string_view, Body*> bodies;
  for (Body& body : scene.bodies) bodies[body.name] = &body;
  for (const auto& [key, where] : origins) {
    const std::size_t dot = key.find('.', 5);
    if (!key.starts_with("body.") || dot == std::string::npos) continue;
    const auto found = bodies.find(std::string_view(key).substr(5, dot - 5));
    if (found != bodies.end() && !whole_of(found->first).empty())
      found->second->lineage.stated.insert(key.substr(dot + 1));
  }
  for (Body& body : scene.bodies) {
    const auto whole = bodies.find(whole_of(body.name));
    if (whole == bodies.end() || !whole->second->split) continue;
    follow(*whole->second, body);
  }
}

std::vector<IgnoredKey> drop_stray_nodes(Scene& scene) {
  std::set<std::string, std::less<>> split;
  for (const Body& body : scene.bodies) {
    if (body.split) split.insert(body.name);
  }
  std::vector<IgnoredKey> stated;
  std::erase_if(scene.bodies, [&](const Body& body) {
    const std::string_view whole = whole_of(body.name);
    if (whole.empty() || split.contains(whole)) return false;
    if (!body.lineage.inherited)
      stated.push_back({"body." + body.name, "has no effect without split = true"});
    return true;
  });
  return stated;
}

Scene with_inherited_nodes(Scene base, const Scene& scene) {
  std::map<std::string, Body> earlier;
  const auto is_node = [](const Body& body) { return !whole_of(body.name).empty(); };
  for (const Body& body : base.bodies) {
    if (is_node(body)) earlier[body.name] = body;
  }
  std::erase_if(base.bodies, is_node);
  const BodyIndex bodies(scene);
  for (const Body& node : scene.bodies) {
    if (!is_node(node)) continue;
    const Body& whole = *bodies.find(whole_of(node.name));
    auto known = earlier.extract(node.name);
    Body& body = base.bodies.emplace_back(known ? std::move(known.mapped()) : unread_node());
    body.name = node.name;
    body.lineage.place = whole.shape.source.file.empty() ? Placement{} : node.lineage.place;
    follow(whole, body);
    unset_stated(body, node);
  }
  return base;
}

}  // namespace impactlab::scene
