#include "impactlab/scene/editing.hpp"

#include <fmt/format.h>

#include <array>
#include <map>
#include <unordered_set>

#include "impactlab/geometry/polyhedron.hpp"
#include "impactlab/geometry/random.hpp"
#include "impactlab/scene/key.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/nodes.hpp"
#include "impactlab/scene/placing.hpp"
#include "impactlab/scene/tables.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {
namespace {

using glm::dvec3;

std::vector<dvec3> rock(double size, std::string_view name) {
  constexpr int corners = 16;
  geometry::Random random(1, name);
  std::vector<dvec3> points(corners);
  for (dvec3& point : points) point = tidy(random.direction() * dvec3(0.6, 0.45, 0.5) * size);
  return points;
}

/// The point of a body's own box that is nearest to `point`.
dvec3 nearest_on(const Scene& scene, const Item& item, const dvec3& point) {
  const Body& body = table_of(scene.bodies, item);
  const Extent box = extent_of(body.shape);
  const dvec3 origin = place_of(scene, item).value();
  const glm::dquat turn = body.placement.quaternion();
  return origin + turn * glm::clamp(glm::conjugate(turn) * (point - origin), box.low, box.high);
}

/// Between two bodies, where the first is nearest to the second. A hinge to the world is on an
/// upright edge, as a door's is, and other joints that swing are on top.
dvec3 likely_anchor(const Scene& scene, const Joint& joint) {
  const Item a{Item::body, joint.a};
  const dvec3 middle = place_of(scene, a).value();
  if (!joint.b.empty())
    return nearest_on(scene, a, nearest_on(scene, {Item::body, joint.b}, middle));
  if (joint.type == JointType::fixed || joint.type == JointType::slider) return middle;
  const Body& body = table_of(scene.bodies, a);
  const Extent box = extent_of(body.shape);
  const dvec3 size = box.high - box.low;
  const dvec3 side = joint.type != JointType::hinge ? dvec3(0, 1, 0)
                     : size.x >= size.z             ? dvec3(-1, 0, 0)
                                                    : dvec3(0, 0, -1);
  return middle + body.placement.quaternion() * (box.center() + side * size / 2.0);
}

/// Points the copies at each other, rather than at the originals.
struct Relink {
  std::map<std::string, std::string> bodies;

  void operator()(std::string& name) const {
    std::string source = Item{.name = name}.source();
    if (!bodies.contains(source)) source = whole_of(name);
    if (bodies.contains(source)) name.replace(0, source.size(), bodies.at(source));
  }
  void operator()(Body& body) const {
    if (body.repeat) (*this)(body.repeat->with);
    if (body.breakable) std::ranges::for_each(body.breakable->anchors, *this);
  }
  void operator()(Joint& joint) const {
    (*this)(joint.a);
    (*this)(joint.b);
  }
  void operator()(Projectile& shot) const {
    if (shot.aim) (*this)(shot.aim->body);
  }
  void operator()(Action& action) const { (*this)(action.body); }
};

}  // namespace

std::string unused_name(const Scene& scene, std::string_view wish, Item::Kind kind) {
  std::string stem(wish.empty() ? "body" : wish);
  for (char& letter : stem) {
    if (find_bad_name({&letter, 1})) letter = '_';
  }
  std::unordered_set<std::string_view> taken;
  with_tables(scene, kind, [&](const auto& tables) {
    for (const auto& table : tables) taken.insert(table.name);
  });
  if (!taken.contains(stem)) return stem;
  const std::size_t last = stem.find_last_not_of("0123456789");
  if (last > 0 && last < stem.size() - 1 && stem[last] == '_') stem.resize(last);
  for (int number = 2;; ++number) {
    if (std::string name = fmt::format("{}_{}", stem, number); !taken.contains(name)) return name;
  }
}

Scene with_new_body(Scene scene, ShapeKind kind, double size, const dvec3& floor) {
  constexpr std::array names{"sphere", "box", "capsule", "cylinder", "rock"};
  Body body{.name = unused_name(scene, names.at(static_cast<std::size_t>(kind))),
            .shape = {.kind = kind}};
  Shape& shape = body.shape;
  if (kind == ShapeKind::box) {
    shape.size = dvec3(size);
  } else if (kind == ShapeKind::hull) {
    shape.points = rock(size, body.name);
  } else {
    shape.radius = size / (kind == ShapeKind::capsule ? 4 : 2);
    if (kind != ShapeKind::sphere) shape.height = kind == ShapeKind::capsule ? size / 2 : size;
  }
  stand_on(body, floor);
  scene.bodies.push_back(std::move(body));
  return with(std::move(scene), {});
}

Scene with_new_mesh(Scene scene, const std::filesystem::path& file, const dvec3& floor) {
  constexpr double narrowest_level = 2.5;  // m
  Body added{.name = unused_name(scene, file.stem().string()),
             .type = BodyType::fixed,
             .shape = {.kind = ShapeKind::mesh}};
  added.shape.source.file = file.lexically_normal().string();
  scene.bodies.push_back(std::move(added));
  scene = with(std::move(scene), {});
  Body& body = scene.bodies.back();
  const Extent extent = extent_of(body);
  const dvec3 size = extent.high - extent.low;
  body.split = body.shape.facts.nodes > 1 && std::max(size.x, size.z) >= narrowest_level;
  if (!body.split && geometry::convex_hull(body.shape.vertices)) body.type = BodyType::dynamic;
  if (body.type == BodyType::dynamic && body.shape.facts.has_colliders)
    scene = with(std::move(scene), {});
  stand_on(scene.bodies.back(), floor);
  return scene.bodies.back().split ? with(std::move(scene), {}) : scene;
}

Scene with_new_grenade(Scene scene, const dvec3& floor) {
  Body body{.name = unused_name(scene, "grenade"),
            .shape = {.kind = ShapeKind::capsule, .radius = 0.034, .height = 0.04},
            .mass = 0.4,
            .restitution = 0.4,
            .explosive = Explosive{.fuse = 2, .impulse = 300, .max_speed = 20}};
  stand_on(body, floor);
  scene.bodies.push_back(std::move(body));
  return with(std::move(scene), {});
}

Scene with_new_joint(Scene scene, JointType type, std::string a, std::string b) {
  // In the order of JointType.
  constexpr std::array names{"weld", "ball_joint", "hinge", "slider", "cone", "six_dof"};
  const auto moves = [&](const std::string& name) {
    return !name.empty() && table_of(scene.bodies, {Item::body, name}).type == BodyType::dynamic;
  };
  if (!moves(a)) std::swap(a, b);
  if (!moves(a)) throw files::InputError("a joint needs a dynamic body");
  Joint joint{.name = unused_name(scene, names.at(static_cast<std::size_t>(type)), Item::joint),
              .type = type,
              .a = std::move(a),
              .b = std::move(b)};
  joint.anchor = tidy(likely_anchor(scene, joint));
  if (type == JointType::slider) joint.axis = {1, 0, 0};
  scene.joints.push_back(std::move(joint));
  return with(std::move(scene), {});
}

Scene with_new_gun(Scene scene, const dvec3& muzzle, const dvec3& target, const std::string& body) {
  Aim aim{.body = body, .speed = 300};
  if (body.empty()) {
    aim.target = tidy(target);
    aim.unreachable = Aim::Unreachable::fire;
  }
  scene.projectiles.push_back(
      {.name = unused_name(scene, "gun", Item::projectile), .position = tidy(muzzle), .aim = aim});
  return with(std::move(scene), {});
}

Scene with_new_action(Scene scene, Action::Verb verb, const std::string& name) {
  // In the order of Action::Verb.
  constexpr std::array names{"kick",       "removal", "shattering", "change",
                             "detonation", "throw",   "shot"};
  constexpr double brisk_speed = 4;  // m/s
  Action action{.name = unused_name(scene, names.at(static_cast<std::size_t>(verb)), Item::action),
                .at = std::min(1.0, scene.duration / 2),
                .verb = verb};
  if (verb == Action::Verb::set) {
    action.key = "world.gravity";
    action.value = {"[0, 0, 0]"};
  } else if (verb == Action::Verb::fire) {
    action.projectile = name;
    table_of(scene.projectiles, {Item::projectile, name}).at_start = false;
  } else {
    action.body = name;
    Body& subject = table_of(scene.bodies, {Item::body, name});
    const bool moves = subject.type == BodyType::dynamic;
    if (verb == Action::Verb::shatter && !subject.breakable) subject.breakable.emplace();
    if (verb == Action::Verb::detonate && !subject.explosive) subject.explosive.emplace();
    if (verb == Action::Verb::impulse) {
      if (!moves) throw files::InputError(fmt::format("'{}' is not dynamic", subject.name));
      const double mass = subject.mass.value_or(subject.density.value_or(default_density) *
                                                mass_properties(subject.shape).volume);
      action.impulse = tidy({0, mass * brisk_speed, 0});
    } else if (verb == Action::Verb::launch) {
      const Extent extent = extent_of(subject);
      action.position =
          tidy(subject.placement.position + dvec3(0, 2 * (extent.high.y - extent.low.y), 0));
      action.velocity = {0, brisk_speed, -brisk_speed};
    }
  }
  scene.actions.push_back(std::move(action));
  return with(std::move(scene), {});
}

Duplication with_duplicates(Scene scene, const Items& items) {
  constexpr double spacing = 1.2;
  constexpr double least_offset = 0.25;  // m, for what has no width
  Items originals;
  for (const Item& item : items) originals.push_back(item.owner());
  originals = sources_in(scene, originals);
  const Extent extent = extent_of(scene, originals);
  const double width = extent.empty() ? 0 : extent.high.x - extent.low.x;

  const auto is_taken = [&](const std::string& body) {
    return body.empty() || std::ranges::count(originals, Item{Item::body, body}.owner()) > 0;
  };
  for (const Joint& joint : scene.joints) {
    if (is_taken(joint.a) && is_taken(joint.b)) originals.push_back({Item::joint, joint.name});
  }
  Items copies;
  Relink relink;
  for (const Item& item : sources_in(scene, originals)) {
    const std::string name = unused_name(scene, item.name, item.kind);
    with_tables(scene, item.kind, [&](auto& tables) {
      auto copy = table_of(tables, item);
      copy.name = name;
      if constexpr (requires { copy.lineage; }) copy.lineage = {};
      tables.push_back(std::move(copy));
    });
    if (item.kind == Item::body) relink.bodies[item.name] = name;
    copies.push_back({item.kind, name});
  }
  for (const Item& copy : copies)
    with_tables(scene, copy.kind, [&](auto& tables) { relink(table_of(tables, copy)); });
  const Transform aside{.move = {width > 0 ? spacing * width : least_offset, 0, 0}};
  return {transformed(std::move(scene), copies, aside), copies};
}

Scene renamed(Scene scene, const Item& item, const std::string& name) {
  if (const std::optional<std::string> cause = find_bad_name(name)) throw files::InputError(*cause);
  const Item old = item.owner();
  const Item now{old.kind, name};
  if (unused_name(scene, name, old.kind) != name)
    throw files::InputError(fmt::format("there is already a {}", now.key()));
  if (old.kind == Item::body && !whole_of(old.name).empty())
    throw files::InputError("a node has its name from its file");
  with_tables(scene, old.kind, [&](auto& tables) { table_of(tables, old).name = name; });
  for (Body& node : scene.bodies) {
    if (old.kind == Item::body && whole_of(node.name) == old.name)
      node.name.replace(0, old.name.size(), name);
  }

  // Keys are such as `body.a,b.mass`, and measures such as `bodies.a/0.speed`.
  constexpr std::array<std::string_view, 4> measured{"bodies", "joints", "projectiles", ""};
  const Relink relink{{{old.name, name}}};
  const auto in_path = [&](std::string& path) {
    constexpr std::string_view relation = ".distance.";
    const std::size_t other = path.find(relation);
    if (other != std::string::npos && (old.kind == Item::body || old.kind == Item::projectile)) {
      std::string target = path.substr(other + relation.size());
      relink(target);
      path.replace(other + relation.size(), std::string::npos, target);
    }
    const std::size_t start = path.find('.') + 1;
    const std::string_view table = std::string_view(path).substr(0, start - 1);
    const bool is_its = table == Item::kinds.at(old.kind) || table == measured.at(old.kind) ||
                        (table == "breakables" && old.kind == Item::body);
    if (start == 0 || !is_its) return;
    const std::size_t length = path.find_first_of(".=", start) - start;
    const std::string list = path.substr(start, length);
    std::vector<std::string> names;
    for (const std::string_view each : split_key(list, ',')) relink(names.emplace_back(each));
    path.replace(start, length, fmt::format("{}", fmt::join(names, ",")));
  };
  Direction& direction = scene.direction;
  for (Labelled* list : {&scene.panel.parameters, &scene.panel.plots, &direction.video.captions,
                         &direction.video.plots}) {
    for (auto& [label, paths] : *list) std::ranges::for_each(paths, in_path);
  }
  for (Action& action : scene.actions) in_path(action.key);
  for (Expectation& expected : scene.expectations) in_path(expected.measure);
  in_path(scene.panel.compare);
  if (old.kind == Item::body || old.kind == Item::projectile) {
    relink(direction.camera.follow);
    for (Shot& shot : direction.shots) relink(shot.follow);
  }
  if (old.kind == Item::projectile) {
    for (Action& action : scene.actions) relink(action.projectile);
  }
  if (old.kind == Item::body) {
    for (const Item::Kind kind : {Item::body, Item::joint, Item::projectile, Item::action})
      with_tables(scene, kind, [&](auto& tables) { std::ranges::for_each(tables, relink); });
    std::ranges::for_each(scene.panel.throwables, relink);
    for (frame::Lamp& lamp : scene.scenery.lamps) relink(lamp.body);
  }
  return with(std::move(scene), {});
}

}  // namespace impactlab::scene
