#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "impactlab/scene/scene.hpp"

namespace impactlab::scene {

/// A parameter of one scene, with its full key and its present value. An optional table such as
/// `body.ball.sticky` appears as a flag, followed by its own keys while it is on.
struct Setting {
  std::string key;
  Parameter parameter;
  Value value;
};

/// Every setting at or below a key, such as `world`, `body.ball` or `body.ball.mass`; for an empty
/// key, the whole scene. Nothing if there is no such key. Of `body.a,b.mass` it gives the first
/// body's value, under the key as written.
std::vector<Setting> settings(const Scene& scene, std::string_view key);

/// `key` with each list of names replaced by one of its names, in every combination.
std::vector<std::string> single_keys(std::string_view key);

/// Whether changing this key applies to a running simulation.
bool is_live(const Scene& scene, std::string_view key);

/// The Markdown tables of every key.
std::string reference_page();

}  // namespace impactlab::scene
