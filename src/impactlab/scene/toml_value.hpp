#pragma once

// Private to the reader: toml++ stays out of every other header.

#include <toml++/toml.h>

#include <string>
#include <vector>

#include "impactlab/files/errors.hpp"
#include "impactlab/scene/parameter.hpp"

namespace impactlab::scene {

/// Where TOML nodes came from: a file, or an option, which has no lines.
struct Source {
  std::string name;
  bool has_lines = true;

  files::Location at(const toml::source_region& region) const {
    return {name, has_lines ? static_cast<int>(region.begin.line) : 0};
  }
};

struct Entry {
  const toml::key* key;
  const toml::node* node;
};

/// toml++ sorts keys; a scene's order is the file's.
std::vector<Entry> in_file_order(const toml::table& table);

/// Such as `the text "heavy"`, for messages.
std::string what_is(const toml::node& node);

/// Checks a node's type and range against a parameter. `key` names it in the InputError.
Value read_value(const toml::node& node, const Parameter& parameter, const std::string& key,
                 const Source& source);

}  // namespace impactlab::scene
