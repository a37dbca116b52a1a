#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "impactlab/files/text.hpp"
#include "impactlab/scene/key.hpp"
#include "impactlab/scene/nodes.hpp"
#include "impactlab/sim/command.hpp"

namespace impactlab::sim {

/// What a SetParameter is about: `body.a,b.mass` has the table `body`, two names and the field
/// `mass`; `world.gravity` has no names.
struct ChangedKey {
  std::string table;
  std::vector<std::string> names;
  std::string field;

  /// For any other command, all are empty.
  explicit ChangedKey(const Command& command) {
    const auto* change = std::get_if<SetParameter>(&command);
    if (change == nullptr) return;
    const std::string key = scene::with_node_names(change->key);
    const std::vector<std::string_view> pieces = scene::split_key(key);
    table = files::lowercase(pieces[0]);
    const bool named = table == "body" || table == "joint";
    if (named) {
      for (const std::string_view name : scene::split_key(pieces[1], ',')) names.emplace_back(name);
    }
    field = files::lowercase(pieces[std::min<std::size_t>(named ? 2 : 1, pieces.size() - 1)]);
  }

  bool has_name(const std::string& name) const {
    return std::ranges::find(names, name) != names.end();
  }
  bool moves_body() const {
    return table == "body" &&
           (field == "position" || field == "rotation" || field == "orientation");
  }
};

}  // namespace impactlab::sim
