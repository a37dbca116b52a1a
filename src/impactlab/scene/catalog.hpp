#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace impactlab::scene {

/// The scene that the viewer opens when given none.
inline constexpr std::string_view opening_scene = "door_breach";

/// The built-in scenes, such as `door_explosion` and `pitfalls/free_fall`: the main ones first,
/// then each folder. Files whose name starts with `_` exist to be extended and are not listed.
std::vector<std::string> builtin_names();

std::optional<std::string_view> builtin_text(std::string_view name);

}  // namespace impactlab::scene
