#include "impactlab/scene/removal.hpp"

#include "impactlab/scene/key.hpp"
#include "impactlab/scene/nodes.hpp"
#include "impactlab/scene/placing.hpp"
#include "impactlab/scene/settings.hpp"
#include "impactlab/scene/shot.hpp"
#include "impactlab/scene/tables.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {
namespace {

void erase_item(Scene& scene, const Item& item) {
  if (item.kind == Item::pivot || item.kind == Item::target) {
    if (sources_in(scene, {item}).empty()) return;  // It went with its owner.
    if (item.kind == Item::pivot) return table_of(scene.bodies, item).pivot.reset();
    Projectile& shot = table_of(scene.projectiles, item);
    const glm::dvec3 way = place_of(scene, item).value() - shot.position;
    shot.velocity = tidy(way * launch_speed(shot) / std::max(glm::length(way), 1e-9));
    return shot.aim.reset();
  }
  if (item.kind == Item::body && !whole_of(item.name).empty()) {
    // Its file would only bring a node back.
    if (scene.find_body(item.name) != nullptr) table_of(scene.bodies, item).placed = false;
    return;
  }
  with_tables(scene, item.kind, [&](auto& tables) {
    std::erase_if(tables, [&](const auto& table) {
      return table.name == item.name || whole_of(table.name) == item.name;
    });
  });
}

/// Takes out what a problem's key names, and returns its own key; empty if that cannot be done.
std::string erase_dependent(Scene& scene, const Scene& before, const std::string& key) {
  const std::vector<std::string_view> parts = split_key(key);
  const Item named{.name = std::string(parts.at(1))};
  const auto erase_named = [&](auto& tables) {
    std::erase_if(tables, [&](const auto& table) { return table.name == named.name; });
    return join_key(parts[0], named.name);
  };
  if (parts[0] == "joint") return erase_named(scene.joints);
  if (parts[0] == "action") return erase_named(scene.actions);
  if (parts[0] == "light") return erase_named(scene.scenery.lamps);
  if (parts[0] == "expect") return erase_named(scene.expectations);

  Video& video = scene.direction.video;
  for (const auto& [table, list] : {std::pair{"panel.parameters", &scene.panel.parameters},
                                    {"panel.plots", &scene.panel.plots},
                                    {"video.captions", &video.captions},
                                    {"video.plots", &video.plots}}) {
    const auto is_named = [&, at = table](const auto& row) {
      return join_key(at, row.first) == key;
    };
    if (std::erase_if(*list, is_named) > 0) return key;
  }
  if (key == "panel.throwables") {
    std::erase_if(scene.panel.throwables,
                  [&](auto& name) { return scene.find_body(name) == nullptr; });
  } else if (key == "camera.follow") {
    scene.direction.camera.follow.clear();
  } else if (parts[0] == "shot" && key.ends_with(".follow")) {
    table_of(scene.direction.shots, named).follow.clear();
  } else if (parts[0] == "body" && key.ends_with(".repeat.with")) {
    Body& body = table_of(scene.bodies, named);
    body.repeat = table_of(before.bodies, {.name = body.repeat.value().with}).repeat;
  } else if (parts[0] == "body" && key.ends_with(".breakable.anchors")) {
    std::erase_if(table_of(scene.bodies, named).breakable.value().anchors,
                  [&](const std::string& name) { return scene.find_body(name) == nullptr; });
  } else if (parts[0] == "projectile" && key.ends_with(".aim.body")) {
    Aim& aim = table_of(scene.projectiles, named).aim.value();
    aim.target = place_of(before, {.name = std::exchange(aim.body, {})});
    aim.unreachable = Aim::Unreachable::fire;
  } else {
    return {};
  }
  return key;
}

}  // namespace

Removal without(Scene scene, const Items& items) {
  const Scene before = scene;
  for (const Item& item : sources_in(before, items)) erase_item(scene, item);
  std::vector<std::string> dependents;
  const std::string compared = scene.panel.compare.substr(0, scene.panel.compare.find('='));
  if (!compared.empty() && settings(scene, compared).empty() &&
      !settings(before, compared).empty()) {
    scene.panel.compare.clear();
    dependents.emplace_back("panel.compare");
  }
  while (const std::optional<Problem> problem = find_problem(scene)) {
    dependents.push_back(erase_dependent(scene, before, problem->key));
    if (dependents.back().empty()) throw files::InputError(problem->key + ": " + problem->cause);
  }
  return {std::move(scene), std::move(dependents)};
}

}  // namespace impactlab::scene
