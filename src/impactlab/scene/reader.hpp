#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <unordered_map>

#include "impactlab/files/errors.hpp"

namespace impactlab::scene {

struct Override;
struct Scene;

/// Where each key was last stated, for faults that show only once the whole scene is read.
using Origins = std::unordered_map<std::string, files::Location>;

/// Called with a file's `extends` before the rest of it is read.
using Extend = std::function<void(const std::string& base, const files::Location& where)>;

/// Lays one file's text over a scene. Paths in it are relative to `folder`.
void read_document(std::string_view text, const std::string& source,
                   const std::filesystem::path& folder, const Extend& extend, Scene& scene,
                   Origins& origins);

void read_override(const Override& change, Scene& scene, Origins& origins);

}  // namespace impactlab::scene
