#include "impactlab/scene/item.hpp"

#include <set>

#include "impactlab/scene/scene.hpp"

namespace impactlab::scene {

std::string Item::source() const {
  const std::size_t slash = name.find('/');
  if (slash == std::string::npos) return name;
  const std::string longer = name.substr(0, name.find('/', slash + 1));
  const bool is_copy = longer.find_first_not_of("0123456789", slash + 1) == std::string::npos;
  return is_copy ? name.substr(0, slash) : longer;
}

Items items_of(const Scene& scene) {
  Items items;
  for (const Body& body : scene.bodies) {
    items.push_back({Item::body, body.name});
    if (body.pivot) items.push_back({Item::pivot, body.name});
  }
  for (const Joint& joint : scene.joints) items.push_back({Item::joint, joint.name});
  for (const Projectile& shot : scene.projectiles) {
    items.push_back({Item::projectile, shot.name});
    if (shot.aim && shot.aim->body.empty()) items.push_back({Item::target, shot.name});
  }
  for (const Action& action : scene.actions) items.push_back({Item::action, action.name});
  return items;
}

Items sources_in(const Scene& scene, const Items& items) {
  if (items.empty()) return {};
  std::set<std::pair<Item::Kind, std::string>> left;
  for (Item& item : items_of(scene)) left.emplace(item.kind, std::move(item.name));
  Items sources;
  for (const Item& item : items) {
    if (left.erase({item.kind, item.source()}) > 0) sources.push_back({item.kind, item.source()});
  }
  return sources;
}

}  // namespace impactlab::scene
