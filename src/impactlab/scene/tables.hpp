#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "impactlab/files/errors.hpp"
#include "impactlab/scene/item.hpp"
#include "impactlab/scene/scene.hpp"

namespace impactlab::scene {

/// Calls `visit` with the scene's list of the tables of that kind.
decltype(auto) with_tables(auto& scene, Item::Kind kind, const auto& visit) {
  switch (Item{kind}.owner().kind) {
    case Item::joint:
      return visit(scene.joints);
    case Item::projectile:
      return visit(scene.projectiles);
    case Item::action:
      return visit(scene.actions);
    default:
      return visit(scene.bodies);
  }
}

/// The table of an item, among those of its kind. Throws files::InputError if there is none.
auto& table_of(auto& tables, const Item& item) {
  const std::string name = item.source();
  const auto found = std::ranges::find_if(tables, [&](auto& table) { return table.name == name; });
  if (found == tables.end()) throw files::InputError(fmt::format("there is no {}", item.key()));
  return *found;
}

}  // namespace impactlab::scene
