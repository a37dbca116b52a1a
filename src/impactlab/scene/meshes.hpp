#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "impactlab/scene/scene.hpp"

namespace impactlab::scene {

/// Gives each mesh the vertices, triangles and parts that its keys call for, unless it has them.
/// The problem's key is relative to the top level. `files_read` receives the files, even on
/// failure.
std::optional<Problem> resolve_meshes(Scene& scene, std::vector<std::filesystem::path>* files_read);

/// The scene with each mesh but terrains as plain vertices, triangles and parts, so that it needs
/// no other file.
Scene with_meshes_inline(Scene scene);

/// The scene without what loading would make again, and with files named relative to `folder`.
Scene with_meshes_by_file(Scene scene, const std::filesystem::path& folder);

/// How a file in `folder` names `path`: relatively, unless they share only the root.
std::string path_from(const std::filesystem::path& folder, const std::filesystem::path& path);

/// A sentence, if the body's mesh file is so large that it is likely to be in centimetres.
std::optional<std::string> unit_hint(const Body& body);

}  // namespace impactlab::scene
