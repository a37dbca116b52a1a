#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/scene/loader.hpp"

namespace impactlab::analysis {

inline constexpr std::size_t most_variants = 4;

/// Splits at each `separator` outside brackets, braces and quotes, and trims the parts. Throws
/// files::InputError for an empty part or a bracket or quote that does not close.
std::vector<std::string> split_list(std::string_view text, char separator = ',');

/// One way to run a scene.
struct Variant {
  std::string label;
  std::vector<scene::Override> overrides;
};

/// The two to four variants of `KEY=A,B,...`. Throws files::InputError.
std::vector<Variant> parse_variants(std::string_view text);

/// The variant of `KEY=VALUE; KEY=VALUE...`. Throws files::InputError.
Variant parse_variant(std::string_view text);

/// Stock, recipe and robust.
std::vector<Variant> profile_variants();

}  // namespace impactlab::analysis
