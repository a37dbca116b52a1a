#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace impactlab::scene {

/// The pieces between separators, without the spaces or the TOML quotes around them.
std::vector<std::string_view> split_key(std::string_view key, char separator = '.');

/// `parent.child`, or `child` at the top level.
std::string join_key(std::string_view parent, std::string_view child);

}  // namespace impactlab::scene
