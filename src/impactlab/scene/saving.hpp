#pragma once

#include <filesystem>
#include <string>

#include "impactlab/scene/scene.hpp"

namespace impactlab::scene {

/// The text of a file in `folder` that extends `base`, which `base_name` names or leads to, and
/// states what differs.
std::string extending(const Scene& scene, const std::string& base_name, const Scene& base,
                      const std::filesystem::path& folder);

/// Whether `save` wrote this file and nobody has changed it since, so that saving over it loses
/// nothing.
bool is_saved_file(const std::filesystem::path& path);

/// Writes a small file that extends the original, as that is now, and states what differs. `source`
/// is the built-in name or the path that the scene came from. If it is itself a saved file, its own
/// original is extended, so no chain builds up. With no original that can be read, the file stands
/// alone. Throws files::InputError rather than replace a file that is not a saved one.
void save(const Scene& scene, const std::string& source, const std::filesystem::path& path);

/// Whether a file for one would differ from a file for the other.
bool differs(const Scene& scene, const Scene& other);

}  // namespace impactlab::scene
