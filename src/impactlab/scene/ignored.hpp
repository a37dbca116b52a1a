#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "impactlab/scene/loader.hpp"

namespace impactlab::scene {

/// A key that differs from its default and yet does nothing, such as a static body's velocity.
struct IgnoredKey {
  std::string key;
  std::string cause;  ///< Goes on from the key: `has no effect with type = "static"`.
  std::string unset;  ///< The TOML that takes it back; empty if the key is a whole table.
};

/// Those at or below `table`, such as `body.wall`; by default all. A key that the scene itself may
/// bring into use, by an action or on its panel, does not count. The scene is left as it was.
std::vector<IgnoredKey> ignored_keys(Scene& scene, std::string_view table = {});

/// Whether a key does anything, given the values beside it.
bool has_effect(const Scene& scene, std::string_view key);

}  // namespace impactlab::scene
